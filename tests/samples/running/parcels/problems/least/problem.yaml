kind: code
call: answer
