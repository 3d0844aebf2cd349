"""What the grader and a child say to each other.

The grader's messages are marshalled, since the child trusts it. A child answers each with a checked JSON
report and wire-format bytes. No reply can say "right".
"""

import marshal
import re
import struct
from types import CodeType
from typing import Any, Literal, NamedTuple

from msgspec import Struct

MAX_FILE_BYTES = 100_000_000  # one file, or what one call prints
MAX_SCRATCH_BYTES = 500_000_000
MAX_SCRATCH_FILES = 10_000
MAX_REPORT_BYTES = 100_000
MAX_VALUE_BYTES = 500_000_000
MAX_THREADS = 200  # besides the main one
CELL = "<cell "  # starts the file name that a student's code is compiled with
NEXT_LAP = "__next_lap__"  # an edited `while` loop calls this each time round
MESSAGE_HEADER = struct.Struct(">Q")
REPLY_HEADER = struct.Struct(">III")  # the lengths of the report, the value and the changed inputs
Isolation = Literal["landlock+seccomp", "user+seccomp", "seatbelt", "none"]


class Begin(NamedTuple):
    """The first message. The scratch folder has been filled."""

    data_names: list[str]
    most_memory: int  # bytes, which no later message can raise


class LimitMemory(NamedTuple):
    size: int


class Execute(NamedTuple):
    """Run one top-level statement. Nothing here names the student, so equal ones can be run once."""

    module: str
    code: CodeType
    ends_cell: bool = False
    shows: bool = False  # it is an expression whose value becomes `_`
    function: str = ""  # the name that it defines, if it is a `def`
    still_called: bool = False  # other functions call it, even if its name is given to something else
    source: tuple[int, str] = (0, "")  # a definition's first line and text, for `inspect.getsource`


class Call(NamedTuple):
    """Evaluate one case on one input."""

    imports: CodeType | None
    statements: CodeType | None
    value: CodeType  # the last expression
    names: tuple[str, ...] = ()  # that the call takes from the student's notebook
    functions: tuple[str, ...] = ()  # those of them that it calls
    inputs: bytes = b""
    stdin: str = ""
    gives: Literal["value", "plot", "printed"] = "value"
    max_bytes: int = MAX_VALUE_BYTES
    watch_inputs: bool = False
    in_globals: bool = False  # it sets or deletes one of the notebook's names, which its functions must see
    only_reads: bool = False  # it is a bare name, so it can run in the notebook's own process


class Attempt(NamedTuple):
    """Run these statements and then a call, and put the notebook's names back. This is only for hints."""

    statements: tuple[CodeType, ...]
    reads: tuple[str, ...]  # the names whose values are copied first
    call: tuple[Any, ...]  # the fields of a Call
    seconds: float  # of CPU time, after which it is interrupted
    laps: int  # after which NEXT_LAP raises


class Fork(NamedTuple):
    """Make a copy of the process. A socket for the copy comes with this message."""

    open_files: list[tuple[int, str, int]]  # descriptor, path and flags


class Trim(NamedTuple):
    """Give freed memory back to the system. Each copy would otherwise copy those pages before using them."""


class Replace(NamedTuple):
    """Bind names to the reference's values."""

    pickled: bytes


class Export(NamedTuple):
    """Pickle the values of these names. Only the reference is asked, and the grader never unpickles them."""

    names: tuple[str, ...]
    private_files: tuple[str, ...]  # modules that students lack, so that their code must travel too


Message = Begin | LimitMemory | Execute | Call | Attempt | Fork | Trim | Replace | Export
_MESSAGES = (Begin, LimitMemory, Execute, Call, Attempt, Fork, Trim, Replace, Export)


def frame(message: Message) -> bytes:
    """Version 2 of marshal always gives the same bytes for the same code."""
    data = marshal.dumps((_MESSAGES.index(type(message)), tuple(message)), 2)
    return MESSAGE_HEADER.pack(len(data)) + data


def unframe(data: bytes | bytearray) -> Message:
    kind, fields = marshal.loads(data)
    return _MESSAGES[kind](*fields)


class Hello(Struct):
    """A new child's first words, said before any student's code has run in it."""

    pid: int = 0
    isolation: Isolation = "none"
    failure: str = ""


class Outcome(Struct, omit_defaults=True):
    """What came of a message. All of it is the child's word, but for the limits that the grader enforces."""

    status: Literal["returned", "raised", "missing", "memory", "output", "time", "crash"] = "returned"
    error: list[str] = []  # the exception's class, then its bases
    message: str = ""
    name: str = ""  # the variable, module or file that the error is about
    in_library: bool = False  # the error was raised inside a library
    frames: list[tuple[str, int]] = []  # the student's own: file name and line
    printed: str = ""
    calls: list[str] = []  # of watched library functions
    has_scalar: bool = False  # one of the call's names holds a lone number, word or truth value
    is_blank: bool = False  # one of them is None, as a starter may leave it
    seconds: float = 0  # of CPU time
    peak_mb: int = 0  # of memory, beyond the libraries
    value: bytes = b""
    inputs_after: bytes = b""  # only if they changed


class Setup(NamedTuple):
    """What a fork server does before any child is made. It never depends on a classmate's code."""

    libraries: tuple[str, ...] = ()  # keys of LIBRARIES, in its order
    watch: tuple[str, ...] = ()  # targets of `require` and `forbid`


# The modules that are imported beforehand for a student who uses a library. The slowest come first, so
# that a server which has imported them can be the parent of others.
LIBRARIES = {
    "sklearn": """sklearn.cluster sklearn.compose sklearn.datasets sklearn.decomposition sklearn.ensemble
        sklearn.impute sklearn.linear_model sklearn.metrics sklearn.model_selection sklearn.naive_bayes
        sklearn.neighbors sklearn.pipeline sklearn.preprocessing sklearn.svm sklearn.tree""",
    "scipy": "scipy.cluster scipy.linalg scipy.optimize scipy.sparse scipy.spatial scipy.stats",
    "statsmodels": "statsmodels.api statsmodels.formula.api",
    "matplotlib": "matplotlib.pyplot grader.sandbox.child.inline pandas.plotting._matplotlib",
    "seaborn": "seaborn",
    "datascience": "datascience",
    "altair": "altair",
    "PIL": "PIL.Image",
    "IPython": "IPython.display",
    "multiprocessing": "grader.sandbox.child.pools",
    "concurrent": "grader.sandbox.child.pools",
}


def in_import_order(libraries: set[str]) -> tuple[str, ...]:
    """Those that a fork server imports, as `Setup` lists them."""
    return tuple(name for name in LIBRARIES if name in libraries)


def plain_name(path: str) -> str:
    """What `C:\\hw\\Data (1).csv` and a URL that ends in `data.csv?raw=1` have in common."""
    name = re.split(r"[/\\]", path.partition("?")[0])[-1].lower().replace("%20", " ")
    return re.sub(r" ?\(\d+\)(?=\.\w|$)", "", name)
