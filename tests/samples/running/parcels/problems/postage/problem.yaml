kind: code
call: postage(kg)
all_or_nothing: true
cases:
  - {name: shown, given: kg = 2}
  - {name: kept back, given: kg = 7, hidden: true}
