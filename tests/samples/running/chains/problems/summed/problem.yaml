kind: code
order: 6
call: summed
form: no_loops
forbid: numpy.square
