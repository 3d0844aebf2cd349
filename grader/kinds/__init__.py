"""The kinds of problem. Each module has a Spec and a Key, as `base` describes."""

import functools
import operator
from typing import Any

from grader.kinds import answer, code, kmeans_by_hand, manual

KINDS: dict[str, Any] = {"code": code, "answer": answer, "kmeans-by-hand": kmeans_by_hand, "manual": manual}
AnyKey: Any = functools.reduce(operator.or_, (kind.Key for kind in KINDS.values()))
