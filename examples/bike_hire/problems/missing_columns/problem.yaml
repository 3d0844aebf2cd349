kind: code
title: Columns with gaps
order: 1
prompt: |
  Read `rides.csv`, which has a row for each station on each day that was counted. Set `missing_columns`
  to a list of the names of the columns that have missing values, in any order.
data: ../../data/rides.csv
call: missing_columns
compare: unordered
mistakes:
  - hint: Those are the columns with no missing values. You need the others.
    code: missing_columns = list(rides.dropna(axis=1))
  - hint: "`all` asks whether every value is missing. One is enough, so use `any`."
    code: missing_columns = list(rides.columns[rides.isna().all()])
alternatives:
  - missing_columns = sorted(name for name in rides if rides[name].count() < len(rides))
