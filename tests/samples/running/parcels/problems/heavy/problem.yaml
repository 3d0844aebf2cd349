kind: code
call: heavy
data: ../../parcels.csv
