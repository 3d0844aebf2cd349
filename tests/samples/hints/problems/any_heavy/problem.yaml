kind: code
order: 4
call: any_heavy
