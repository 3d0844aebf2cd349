kind: code
title: Twice
order: 1
points: 4
call: double(x)
cases:
  - {name: two, given: x = 2}
  - {name: three, given: x = 3, weight: 2}
  - {name: large, given: x = 86753, hidden: true}
  - {name: gives something for zero, call: double(0) is not None, weight: 0}
