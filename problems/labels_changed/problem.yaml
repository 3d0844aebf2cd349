kind: code
title: Watching k-means settle
order: 40
points: 4
prompt: |
  Write `labels_changed(X, centers, max_iter)`. Run the same passes as `kmeans` does, and return a list
  with one entry for each pass: how many points got a different label in it. The first entry is `len(X)`,
  since no point had a label before. The last is 0, unless `max_iter` cuts the run short.

  Do not use a library's k-means.
call: labels_changed(X, centers, max_iter)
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
    expect: "[6, 2, 0]"
  - name: three clusters
    given: |
      X = np.array([[2.0, 3.0], [9, 8], [6, 3], [7, 9], [2, 2], [5, 7], [8, 1]])
      centers = np.array([[2.0, 5.0], [0, 4], [9, 8]])
      max_iter = 100
    expect: "[7, 2, 1, 0]"
  - name: two passes only
    given: |
      X = np.array([[0.0, 9.0], [5, 3], [3, 9], [4, 9], [6, 6], [7, 2]])
      centers = np.array([[8.0, 8.0], [0, 3]])
      max_iter = 2
    expect: "[6, 2]"
  - name: whole numbers on a line
    given: |
      X = np.array([[0], [3], [4], [7], [9]])
      centers = np.array([[2], [5]])
      max_iter = 100
    expect: "[5, 1, 0]"
  - name: repeated points
    given: |
      X = np.array([[0.0, 1.0], [0, 1], [5, 1], [0, 1], [6, 1], [10, 1], [0, 1]])
      centers = np.array([[2.0, 0.0], [9, 0]])
      max_iter = 100
    expect: "[7, 1, 0]"
    hidden: true
  - name: two points trade places
    given: |
      X = np.array([[9.0, 0.0], [6, 2], [6, 6], [7, 3], [7, 1], [4, 7]])
      centers = np.array([[4.0, 5.0], [6, 6]])
      max_iter = 4
    expect: "[6, 2, 1, 0]"
    hidden: true
  - name: one pass only
    given: |
      X, centers = random_start(rng, n=12, d=2, k=2)
      max_iter = 1
    hidden: true
  - name: one cluster, whose centre starts in the right place
    given: |
      X = np.array([[0.0, 1.0], [4, 3]])
      centers = np.array([[2.0, 2.0]])
      max_iter = 10
    expect: "[2, 0]"
    hidden: true
  - name: a tie in the second pass
    given: |
      X = np.array([[0.0, 1.0], [2, -1], [1, 0], [1, 0], [3, 0], [3, 0], [6, 0], [8, 0]])
      centers = np.array([[1.0, 0.0], [4, 0]])
      max_iter = 100
    expect: "[8, 2, 0]"
    hidden: true
  - name: a few points far from a crowd, in one dimension
    given: |
      X = np.array([[0.0], [2], [3], [10], [14], *[[10_000]] * 295])
      centers = np.array([[-3.0], [4], [10_000]])
      max_iter = 100
    expect: "[300, 2, 0]"
    hidden: true
  - name: a cluster that starts with one point
    given: |
      X = np.array([[1.0, 9.0], [2, 6], [4, 4], [7, 1], [8, 0], [9, 1]])
      centers = np.array([[-3.0, 14.0], [7, 1]])
      max_iter = 100
    expect: "[6, 1, 0]"
    hidden: true
  - name: integers
    given: |
      X, centers = random_start(rng, n=40, d=3, k=3, passes=6, scale=8, dtype=int)
      max_iter = 100
    repeat: 3
    hidden: true
  - name: five dimensions, stopped by max_iter
    given: |
      X, centers = random_start(rng, n=40, d=5, k=4, passes=6)
      max_iter = int(rng.integers(3, 6))
    repeat: 2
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
  - hint: The first entry is len(X). If labels start at 0 or 1, the points that land there are not counted.
    code:
      - |
        def changes(old, new):
            return int((new != (0 if old is None else old)).sum())
      - |
        def changes(old, new):
            return int((new != (1 if old is None else old)).sum())
  - hint: The pass that changes nothing counts too, so record its 0 before you stop.
    code: |
      right = labels_changed
      def labels_changed(X, centers, max_iter):
          return [count for count in right(X, centers, max_iter) if count]
  - hint: Stop after the first pass that changes nothing, so that there is at most one 0.
    code: |
      right = labels_changed
      def labels_changed(X, centers, max_iter):
          return (right(X, centers, max_iter) + [0] * max_iter)[:max_iter]
  - hint: The first pass needs an entry too. It changes every label.
    code: |
      right = labels_changed
      def labels_changed(X, centers, max_iter):
          return right(X, centers, max_iter)[1:]
  - hint: You make one pass too many. With the first entry, the list has at most max_iter entries.
    code: |
      right = labels_changed
      def labels_changed(X, centers, max_iter):
          return right(X, centers, max_iter + 1)
  - hint: Labels are names, so do not subtract them. A move from 0 to 2 is one change. Count where they differ.
    code: |
      def changes(old, new):
          return len(new) if old is None else int(abs(new - old).sum())
  - hint: >-
      Your second pass never sees a change. Check that it starts from the new centres, and compares its
      labels with a separate copy of the last ones.
    code: |
      def changes(old, new):
          return len(new) if old is None else 0
  - hint: >-
      Your centres lose their fractions when the input holds integers. Convert with astype(float) before
      you store a mean in a copy of it.
    code: |
      right = means
      def means(X, labels, k):
          return right(X, labels, k).astype(X.dtype)
  - hint: You assign by Manhattan distance. Square the gap along each axis before adding them up.
    code: |
      def distances(X, centers):
          return abs(X[:, None] - centers).sum(axis=2)

alternatives:
  - |
    def labels_changed(X, centers, max_iter):
        labels, centers, counts = np.full(len(X), -1), centers.astype(float), []
        while len(counts) < max_iter and 0 not in counts:
            new = np.argmin([np.linalg.norm(X - center, axis=1) for center in centers], axis=0)
            counts.append(np.count_nonzero(new != labels))
            labels = new
            for j in range(len(centers)):
                centers[j] = X[labels == j].mean(axis=0)
        return np.array(counts)
