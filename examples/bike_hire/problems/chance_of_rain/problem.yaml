kind: code
title: A wet week
order: 8
points: 2
prompt: |
  Each day is wet with probability 0.3, whatever the other days are like. Simulate 100,000 weeks, and set
  `chance_of_rain` to the fraction that have three or more wet days.
call: chance_of_rain
compare: {atol: 0.01}  # over six standard errors, so an honest simulation is never unlucky
oracle:
  name: the binomial formula
  call: 1 - 0.7**7 - 7 * 0.3 * 0.7**6 - 21 * 0.3**2 * 0.7**5
mistakes:
  - hint: Three or more includes three, so use >=.
    code: chance_of_rain = (wet_days > 3).mean()
  - hint: That is the chance of exactly three wet days.
    code: chance_of_rain = (wet_days == 3).mean()
alternatives:
  - |
    import random
    weeks = [sum(random.random() < 0.3 for day in range(7)) for week in range(100_000)]
    chance_of_rain = sum(wet >= 3 for wet in weeks) / len(weeks)
