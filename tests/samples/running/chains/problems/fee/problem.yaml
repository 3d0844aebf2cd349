kind: code
order: 3
call: fee(kg)
points: 3
cases:
  - {name: light, given: kg = 1}
  - {name: heavy, given: kg = 11}
  - {name: just over, given: kg = 2.5, hidden: true}
