# Each sample is a `given` that makes `x`. Its last line is run on the `x` that arrives.

# %% lambdas on one line
k = 3
x = [lambda v: v + k, lambda v: v * k, lambda v: lambda w: v - w, (lambda v: lambda w: v / w)(8), lambda: 1, lambda: 2]
assert [x[0](2), x[1](2), x[2](5)(1), x[3](2), x[4](), x[5]()] == [5, 6, 4, 4, 1, 2]

# %% lambdas made in a loop
x = [lambda v, n=n: v**n for n in range(3)] + [lambda: n for n in range(2)]
assert [f(2) for f in x[:3]] == [1, 2, 4] and x[3]() == 1

# %% a lambda over several lines
x = dict(f=lambda v:  # why
    v
    + len("#"))
assert x["f"](1) == 2

# %% recursion and modules
import math
import os.path
from math import floor
def even(n): return n == 0 or odd(n - 1)
def odd(n): return n != 0 and even(n - 1)
def x(n, *, base=2):
    "Says what it does."
    return even(n), floor(math.log(n, base)), os.path.basename("a/b"), np.sum([m for m in range(n)])
assert x(8) == (True, 3, "b", 28) and x.__name__ == "x" and x.__doc__ == "Says what it does."

# %% shared state
calls = 0
def counter():
    count = 0
    def up():
        nonlocal count
        global calls
        count += 1
        calls += 1
        return """a
    b"""
    return up, lambda: (count, calls)
x = counter()
x[0]()
assert x[0]() == "a\n    b" and x[1]() == (2, 2)

# %% decorators
import functools, operator
def doubled(f):
    @functools.wraps(f)
    def wrapper(*a): return 2 * f(*a)
    return wrapper
@doubled
def add(a, b): return a + b
@functools.cache
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
x = add, fib, functools.partial(add, 1), operator.itemgetter(1), np.mean, np.sqrt, str.lower, len, np.vectorize(lambda v: v + 1)
assert (x[0](1, 2), x[0].__name__, x[1](60), x[2](1), x[3]("ab"), x[4], x[8]([1])[0]) == (6, "add", 1548008755920, 4, "b", np.mean, 2)

# %% a generator function and iterators
def squares(n):
    yield from (k * k for k in range(n))
x = squares, iter([1, 2]), map(lambda v: -v, [1]), zip("a", "b"), range(10**12)
assert [list(x[0](3)), *map(list, x[1:4])] == [[0, 1, 4], [1, 2], [-1], [("a", "b")]] and len(x[4]) == 10**12

# %% dataclasses
from dataclasses import InitVar, dataclass, field
from typing import ClassVar
@dataclass(frozen=True, order=True)
class Point:
    x: float
    y: float = 0
    def moved(self): return Point(self.x + 1, self.y)
@dataclass
class Path:
    made: ClassVar[int] = 5
    points: list[Point] = field(default_factory=lambda: [Point(0)])
    scale: InitVar[int] = 1
    def __post_init__(self, scale): self.size = len(self.points) * scale
    def __repr__(self): return "a path"
@dataclass(slots=True)
class Slim:
    v: int = 1
x = Path([Point(1, 2)]), {Point(3)}, Slim(4)
import dataclasses as d; p = x[0].points[0]; assert p < p.moved() and type(p)(3) in x[1] and d.asdict(p) == {"x": 1, "y": 2} and type(x[0])(scale=3).size == 3 and repr(x[0]) == "a path" and x[0].made == 5 and x[2].v == 4 and repr(p) == "Point(x=1, y=2)"

# %% named tuples and enums
import collections, enum, typing
P = collections.namedtuple("P", "w h", defaults=[1])
class Q(typing.NamedTuple):
    a: int
    b: int = 2
    def total(self): return self.a + self.b
class Planet(enum.Enum):
    EARTH = (6, 1)
    def __init__(self, mass, moons): self.mass = mass
    @property
    def double(self): return 2 * self.mass
class Size(str, enum.Enum):
    S = "s"
Mode = enum.Flag("Mode", "R W")
x = P(2), Q(1), Planet.EARTH, Size.S, Mode.R | Mode.W
assert x[0]._replace(w=5) == (5, 1) and x[1].total() == 3 and x[2].double == 12 and x[3] == "s" and type(x[4]).R in x[4]

# %% classes
import abc, functools, typing
class Shape(abc.ABC, typing.Generic[typing.AnyStr]):
    count = 0
    def __init__(self): Shape.count += 1; self.__secret = 3
    @abc.abstractmethod
    def area(self): ...
    @property
    def secret(self): return self.__secret
@functools.total_ordering
class Square(Shape):
    def __init__(self, side): super().__init__(); self.side = side
    def area(self): return self.side**2
    def __eq__(self, other): return self.side == other.side
    def __lt__(self, other): return self.side < other.side
    def __hash__(self): return self.side
    @classmethod
    def unit(cls): return cls(1)
    @staticmethod
    def corners(): return 4
    @functools.cached_property
    def edge(self): return 4 * self.side
class Slotted:
    __slots__ = ("v",)
class Oops(ValueError): pass
s = Slotted(); s.v = 1
x = Square(2), s, Oops("no"), Square(3).area
assert (x[0].area(), x[0].secret, x[0] >= x[0].unit(), x[0].count, x[0].corners(), x[0].edge, x[1].v, x[2].args, x[3](), hash(x[0])) == (4, 3, True, 3, 4, 8, 1, ("no",), 9, 2)

# %% a long linked list and a graph
class Node:
    def __init__(self, value, next=None): self.value, self.next, self.near = value, next, set()
head = None
for n in range(1000): head = Node(n, head)
a, b, c = Node("a"), Node("b"), Node("c")
a.near, b.near, c.near = {b, c}, {a, c}, {a, b}
x = head, a
assert x[0].next.value == 998 and all(x[1] in other.near for other in x[1].near)

# %% shared objects
row = [0] * 200
x = [row, row, [1.5, np.nan], pd.Series(["a", np.nan] * 100, dtype=object)]
assert x[0] is x[1] and x[2][1] is np.nan and x[3][1] is np.nan

# %% the standard library
import array, collections, io, pathlib, random, re, types
x = ({"a": 1}.items(), collections.defaultdict(lambda: 7), pathlib.Path("a/b"), re.compile("a+"), io.StringIO("text"), random.Random(1),
    types.SimpleNamespace(a=1), types.MappingProxyType({1: 2}), array.array("i", [1]), bytearray(b"a"), collections.ChainMap({1: 2}), slice(1, 2), int)
assert x[0] & {("a", 1)} and x[1]["new"] == 7 and x[2].name == "b" and x[4].read() == "text" and x[5].randrange(100) == 17 and x[12] is int

# %% numpy
x = (np.matrix([[1, 2], [3, 4]]), np.ma.array([1, 2], mask=[0, 1]), np.array([(1, "a")], [("n", "i4"), ("s", "U1")]), np.datetime64("2024-01"),
    np.random.default_rng(1), np.poly1d([1, 2]), np.dtype("f4"), np.ones((2, 3)).T)
assert (x[0] * x[0])[0, 0] == 7 and x[1].sum() == 1 and x[2]["s"] == "a" and str(x[3]) == "2024-01" and x[4].random() == np.random.default_rng(1).random() and x[7].flags.f_contiguous

# %% pandas
table = pd.DataFrame({"k": ["a", "a"], "v": pd.arrays.SparseArray([0, 1])})
table.attrs["unit"] = "kg"
days = pd.bdate_range("2024-01-02", periods=2, freq="C", holidays=["2024-01-04"])
x = table, table.groupby("k"), days, pd.offsets.MonthEnd(), pd.DataFrame(), pd.Timestamp("2024-11-03 01:30").tz_localize("US/Eastern", ambiguous=False)
assert x[0].attrs == {"unit": "kg"} and x[0].v.sparse.density == 0.5 and x[1].size()["a"] == 2 and x[2].shift(1)[-1].day == 5 and x[5].tzname() == "EST"

# %% time zones of dateutil
import datetime, dateutil.tz
x = datetime.datetime(2024, 3, 9, 12, tzinfo=dateutil.tz.gettz("America/New_York"))
assert x.replace(day=11).tzname() == "EDT"

# %% fitted models
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
import scipy.stats
model = make_pipeline(FunctionTransformer(lambda t: t * 2), RandomForestClassifier(2, bootstrap=False, random_state=0))
x = model.fit(pd.DataFrame({"a": [0, 1, 8, 9]}), list("llhh")), scipy.stats.norm(1, 2)
assert list(x[0].predict(pd.DataFrame({"a": [0, 9]}))) == ["l", "h"] and x[1].cdf(1) == 0.5

# %% tables of other libraries
import datascience, polars
x = datascience.Table().with_columns("a", [2, 1], "b", ["u", "v"]), polars.DataFrame({"a": [1, None], "b": ["u", "v"]})
assert x[0].sort("a").column("b").item(0) == "v" and x[1]["a"].null_count() == 1
