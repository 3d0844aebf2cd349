kind: manual
title: Why axis scales matter
order: 180
points: 2
prompt: |
  A scatter plot shows x from 0 to 4 across the page, and y from 0 to 10 up the same length of page.
  In two or three sentences, say why this can mislead you about which centre is nearest to a point.
rubric: |
  A unit of x is drawn longer than a unit of y, so lengths on the page are not distances.
  K-means uses the true distances, so a point can look nearer to the wrong centre.
rubric_items:
  units:
    points: 1
    comment: You say that the two axes draw a unit at different lengths.
  distances:
    points: 1
    comment: You say that k-means goes by true distances, not by the picture.
  blank:
    points: 0
    comment: We found no answer.
