kind: code
call: dates(s)
cases:
  - name: c
    given: |
      s = pd.Series([3, 1, 4], pd.date_range('2024-01-01', periods=3, freq='MS'))
compare: plot
