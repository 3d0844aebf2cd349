kind: answer
title: Apply on your own table
order: 170
points: 2
prompt: Without running the code, say what its last line gives.
vary:
  a: {among: 1..9, count: 4, distinct: true}
  b: {among: 10..19, count: 4, distinct: true}
  n: 2..4
given: |
  df = pd.DataFrame({"a": $a, "b": $b})
call: |
  df.apply(lambda v: v.max() - $n * v.min(), axis=1)
explanation: With axis=1, `v` is one row at a time, so there is one result for each row.
mistakes:
  - call: |
      df.apply(lambda v: v.max() - $n * v.min(), axis=0)
    hint: That is one value for each column. With axis=1, apply hands the function one row at a time.
  - call: (df.b - $n) * df.a
    hint: Multiplication comes before subtraction.
