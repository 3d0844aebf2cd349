kind: code
call: total
data: ../../parcels.csv
