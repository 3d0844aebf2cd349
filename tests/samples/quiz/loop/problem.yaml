kind: answer
title: A loop
prompt: |
  With the weights $w_1 * x_1 + w_2 * x_2$ in this table, what does the code print?

  | name | weight |
  |---|---|
  | first | 1 |
  | second | 2 |

  ```python
  total = 0
  for weight in [1, 2]:
      total += weight
  total *= 2
  print(total)
  ```
answer: 6
