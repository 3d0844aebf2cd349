kind: code
order: 1
call: days
