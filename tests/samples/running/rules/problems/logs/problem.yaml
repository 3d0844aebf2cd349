kind: code
order: 5
call: logs(x)
cases: [{name: with a zero, given: "x = np.array([0.0, 3.0])"}]
