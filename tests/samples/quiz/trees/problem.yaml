kind: answer
title: Splits in a forest
prompt: A forest has $t trees, each with $n leaves. How many **splits** does it have?
points: 2
vary: {t: 3..20, n: 5..40}
call: $t * ($n - 1)
explanation: A tree with $n leaves has one split fewer than that.
mistakes:
  - call: $t * $n
    hint: Draw a small tree. Does one with $n leaves have $n splits?
