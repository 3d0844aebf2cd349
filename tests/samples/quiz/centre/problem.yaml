kind: answer
title: The middle value
prompt: Which summary is the middle value?
choices: {a: the mean, b: the median}
answer: b
