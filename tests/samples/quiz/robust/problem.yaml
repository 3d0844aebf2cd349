kind: answer
title: Robust summaries
prompt: Which of these does one huge value hardly move?
points: 2
choices: {a: the mean, b: the median, c: the range, d: "the interquartile range, `q3 - q1`", e: the variance}
answer: [b, d]
