kind: answer
title: Apply with axis=0
order: 140
points: 2
prompt: Without running the code, say what its last line gives.
given: |
  df = pd.DataFrame({"x": [0, 0, 1, 1, 3, 4], "y": [0, 10, 0, 10, 0, 0]})
call: |
  df.apply(lambda g: g[0] + g[5], axis=0)
explanation: With axis=0 the function gets one column at a time, and each result has its column's name.
mistakes:
  - call: df.x + df.y
    hint: That is one value for each row. With axis=0, apply hands the function one column at a time.
  - answer: KeyError
    hint: That is what happens with axis=1. With axis=0, `g` is a column, whose labels are 0 to 5.
  - answer: IndexError
    hint: A row has only two values, but with axis=0, `g` is a column, which has six.
  - call: df.loc[0] + df.loc[4]
    hint: Labels start at 0, so `g[5]` is the sixth value.
  - call: df.sum()
    hint: "`g[0] + g[5]` adds two values, and not all the values from 0 to 5."
