kind: code
order: 2
call: cost
require: pandas.DataFrame.apply
