kind: code
title: K-means
order: 30
points: 8
prompt: |
  Write `kmeans(X, centers, max_iter)`, which starts from `centers` and returns `(centers, labels, n_iter)`.
  One pass assigns each point to its nearest centre (a tie goes to the lowest index), and then moves each
  centre to the mean of its points. Stop after a pass that changes no label, or after `max_iter` passes.

  `n_iter` counts every pass, the last one too. The first pass gives each point a label that it did not
  have, so it always counts as a change. Return the labels that the last pass assigned, and the centres
  that it computed from them. No cluster will become empty, and `max_iter` is at least 1.

  You may check your work against scikit-learn, but `kmeans` itself must not use a library's k-means.
call: kmeans(X, centers, max_iter)
compare: clustering
oracle: scikit_learn(X, centers, max_iter)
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
      max_iter = 100
    expect: np.array([[2, 0], [0.5, 10]]), np.array([0, 1, 0, 1, 0, 0]), 3
  - name: six points, one pass
    given: |
      X = np.array([[0.0, 0.0], [0, 10], [1, 0], [1, 10], [3, 0], [4, 0]])
      centers = np.array([[3.0, 0.0], [1, 0]])
      max_iter = 1
    expect: np.array([[3.5, 0], [0.5, 5]]), np.array([1, 1, 1, 1, 0, 0]), 1
  - name: three clusters
    given: |
      X = np.array([[2.0, 3.0], [9, 8], [6, 3], [7, 9], [2, 2], [5, 7], [8, 1]])
      centers = np.array([[2.0, 5.0], [0, 4], [9, 8]])
      max_iter = 100
    expect: np.array([[7, 2], [2, 2.5], [7, 8]]), np.array([1, 2, 0, 2, 1, 2, 0]), 4
  - name: centres that start in the right place
    given: |
      X = np.array([[0.0, 0.0], [2, 0], [8, 4], [8, 6]])
      centers = np.array([[1.0, 0.0], [8, 5]])
      max_iter = 100
    expect: np.array([[1, 0], [8, 5]]), np.array([0, 0, 1, 1]), 2
  - name: two points trade places
    given: |
      X = np.array([[0.0, 9.0], [5, 3], [3, 9], [4, 9], [6, 6], [7, 2]])
      centers = np.array([[8.0, 8.0], [0, 3]])
      max_iter = 4
    expect: np.array([[6, 11 / 3], [7 / 3, 9]]), np.array([1, 0, 1, 1, 0, 0]), 4
    hidden: true
  - name: a tie in the second pass
    given: |
      X = np.array([[0.0, 1.0], [2, -1], [1, 0], [1, 0], [3, 0], [3, 0], [6, 0], [8, 0]])
      centers = np.array([[1.0, 0.0], [4, 0]])
      max_iter = 100
    expect: np.array([[5 / 3, 0], [7, 0]]), np.repeat([0, 1], [6, 2]), 3
    hidden: true
  - name: a few points far from a crowd, in one dimension
    given: |
      X = np.array([[0.0], [2], [3], [10], *[[10_000]] * 200])
      centers = np.array([[0.0], [2], [10_000]])
      max_iter = 100
    expect: np.array([[5 / 3], [10], [10_000]]), np.repeat([0, 1, 2], [3, 1, 200]), 4
    hidden: true
  - name: one cluster
    given: |
      X, centers = random_start(rng, n=6, d=2, k=1, passes=2)
      max_iter = 10
    hidden: true
  - name: a cluster for each point
    given: |
      X, centers = random_start(rng, n=3, d=3, k=3, passes=2)
      max_iter = 10
    repeat: 2
    hidden: true
  - name: integers
    given: |
      X, centers = random_start(rng, n=30, d=2, k=3, scale=50, dtype=int)
      max_iter = 100
    repeat: 2
    hidden: true
  - name: five dimensions, stopped by max_iter
    given: |
      X, centers = random_start(rng, n=40, d=5, k=4, passes=6)
      max_iter = int(rng.integers(2, 5))
    repeat: 3
    hidden: true
  - name: a long run
    given: |
      X, centers = random_start(rng, n=200, d=2, k=5, passes=22)
      max_iter = 300
    hidden: true
  - name: huge numbers
    given: |
      X, centers = random_start(rng, n=20, d=2, k=3, scale=1e120)
      max_iter = 100
    hidden: true
  - name: tiny numbers
    given: |
      X, centers = random_start(rng, n=20, d=2, k=3, scale=1e-120)
      max_iter = 100
    hidden: true
  - name: far from the origin
    given: |
      X, centers = random_start(rng, n=20, d=2, k=3, offset=100_000)
      max_iter = 100
    hidden: true

mistakes:
  - hint: >-
      Your centres lose their fractions when the input holds integers. Convert with astype(float) before
      you store a mean in a copy of it.
    code: |
      def compute_centroids(X, centers, labels):
          return np.array([X[labels == j].mean(axis=0) for j in range(len(centers))], centers.dtype)
  - hint: Your centres are medians. K-means moves each centre to the mean of its points.
    code: |
      def compute_centroids(X, centers, labels):
          return np.array([np.median(X[labels == j], axis=0) for j in range(len(centers))])
  - hint: You assign by Manhattan distance. Square the gap along each axis before adding them up.
    code: |
      def assign_labels(X, centers):
          return abs(X[:, None] - centers).sum(axis=2).argmin(axis=1)
  - hint: Check where the square goes in your distance. Square each difference, and then add them up.
    code: |
      def assign_labels(X, centers):
          return ((X[:, None] - centers).sum(axis=2) ** 2).argmin(axis=1)
  - hint: A tie goes to the lowest index, in every pass.
    code: |
      def assign_labels(X, centers):
          return len(centers) - 1 - ((X[:, None] - centers[::-1]) ** 2).sum(axis=2).argmin(axis=1)
  - hint: A label is a position in `centers`, so labels count from 0.
    code: |
      right = kmeans
      def kmeans(X, centers, max_iter):
          centers, labels, n_iter = right(X, centers, max_iter)
          return centers, labels + 1, n_iter
  - hint: Your n_iter is too low. Count passes from 1, and count the last one, which changes no label.
    code:
      - |
        right = kmeans
        def kmeans(X, centers, max_iter):
            centers, labels, n_iter = right(X, centers, max_iter)
            return centers, labels, n_iter - 1
      - |
        right = kmeans
        def kmeans(X, centers, max_iter):
            return *right(X, centers, max_iter)[:2], right(X, centers, max_iter + 1)[2] - 1
  - hint: Your n_iter is always max_iter. Stop as soon as a pass changes no label, and return that count.
    code: |
      right = kmeans
      def kmeans(X, centers, max_iter):
          return *right(X, centers, max_iter)[:2], max_iter
  - hint: Your loop runs on past max_iter. Stop after that many passes, even if labels are still changing.
    code: |
      right = kmeans
      def kmeans(X, centers, max_iter):
          return right(X, centers, 1000)
  - hint: Return the labels of the last pass. Assigning once more after the loop is the start of another pass.
    code: |
      right = kmeans
      def kmeans(X, centers, max_iter):
          centers, _, n_iter = right(X, centers, max_iter)
          return centers, assign_labels(X, centers), n_iter
  - hint: >-
      Your results are those of a run that stops by its second pass. Check what ends the loop, and that each
      pass starts from the new centres and compares its labels with a separate copy of the last ones.
    code:
      - |
        right = kmeans
        def kmeans(X, centers, max_iter):
            return right(X, centers, 1)
      - |
        right = kmeans
        def kmeans(X, centers, max_iter):
            return right(X, centers, min(max_iter, 2))
  - hint: >-
      Stop when the labels repeat, and not when the centres barely move. Centres can move very little while
      labels still change, and the first pass is never the one that changes nothing.
    code:
      - |
        def kmeans(X, centers, max_iter):
            for n_iter in range(1, max_iter + 1):
                labels = assign_labels(X, centers)
                old, centers = centers, compute_centroids(X, centers, labels)
                if np.allclose(old, centers):
                    break
            return centers, labels, n_iter
      - |
        right = kmeans
        def kmeans(X, centers, max_iter):
            moved, labels, n_iter = right(X, centers, max_iter)
            return moved, labels, 1 if np.array_equal(moved, centers) else n_iter
  - hint: Before the first pass no point has a label. If you start them at 0, that pass can seem to change none.
    code: |
      right = kmeans
      def kmeans(X, centers, max_iter):
          return right(X, centers, max_iter if assign_labels(X, centers).any() else 1)
  - hint: Return the three results in the order (centers, labels, n_iter).
    code: |
      right = kmeans
      def kmeans(X, centers, max_iter):
          centers, labels, n_iter = right(X, centers, max_iter)
          return labels, centers, n_iter

alternatives:
  - |
    import math
    def kmeans(X, centers, max_iter):
        points, clusters, history = X.tolist(), range(len(centers)), [None]
        while len(history) <= max_iter and history[-2:-1] != history[-1:]:
            history.append([min(clusters, key=lambda j: math.dist(p, centers[j])) for p in points])
            groups = [[p for p, label in zip(points, history[-1]) if label == j] for j in clusters]
            centers = [[sum(column) / len(group) for column in zip(*group)] for group in groups]
        return [centers, history[-1], len(history) - 1]
  - |
    def assign_labels(X, centers):
        return ((X**2).sum(axis=1)[:, None] - 2 * X @ centers.T + (centers**2).sum(axis=1)).argmin(axis=1)
  - |
    right = kmeans
    def kmeans(X, centers, max_iter):
        centers, labels, n_iter = right(X, centers, max_iter)
        return centers[::-1], len(centers) - 1 - labels, n_iter
