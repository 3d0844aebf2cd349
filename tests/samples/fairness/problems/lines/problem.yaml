kind: code
call: lines(s)
cases:
  - name: c
    given: |
      s = np.arange(5.0)
compare: plot
