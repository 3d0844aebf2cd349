kind: code
call: tiny(s)
cases:
  - name: c
    given: |
      s = 90
