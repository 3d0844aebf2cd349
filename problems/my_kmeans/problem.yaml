kind: kmeans-by-hand
title: K-means on your own points
order: 160
points: 4
prompt: Run k-means on your own points, on paper.
vary:
  points: 6
  clusters: 2
  rounds: 2
