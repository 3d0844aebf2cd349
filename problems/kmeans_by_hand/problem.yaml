kind: kmeans-by-hand
title: K-means by hand
order: 110
points: 4
prompt: Run k-means on these six points, on paper.
data: (0, 0), (0, 10), (1, 0), (1, 10), (3, 0), (4, 0)
centers: (3, 0), (1, 0)
