kind: code
order: 1
call: fit(xs)
cases: [{name: three values, given: "xs = [1, 2, 9]", hidden: true}]
