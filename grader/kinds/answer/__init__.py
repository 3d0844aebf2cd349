"""`kind: answer`: the student types a value, a type, an exception, a number, a word or a choice."""

from grader.kinds.answer.key import Key
from grader.kinds.answer.spec import Spec

__all__ = ["Key", "Spec"]
