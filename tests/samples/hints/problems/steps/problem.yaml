kind: code
order: 1
prompt: Write `steps(n)`, the number of times that `n` can be halved, rounding down, until it is 1.
call: steps(n)
cases:
  - {name: twenty, given: n = 20}
  - {name: one, given: n = 1}
  - {name: a hundred, given: n = 100}
  - {name: large, given: n = 86753, hidden: true}
mistakes:
  - hint: You count the start as a step.
    code: |
      right = steps
      def steps(n):
          return right(n) + 1
