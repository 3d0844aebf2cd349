kind: answer
title: Apply with axis=1
order: 130
points: 2
prompt: Without running the code, say what its last line gives.
given: |
  df = pd.DataFrame({"x": [0, 0, 1, 1, 3, 4], "y": [0, 10, 0, 10, 0, 0]})
call: |
  df.apply(lambda f: f["y"] + 2**f["x"], axis=1)
explanation: With axis=1 the function gets one row at a time, so there is one result for each row.
mistakes:
  - call: |
      df.apply(lambda f: f["y"] + 2**f["x"], axis=0)
    hint: That is what happens with axis=0. With axis=1, `f` is a row, whose labels are the column names.
  - call: df.y + 2 * df.x
    hint: "`2**x` is 2 to the power x, and not 2 times x."
  - call: df.y + df.x**2
    hint: "`2**x` is 2 to the power x, and not x squared."
  - call: df.y + (2**df.x).where(df.x > 0, 0)
    hint: Check the rows where x is 0. What is 2 to the power 0?
  - call: (df.y + 2) ** df.x
    hint: "`**` binds more tightly than `+`, so the power is taken first."
