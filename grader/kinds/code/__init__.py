"""`kind: code`: a call is evaluated against the reference and against the submission.

Making a key:   spec ─► cases ─► building ─► key
Grading:        looks ─► planning ─► a runner ─► evidence ─► judging, all driven by `examining`
"""

from grader.kinds.code.key import Key
from grader.kinds.code.kind import Spec

__all__ = ["Key", "Spec"]
