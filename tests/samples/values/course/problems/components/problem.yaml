kind: code
call: components(X)
compare: up_to_sign
cases:
  - name: three features
    given: X = rng.normal(size=(9, 3))
