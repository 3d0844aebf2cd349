kind: code
order: 8
call: answer
