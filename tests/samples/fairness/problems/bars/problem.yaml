kind: code
call: bars(s)
cases:
  - name: c
    given: |
      s = pd.Series([30, 10, 40], ['Wed', 'Thu', 'Fri'])
compare: plot
