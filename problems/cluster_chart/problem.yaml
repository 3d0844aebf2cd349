kind: code
title: Chart the clusters
order: 100
points: 3
prompt: |
  Write `cluster_chart(df)`, which returns an Altair scatter chart of `df`, with the column `x` across and
  `y` up. Colour the points by the column `Clusters`, as a nominal field. Any other styling is up to you.
call: cluster_chart(df)

cases:
  - name: six points
    given: |
      df = pd.DataFrame({"x": [0, 0, 1, 1, 3, 4], "y": [0, 10, 0, 10, 0, 0], "Clusters": [0, 1, 0, 1, 0, 0]})
  - name: other columns, in any order
    given: df = random_frame(rng, 120)
    hidden: true

mistakes:
  - hint: Cluster numbers are names, with no size or order. Tell Altair so by writing "Clusters:N".
    code:
      - |
        def cluster_chart(df):
            return alt.Chart(df).mark_circle().encode(x="x", y="y", color="Clusters")
      - |
        def cluster_chart(df):
            return alt.Chart(df).mark_circle().encode(x="x", y="y", color="Clusters:O")
  - hint: Your axes are swapped. The column x goes across.
    code: |
      def cluster_chart(df):
          return alt.Chart(df).mark_circle().encode(x="y", y="x", color="Clusters:N")
  - hint: All your points have one colour. Add a `color` channel to encode.
    code: |
      def cluster_chart(df):
          return alt.Chart(df).mark_circle().encode(x="x", y="y")

alternatives:
  - |
    def cluster_chart(df):
        x = alt.X("x:Q", scale=alt.Scale(zero=False), title="across")
        chart = alt.Chart(df.astype({"Clusters": str}), title="Clusters").mark_point(filled=True, size=80)
        return chart.encode(x, alt.Y("y"), alt.Color("Clusters"), tooltip=["x", "y"]).interactive()
