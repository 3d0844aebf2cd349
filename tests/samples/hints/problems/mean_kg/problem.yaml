kind: code
order: 3
call: mean_kg
