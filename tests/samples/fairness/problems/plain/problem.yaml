kind: code
call: plain(s)
cases:
  - name: c
    given: |
      s = 3
