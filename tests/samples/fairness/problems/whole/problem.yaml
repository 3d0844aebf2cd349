kind: code
call: whole(s)
cases:
  - name: c
    given: |
      s = 25
