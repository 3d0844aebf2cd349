"""What the grader and a child say to each other.

The grader's messages are marshalled, since the child trusts it. A child's replies are a checked JSON
report and wire-format bytes. No reply can say "right" or "the grader's fault".
"""

import struct
from typing import Any, Literal, NamedTuple

from msgspec import Struct

MAX_FILE_BYTES = 100_000_000  # one file, or what one call prints
MAX_SCRATCH_BYTES = 500_000_000
MAX_SCRATCH_FILES = 10_000
MAX_REPORT_BYTES = 100_000
MAX_VALUE_BYTES = 500_000_000
REPLY_HEADER = struct.Struct(">III")  # the lengths of the report, the value and the changed inputs


class Step(NamedTuple):
    """One top-level statement, or one graded call."""

    module: str  # the namespace to run in; "__main__:FILE" for a graded file
    code: Any
    cpu_seconds: float
    memory_mb: int
    inputs: bytes | None = None  # None for a statement
    names: tuple[str, ...] = ()  # that the call takes from the student's module, or the statement must keep
    prelude: Any = None  # imports that the call needs
    max_bytes: int = 0  # of the value
    watch_inputs: bool = False
    plot: bool = False  # the value is what was drawn
    inert: bool = False  # a statement that only defines something


class Outcome(Struct, omit_defaults=True):
    """What came of a step. The child fills in the report; the grader adds the rest."""

    status: Literal["returned", "raised", "missing", "memory", "output", "time", "crash"] = "returned"
    error: list[str] = []  # the exception's class, then its bases
    message: str = ""
    name: str = ""  # that was not defined
    frames: list[tuple[str, int]] = []  # the student's own: place and line
    printed: str = ""
    calls: list[str] = []  # of watched library functions
    value: bytes = b""
    inputs_after: bytes = b""  # only if they changed
