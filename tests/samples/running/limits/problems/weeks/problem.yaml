kind: code
order: 2
call: days_in(weeks)
cases:
  - {name: one, given: weeks = 1}
  - {name: two, given: weeks = 2, hidden: true}
