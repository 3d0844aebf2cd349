kind: code
order: 3
call: hours
forbid: math.prod
