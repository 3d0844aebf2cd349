kind: code
title: K-means with scikit-learn
order: 60
points: 3
prompt: |
  Write `sklearn_labels(df, k)`, which uses scikit-learn's `KMeans` to split the rows of `df` into `k`
  clusters, and returns one label for each row, in the order of the rows. Any numbering of the clusters
  and any `random_state` is right.

  Cluster on the columns `x` and `y`, without rescaling them. They may be anywhere in `df`. Any other
  column holds the same number in every row, so it makes no difference whether you leave it in.
call: sklearn_labels(df, k)
compare: labels
require: sklearn.cluster.KMeans

cases:
  - name: six points
    given: |
      df = pd.DataFrame({"x": [0, 0, 1, 1, 3, 4], "y": [0, 10, 0, 10, 0, 0]})
      k = 2
    expect: "[0, 1, 0, 1, 0, 0]"
  - name: three groups in a row
    given: |
      df = pd.DataFrame({"x": [1000, 0, 2000, 1, 1001, 2001], "y": [0, 0, 0, 2, 2, 2]}, index=[5, 3, 1, 0, 2, 4])
      k = 3
    expect: "[0, 1, 2, 1, 0, 2]"
  - name: groups one above another
    given: df, k = blobs(rng, [(0, -1), (0, 0), (0, 1)]), 3
    hidden: true
  - name: repeated rows and index labels
    given: |
      df, k = blobs(rng, [(1, 0), (0, 1), (-1, 0), (0, -1)]), 4
      df = df.set_axis([f"row {n}" for n in range(len(df))]).sample(100, replace=True, random_state=rng)
    hidden: true
  - name: other columns, in any order
    given: |
      df, k = blobs(rng, [(0, 0), (1, 0), (0, 1)]), 3
      df = df.assign(year=2024, batch=1)[["year", "y", "x", "batch"]].set_axis(df.index * 10_000)
    hidden: true
  - name: tiny numbers
    given: df, k = blobs(rng, [(0, 0), (1, 1), (-1, 1)]) * 1e-9, 3
    hidden: true
  - name: one cluster
    given: df, k = blobs(rng, [(0, 0), (1, 1)]), 1
    hidden: true

mistakes:
  - hint: You always ask for two clusters. Pass k on to KMeans.
    code: |
      def sklearn_labels(df, k):
          return KMeans(n_clusters=2).fit_predict(df[["x", "y"]])
  - hint: KMeans makes eight clusters unless it is told otherwise. Pass n_clusters=k.
    code: |
      def sklearn_labels(df, k):
          return KMeans().fit_predict(df[["x", "y"]])
  - hint: Those are the centres. The label of each row is in `labels_`.
    code: |
      def sklearn_labels(df, k):
          return KMeans(n_clusters=k, random_state=0).fit(df[["x", "y"]]).cluster_centers_
  - hint: fit returns the model itself. Return its `labels_`, or use fit_predict.
    code: |
      def sklearn_labels(df, k):
          return KMeans(n_clusters=k).fit(df[["x", "y"]])
  - hint: The columns may come in any order, so pick x and y by name, and not by position.
    code: |
      def sklearn_labels(df, k):
          return KMeans(n_clusters=k, random_state=0).fit_predict(df.iloc[:, :2])

alternatives:
  - |
    def sklearn_labels(df, k):
        return (KMeans(k, n_init=10, random_state=42).fit(df.to_numpy()).labels_ + 1).tolist()
  - |
    def sklearn_labels(df, k):
        df["Clusters"] = KMeans(k, random_state=7).fit(df).predict(df)
        return df["Clusters"]
