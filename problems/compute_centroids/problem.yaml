kind: code
title: The mean of each cluster
order: 20
points: 4
prompt: |
  Write `compute_centroids(X, centers, labels)`. `X` has shape (n, d), `centers` holds the k old centres,
  and `labels` gives each point's cluster, from 0 to k - 1. Return the new centres, with shape (k, d):
  row j is the mean of the points whose label is j. No cluster is empty.

  The arrays may hold integers or floats, of any size from tiny to huge. Do not use a library's k-means.
call: compute_centroids(X, centers, labels)
forbid:
  - sklearn.cluster.KMeans
  - sklearn.cluster.MiniBatchKMeans
  - sklearn.cluster.BisectingKMeans
  - scipy.cluster.vq.kmeans
  - scipy.cluster.vq.kmeans2

cases:
  - name: six points
    given: |
      X = np.array([[0, 0], [0, 10], [1, 0], [1, 10], [3, 0], [4, 0]])
      centers = np.array([[3, 0], [1, 0]])
      labels = np.array([1, 1, 1, 1, 0, 0])
    expect: np.array([[3.5, 0], [0.5, 5]])
  - name: three clusters of different sizes
    given: |
      X = np.array([[8.0, 9.0], [0.0, 1.0], [-5.0, 2.0], [0.0, 1.0], [3.0, -2.0], [6.0, 6.0]])
      centers = np.array([[1.0, 1.0], [-4.0, 0.0], [7.0, 7.0]])
      labels = np.array([2, 0, 1, 0, 0, 2])
    expect: np.array([[1, 0], [-5, 2], [7, 7.5]])
  - name: three dimensions
    given: |
      X = np.array([[0.0, 1.0, 2.0], [9.0, 9.0, 8.0], [1.0, 2.0, 4.0], [7.0, 8.0, 9.0]])
      centers = np.array([[0.0, 0.0, 0.0], [9.0, 9.0, 9.0]])
      labels = np.array([0, 1, 0, 1])
    expect: np.array([[0.5, 1.5, 3], [8, 8.5, 8.5]])
  - name: integer points
    given: X, centers, labels = random_input(rng, n=30, d=2, k=3, types=(int, float))
    repeat: 2
    hidden: true
  - name: integer centres
    given: X, centers, labels = random_input(rng, n=30, d=2, k=3, types=(float, int))
    hidden: true
  - name: repeated points and zeros
    given: |
      X = np.array([[0.0, 0.0], [0, 0], [0, 0], [6, 1], [2, 2], [2, 2], [-1, 3], [1, -3], [6, 1]])
      centers = np.array([[2.0, 2.0], [1.0, 1.0], [-1.0, 0.0]])
      labels = np.array([1, 1, 1, 1, 0, 0, 2, 2, 1])
    expect: np.array([[2, 2], [2.4, 0.4], [0, 0]])
    hidden: true
  - name: one point in each cluster
    given: X, centers, labels = random_input(rng, n=4, d=4, k=4)
    repeat: 3
    hidden: true
  - name: one cluster
    given: X, centers, labels = random_input(rng, n=5, d=3, k=1)
    hidden: true
  - name: one dimension
    given: X, centers, labels = random_input(rng, n=20, d=1, k=4)
    hidden: true
  - name: many clusters and dimensions
    given: X, centers, labels = random_input(rng, n=300, d=5, k=12)
    hidden: true
  - name: one large cluster
    given: X, centers, labels = random_input(rng, n=600, d=2, k=2)
    hidden: true
  - name: huge numbers
    given: X, centers, labels = random_input(rng, n=20, d=2, k=3, scale=1e120)
    hidden: true
  - name: tiny numbers
    given: X, centers, labels = random_input(rng, n=20, d=2, k=3, scale=1e-120)
    hidden: true

mistakes:
  - hint: >-
      Your means lose their fractions. An array copied from an integer array holds only integers, so make
      the result with np.zeros(centers.shape) or astype(float).
    code:
      - |
        def compute_centroids(X, centers, labels):
            return np.array([middle(X[labels == j]) for j in range(len(centers))], centers.dtype)
      - |
        def middle(points):
            return points.mean(axis=0).astype(points.dtype)
      - |
        def middle(points):
            return points.mean(axis=0).astype(int)
  - hint: Without axis=0, mean mixes all the coordinates into one number. Average each coordinate by itself.
    code:
      - |
        def middle(points):
            return points.mean()
      - |
        def middle(points):
            return np.full(points.shape[1], points.mean())
  - hint: That is the median of each cluster. K-means uses the mean.
    code: |
      def middle(points):
          return np.median(points, axis=0)
  - hint: That is the sum of each cluster. Divide it by the number of points in that cluster.
    code: |
      def middle(points):
          return points.sum(axis=0)
  - hint: Divide each sum by the number of points in that cluster, and not by the number in all of X.
    code: |
      def compute_centroids(X, centers, labels):
          return np.array([X[labels == j].sum(axis=0) / len(X) for j in range(len(centers))])
  - hint: The old centre is not one of the points, so leave it out of the mean.
    code: |
      def compute_centroids(X, centers, labels):
          return np.array([middle(np.vstack([X[labels == j], old])) for j, old in enumerate(centers)])
  - hint: Check a cluster that has a single point. Its mean is that point.
    code:
      - |
        def middle(points):
            return np.broadcast_to(points.squeeze().mean(axis=0), points.shape[1])
      - |
        def middle(points):
            return points.mean(axis=0) * (len(points) > 1)
      - |
        def compute_centroids(X, centers, labels):
            groups = [X[labels == j] for j in range(len(centers))]
            return np.array([middle(g) if len(g) > 1 else old for g, old in zip(groups, centers)])
  - hint: You compute only two centres. There are len(centers) of them.
    code: |
      def compute_centroids(X, centers, labels):
          return np.array([middle(X[labels == 0]), middle(X[labels == 1])])
  - hint: You average only two coordinates. Points may have any number of them.
    code: |
      def middle(points):
          return [points[:, 0].mean(), points[:, 1].mean()]
  - hint: Row j belongs to label j, whichever label comes first in the data.
    code: |
      def compute_centroids(X, centers, labels):
          return np.array([middle(X[labels == j]) for j in dict.fromkeys(labels)])
  - hint: Labels count from 0, so the first centre is the mean of the points with label 0.
    code: |
      def compute_centroids(X, centers, labels):
          return np.array([middle(X[labels == j + 1]) for j in range(len(centers))])

alternatives:
  - |
    def compute_centroids(X, centers, labels):
        groups = [[x for x, label in zip(X.tolist(), labels) if label == j] for j in range(len(centers))]
        return [tuple(sum(column) / len(group) for column in zip(*group)) for group in groups]
  - |
    import pandas as pd
    def compute_centroids(X, centers, labels):
        return pd.DataFrame(X).groupby(labels).mean().to_numpy()
  - |
    def compute_centroids(X, centers, labels):
        members = np.eye(len(centers))[labels]
        return (members / members.sum(axis=0)).T @ X
