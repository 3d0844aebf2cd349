kind: code
call: ax
compare: plot
data: ../../parcels.csv
