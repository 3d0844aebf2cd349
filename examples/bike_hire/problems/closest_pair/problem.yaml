kind: code
title: The most correlated columns
order: 5
prompt: Set `closest_pair` to the names of the two numeric columns with the highest correlation, in either order.
data: ../../data/rides.csv
call: closest_pair
compare: unordered
mistakes:
  - hint: Every column has a correlation of 1 with itself. Leave out the diagonal.
    code: closest_pair = correlations.idxmax()
alternatives:
  - closest_pair = {"trips", "temp"}
