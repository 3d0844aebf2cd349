kind: answer
vary: {n: 100..999}
call: $n + 1
