kind: code
call: Kind(2).n
