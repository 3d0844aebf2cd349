# A made-up student. In the first round by hand, one centre is miscalculated.
student: carol

kmeans_by_hand:
  - clusters:
      - (3,0), (4,0)
      - (1,0), (1,10), (0,0), (0,10)
    centers: (3.5, 0), (1, 5)
  - clusters:
      - (3,0), (4,0), (1,0), (0,0)
      - (0,10), (1,10)
    centers: (2, 0), (0.5, 10)
cluster_count: 2
apply_rows: [1, 11, 2, 12, 8, 16]
apply_columns: {x:4, y:0}
apply_type: pd.Series

# These two fit the sheet that the seed `example` gives. Another seed gives another sheet.
my_kmeans:
  - clusters:
      - (4, 8), (6, 5), (8, 7), (9, 1)
      - (3, 1), (7, 0)
    centers: (27/4, 21/4), (5, 1/2)
  - clusters:
      - (4, 8), (6, 5), (8, 7)
      - (3, 1), (7, 0), (9, 1)
    centers: (6, 20/3), (19/3, 2/3)
my_apply: [3, 10, 11, 4]

axis_scales: |
  The two axes have different scales, so a circle around a centre is drawn as an ellipse.
  The centre that looks nearest need not be the one at the smallest distance.
