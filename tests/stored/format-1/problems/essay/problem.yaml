kind: manual
points: 2
prompt: Why the median?
rubric: One point for naming OUTLIERS.
