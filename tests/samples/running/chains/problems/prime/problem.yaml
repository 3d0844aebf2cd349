kind: code
order: 9
call: answer
