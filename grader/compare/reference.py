"""Studying what the reference gave, once, as the key is built."""

from typing import Any

import numpy as np

from grader import wire
from grader.compare.describe import brief
from grader.compare.rules import Rules


def rules_for(expected: Any, rules: Rules, code: str) -> Rules:
    """The rules to compare by, given the reference's `code`. Raises ValueError, for the author."""
    wire.encode(expected, strict=True)
    if rules.method == "clustering" and not {1, 2} <= {np.ndim(item) for item in expected}:
        raise ValueError(
            f"a clustering holds 2-D centres and 1-D labels, and the reference gave {brief(expected)}"
        )
    if rules.method in ("unordered", "labels"):
        len(expected)
    return rules
