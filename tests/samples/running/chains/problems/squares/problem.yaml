kind: code
order: 5
call: squares
