kind: answer
title: The type that apply returns
order: 150
points: 1
prompt: What is the type of the value that the last line gives?
ask: type
given: |
  df = pd.DataFrame({"x": [0, 0, 1, 1, 3, 4], "y": [0, 10, 0, 10, 0, 0]})
call: |
  df.apply(lambda g: g[0] + g[5], axis=0)
explanation: Each column is reduced to one number, and apply gathers those in one labelled dimension.
mistakes:
  - answer: DataFrame
    hint: The function turns each column into a single number. How many dimensions are left?
  - answer: int
    hint: That is what one call of the function returns. apply calls it for each column.
  - answer: list
    hint: The result keeps the column names as labels, which a list cannot do.
