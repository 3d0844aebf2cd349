kind: code
order: 4
call: halve(x)
cases: [{name: two, given: x = 2}]
