kind: code
call: single(s)
cases:
  - name: c
    given: |
      s = np.arange(99) / 7
