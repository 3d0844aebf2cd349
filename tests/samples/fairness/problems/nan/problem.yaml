kind: code
call: nan(s)
cases:
  - name: c
    given: |
      s = 1
