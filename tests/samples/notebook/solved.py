# %% markdown
# Parcels

A depot weighed its parcels. ![the depot](images/the%20depot.png) ![pasted](attachment:shown.png)
# %%
%matplotlib inline
import glob

import pandas as pd

import grader
from labels import tidy

parcels = pd.concat(map(pd.read_csv, sorted(glob.glob("data/week*.csv"))), ignore_index=True)
# %% markdown
Set `heavy` to the parcels of over 2 kg.
# %%
heavy = parcels[parcels.kg > 2]  # SOLUTION
heavy.to_csv("heavy.csv")  # SOLUTION NO PROMPT
pd.read_csv("heavy.csv")  # SOLUTION NO PROMPT
# %%
%%problem heavy
points: 2
cases:
  - name: the table
compare: {ignore: index}
# %% markdown
Set `heavy_kg` to their total weight.
# %%
heavy_kg = (
    heavy.kg.sum()
)  # SOLUTION
# %%
%%problem heavy_kg
cases:
  - {name: these weeks, hidden: true}
  - {name: another week, hidden: true, data: {week2.csv: week3.csv}}
# %%
1 / 0  # This cell fails on purpose.
# %% markdown
Write `price(kg, town)`, with the rates in `rates.csv`.
# %%
def price(kg, town):
    ### BEGIN SOLUTION
    rates = pd.read_csv("rates" + ".csv", index_col="town")
    return kg * rates.rate[tidy(town)]
    ### END SOLUTION
# %%
%%problem price
points: 3
call: price(kg, town)
cases:
  - name: to Ayr
    given: kg, town = 2, " ayr"
    expect: 6
  - name: a secret one
    given: kg, town = 86753, "Wick"
    hidden: true
mistakes:
  - hint: The rate is for each kilogram.
    code: |
      def price(kg, town):
          return {"Ayr": 3, "Wick": 5}[tidy(town)]
# %% markdown
What does this give?
# %%
%%problem rounding
kind: answer
call: round(2.5)
choices: {a: two, b: three}
answer: a
explanation: Halves go to the even neighbour.
# %% markdown
Why is the mean weight misleading here?

<!-- BEGIN SOLUTION -->
One piano outweighs the rest. ![worked](images/worked.png) ![pasted](attachment:secret.png)
<!-- END SOLUTION -->
# %%
%%problem why
kind: manual
points: 2
# %% markdown
That is all.
