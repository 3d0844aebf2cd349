kind: code
title: The nearest centre
order: 10
points: 4
prompt: |
  Write `assign_labels(X, centers)`. `X` is an array of n points, with shape (n, d), and `centers` has
  shape (k, d). Return n labels: for each point, the index of the nearest centre by Euclidean distance.
  A tie goes to the lowest index.

  The arrays may hold integers or floats, of any size from tiny to huge. Do not use a library's k-means.
call: assign_labels(X, centers)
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
    expect: np.array([1, 1, 1, 1, 0, 0])
  - name: distance in a straight line
    given: |
      X = np.array([[0.0, 0.0], [3.5, 3.0], [5.0, 1.0], [-4.0, 1.0], [-0.5, -0.75]])
      centers = np.array([[3.0, 3.0], [5.0, 0.0], [-4.5, 0.0]])
    expect: np.array([0, 0, 1, 2, 2])
  - name: a tie
    given: |
      X = np.array([[0, 0], [2, 0], [4, 0]])
      centers = np.array([[4, 0], [0, 0]])
    expect: np.array([1, 0, 0])
  - name: three dimensions
    given: |
      X = np.array([[1.0, 0.0, 9.0], [0.0, 1.0, -8.0], [0.5, 0.0, 1.0], [1.0, 0.0, 9.0]])
      centers = np.array([[0.0, 0.0, 0.0], [1.0, 1.0, -9.0], [2.0, 0.0, 8.0]])
    expect: np.array([2, 1, 0, 2])
  - name: ties and close calls
    given: |
      centers = np.array([[4.0, 4.0], [0.0, 0.0], [0.0, 4.0], [4.0, 0.0]])
      tied = [[2, 2], [2, 0], [0, 2], [2, 4], [4, 2], [2, -3], [-1, 2], [2, 7], [8, 2], [2, 2]]
      over, under = 2 + 2**-20, 2 - 2**-20
      X = np.array([*tied, [over, 0], [under, 0], [0, over], [4, under], [0, 4], [4, 4]])
    expect: np.array([0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 3, 1, 2, 3, 2, 0])
    hidden: true
  - name: integers and floats, mixed
    given: |
      types = [(int, int), (int, float), (float, int)][rng.integers(3)]
      X, centers = random_input(rng, n=40, d=3, k=4, types=types)
    repeat: 12
    hidden: true
  - name: one dimension
    given: X, centers = random_input(rng, n=20, d=1, k=4)
    hidden: true
  - name: many dimensions
    given: X, centers = random_input(rng, n=60, d=7, k=5)
    repeat: 2
    hidden: true
  - name: as many points as centres and dimensions
    given: X, centers = random_input(rng, n=4, d=4, k=4)
    repeat: 4
    hidden: true
  - name: one centre
    given: X, centers = random_input(rng, n=5, d=2, k=1)
    hidden: true
  - name: one point
    given: X, centers = random_input(rng, n=1, d=3, k=1)
    hidden: true
  - name: many centres
    given: |
      centers = rng.permutation(260).reshape(-1, 1) * 4.0
      X = rng.permutation(centers) + 1
    hidden: true
  - name: huge numbers
    given: X, centers = random_input(rng, n=20, d=2, k=3, scale=1e120)
    hidden: true
  - name: tiny numbers
    given: X, centers = random_input(rng, n=20, d=2, k=3, scale=1e-120)
    hidden: true
  - name: far from the origin
    given: X, centers = random_input(rng, n=30, d=2, k=3, offset=100_000)
    hidden: true

mistakes:
  - hint: You add up the gaps along each axis, which is Manhattan distance. Square each gap before adding.
    code: |
      def distances(X, centers):
          return abs(X[:, None] - centers).sum(axis=2)
  - hint: You measure only the largest gap along an axis. Euclidean distance adds the squares of them all.
    code: |
      def distances(X, centers):
          return abs(X[:, None] - centers).max(axis=2)
  - hint: Check where the square goes. Subtract first, then square each difference, and then add them up.
    code:
      - |
        def distances(X, centers):
            return (X[:, None] - centers).sum(axis=2) ** 2
      - |
        def distances(X, centers):
            return (X[:, None] ** 2 - centers**2).sum(axis=2)
  - hint: Your distance uses only the first two coordinates. Points may have any number of them.
    code: |
      def distances(X, centers):
          return ((X[:, None] - centers)[:, :, :2] ** 2).sum(axis=2)
  - hint: You compare only the first two centres. There are len(centers) of them.
    code: |
      def assign_labels(X, centers):
          return distances(X, centers[:2]).argmin(axis=1)
  - hint: A tie goes to the lowest index, so a later centre wins only if it is strictly nearer (<, not <=).
    code: |
      def assign_labels(X, centers):
          return len(centers) - 1 - distances(X, centers[::-1]).argmin(axis=1)
  - hint: A real distance can exceed any large number that you start the search from. Start from np.inf.
    code:
      - |
        def assign_labels(X, centers):
            return distances(X, centers).clip(max=1e18).argmin(axis=1)
      - |
        def assign_labels(X, centers):
            squares = distances(X, centers)
            return np.where(squares.min(axis=1) < 1e18, squares.argmin(axis=1), -1)
  - hint: Tiny distances all look equal once they are rounded or given a tolerance. Compare them as they are.
    code: |
      def assign_labels(X, centers):
          return distances(X, centers).round(12).argmin(axis=1)
  - hint: A label is a position in `centers`, so labels count from 0.
    code: |
      def assign_labels(X, centers):
          return distances(X, centers).argmin(axis=1) + 1
  - hint: You found the nearest point for each centre. Take the minimum along the other axis.
    code: |
      def assign_labels(X, centers):
          return distances(X, centers).argmin(axis=0)
  - hint: You chose the farthest centre. The nearest has the smallest distance.
    code: |
      def assign_labels(X, centers):
          return distances(X, centers).argmax(axis=1)

alternatives:
  - |
    import math
    def assign_labels(X, centers):
        return [min(range(len(centers)), key=lambda j: math.dist(x, centers[j])) for x in X]
  - |
    def distances(X, centers):
        return (X**2).sum(axis=1)[:, None] - 2 * X @ centers.T + (centers**2).sum(axis=1)
  - |
    from scipy.spatial.distance import cdist
    def assign_labels(X, centers):
        return cdist(X, centers).argmin(axis=1).astype(float)
