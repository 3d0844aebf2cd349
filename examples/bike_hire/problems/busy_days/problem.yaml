kind: code
title: Busy, dry days
order: 2
points: 2
prompt: Set `busy_days` to the rows that have at least 71 trips and no rain. Keep every column.
data: ../../data/rides.csv
call: busy_days
cases: [{name: the result}]  # visible, so that students can check it
compare: {ignore: [index, row_order]}
mistakes:
  - hint: At least 71 includes 71 itself, so use >=.
    code: busy_days = rides.query("trips > 71 and rain == 0")
  - hint: A row must meet both conditions, so join them with &.
    code: busy_days = rides.query("trips >= 71 or rain == 0")
  - hint: You dropped the rows with missing values. They count here, since their trips and rain are known.
    code: busy_days = busy_days.dropna()
alternatives:
  - busy_days = rides.query("trips > 70 and rain <= 0").sort_values("trips").reset_index(drop=True)
