kind: code
order: 2
call: predict(fit(xs), 2)
cases: [{name: three values, given: "xs = [1, 2, 9]", hidden: true}]
