kind: code
points: 3
call: double(x)
cases:
  - {name: two, given: x = 2}
  - {name: a list, given: "x = np.array([1, 2, 3])"}
  - {name: secret, given: x = 86753, hidden: true}
