kind: code
order: 3
call: double(x)
forbid: numpy
cases: [{name: two, given: x = 2}]
