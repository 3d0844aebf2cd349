kind: code
order: 4
call: size(kg)
points: 2
cases:
  - {name: heavy, given: kg = 11}
  - {name: near the limit, given: "kg = rng.integers(1, 4)", repeat: 12, hidden: true}
