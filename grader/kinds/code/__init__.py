"""`kind: code`: an expression is evaluated against the reference and against the submission."""

from grader.kinds.code.key import Key
from grader.kinds.code.spec import Spec

__all__ = ["Key", "Spec"]
