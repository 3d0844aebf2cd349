"""The code kind as the rest of the grader sees it. Building and verifying need pandas, so they load late."""

from collections.abc import Iterator
from typing import Any

from grader.kinds import base
from grader.kinds.code.key import Key
from grader.kinds.code.spec import Problem


class Spec(Problem, tag="code"):
    def build(self, context: base.Context) -> Key:
        from grader.kinds.code.building import build

        return build(self, context)

    def verify(self, key: Any, context: base.Context) -> Iterator[base.Remark]:
        from grader.kinds.code.verifying import verify

        return verify(self, key, context)
