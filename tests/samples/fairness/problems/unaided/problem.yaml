kind: code
call: unaided
forbid: pandas.Series.sort_values
