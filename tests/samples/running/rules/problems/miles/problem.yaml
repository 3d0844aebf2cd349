kind: code
order: 1
call: rides["miles"]
forbid: pandas.Series.map
