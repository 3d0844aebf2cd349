kind: code
title: Four times
order: 2
points: 3
call: quadruple(x)
cases:
  - {name: one, given: x = 1}
  - {name: five, given: x = 5}
  - {name: seven, given: x = 7, hidden: true}
