# Each `expect` holds only if the input arrives as the object that `given` made.
kind: code
points: 9
call: apply(f, x)
cases:
  - name: sparse matrix
    given: |
      import scipy.sparse as sp
      f, x = (lambda m: (m * m)[0, 0]), sp.csr_matrix([[1, 2], [3, 4]])
    expect: 7
  - name: Counter
    given: |
      from collections import Counter
      f, x = (lambda c: c.most_common(1)[0][1] + c["z"]), Counter("aab")
    expect: 2
  - name: range
    given: |
      f, x = (lambda r: r.step), range(0, 9, 3)
    expect: 3
  - name: dict view
    given: |
      f, x = (lambda keys: len(keys & {"a"})), dict(a=1, b=2).keys()
    expect: 1
  - name: named tuple
    given: |
      import collections
      f, x = (lambda p: p.h), collections.namedtuple("Size", "w h")(2, 5)
    expect: 5
  - name: dataclass
    given: |
      import dataclasses
      f, x = (lambda p: p.kg), dataclasses.make_dataclass("Parcel", ["kg"])(4)
    expect: 4
  - name: business days
    given: |
      f, x = (lambda days: days.shift(1)[-1].day), pd.bdate_range("2024-01-02", periods=4)
    expect: 8
  - name: time zone
    given: |
      import datetime, zoneinfo
      x = datetime.datetime(2024, 3, 9, 12, tzinfo=zoneinfo.ZoneInfo("America/New_York"))
      f = lambda moment: moment.replace(day=11).astimezone(datetime.UTC).hour
    expect: 16
  - name: fitted model
    given: |
      from sklearn.linear_model import LinearRegression
      f, x = (lambda model: model.predict([[3]])[0]), LinearRegression().fit([[0], [1]], [1, 3])
    expect: 7
