kind: code
order: 2
call: heavy
data: parcels.csv
cases: [{name: the table}]
