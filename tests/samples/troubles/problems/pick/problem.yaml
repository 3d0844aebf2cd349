kind: answer
title: The middle
order: 4
prompt: Which one ignores outliers?
choices: {a: the mean, b: the median}
answer: b
