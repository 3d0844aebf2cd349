"""A case's inputs as bytes. They only ever travel from the trusted side to a student's process."""

from collections.abc import Collection
from typing import Any

from grader import wire


def pack(
    inputs: dict[str, Any], *, given: str = "", solution: str = "", graded: Collection[str] = ()
) -> bytes:
    """Raises WireError, with a message for the author, if an input cannot arrive as it is."""
    return wire.encode(inputs, strict=True)


def unpack(packed: bytes) -> dict[str, Any]:
    """Fresh objects for each call. Never give this bytes that a student's process made."""
    return wire.decode(packed)
