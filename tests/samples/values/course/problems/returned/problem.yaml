kind: code
points: 8
cases:
  - {name: huge sparse matrix, given: n = 200_000, call: doubled(n)}
  - {name: dtype, given: "s = pd.Series([1.5])", call: type_of(s)}
  - {name: float keys, given: n = 3, call: tenths(n)}
  - {name: Decimal, given: cents = 25_000_035, call: price(cents)}
  - {name: time zone, given: "s = pd.Series(pd.to_datetime(['2024-01-09 23:30'], utc=True))", call: in_tokyo(s)}
  - {name: category order, given: "s = pd.Series(['hi', 'lo'])", call: levels(s), compare: {exact: dtype}}
  - {name: unit of a date, given: "s = pd.Series(['2024-01-09'])", call: dates(s), compare: {exact: dtype}}
  - {name: dataclass with a path, given: name = 'a', call: saved(name)}
