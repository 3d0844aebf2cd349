kind: manual
title: Why
order: 5
points: 2
prompt: Say why.
rubric: Outliers.
