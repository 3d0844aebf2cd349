kind: code
call: choices
