kind: answer
title: How many clusters?
order: 120
points: 1
prompt: |
  K-means runs on (0, 0), (0, 10), (1, 0), (1, 10), (3, 0) and (4, 0), starting from the centres
  (3, 0) and (1, 0). How many clusters are there at the end?
answer: 2
explanation: K-means makes one cluster for each starting centre, however the points seem to be grouped.
mistakes:
  - answer: 3
    hint: The picture may suggest groups, but k-means does not choose their number. What fixes it?
  - answer: 6
    hint: That is the number of points. Several points share each cluster.
