"""Results as bytes: a JSON tree, then the raw arrays. They come from a student's process."""

from typing import Any

from grader.wire.decoding import decode
from grader.wire.encoding import encode
from grader.wire.forms import ClassName, DType, NamedTuple, Opaque, Record, WireError, is_sparse, library_of

__all__ = [
    "ClassName",
    "DType",
    "NamedTuple",
    "Opaque",
    "Record",
    "WireError",
    "decode",
    "encode",
    "is_sparse",
    "library_of",
    "plain",
]


def plain(value: Any) -> Any:
    """What `value` would be if a student had returned it."""
    return decode(encode(value))
