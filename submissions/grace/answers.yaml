# A made-up student, who stops after one round by hand.
student: grace

kmeans_by_hand:
  - clusters:
      - (0, 0), (0, 10), (1, 0), (1, 10)
      - (3, 0), (4, 0)
    centers: (1/2, 5), (7/2, 0)
cluster_count: 2
apply_rows: 1, 11, 2, 12, 8, 16
apply_columns: |
  x    4
  y    0
  dtype: int64
apply_type: a Series

# This fits the sheet that the seed `example` gives. Another seed gives another sheet.
my_apply: [3, -15, 8, 1]

axis_scales: |
  Because the axes are different.
