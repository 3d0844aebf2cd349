"""What every problem kind provides: a Spec that the author writes, and the Key built from it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self

from msgspec import Meta, Struct

from grader.config import Config
from grader.figures import Figure
from grader.records import CaseResult, Detail, ProblemResult, Status
from grader.specs import Section, SpecFile

if TYPE_CHECKING:
    from grader.sandbox.host import Sandbox
    from grader.submissions.work import Work


class Reference(NamedTuple):
    """The author's solution: a script, or a notebook."""

    name: str
    content: bytes
    modules: dict[str, bytes] = {}  # by file name: what it may import, and students may not


@dataclass
class Context:
    """All that a spec needs to build its key."""

    id: str
    folder: Path
    file: SpecFile  # for errors that point at a line
    config: Config
    data: dict[str, bytes]  # the course's data files, by name
    sandbox: Sandbox
    reference: Reference | None
    handout: dict[str, bytes]  # the files that students start from
    graded_names: frozenset[str] = frozenset()  # of the whole assignment, which no input may carry


class Remark(Struct):
    """One line of `grader verify`."""

    ok: bool | None  # None is advice, which does not fail the command
    message: str


class Question(Struct):
    """A problem as one student's printed sheet shows it, below its prompt."""

    text: str = ""
    code: str = ""
    choices: dict[str, str] = {}
    figures: list[Figure] = []
    blank: str = ""  # its lines in a blank answers.yaml
    worked: Detail | None = None  # for staff


class Spec(Section, kw_only=True, tag_field="kind"):
    title: str = ""
    prompt: str = ""
    points: Annotated[float, Meta(ge=0, le=1_000_000)] = 1
    order: Annotated[float, Meta(description="Problems are listed by this number, then by id.")] = 0

    # File name to text, for `grader new`. NAME stands for the problem's id.
    template: ClassVar[dict[str, str]]

    def graded_names(self) -> set[str]:
        """The Python names that students answer under, besides the problem's id."""
        return set()

    def data_files(self) -> list[str]:
        """Paths, from the problem's folder, of the files that students' code may read."""
        return []

    def build(self, context: Context) -> Key:
        raise NotImplementedError

    def verify(self, key: Any, context: Context) -> Iterator[Remark]:
        """Test the problem itself."""
        yield from ()

    def heading(self, context: Context) -> dict[str, Any]:
        """The fields that every key has."""
        title = self.title or context.id
        return {"id": context.id, "title": title, "prompt": self.prompt.strip(), "points": self.points}


class Key(Struct, kw_only=True, tag_field="kind"):
    """All that marking one problem takes, as data: it is cached, and sent to cluster workers."""

    id: str
    title: str
    prompt: str
    points: float
    warnings: list[str] = []  # for the author; they cost no student anything

    def for_students(self) -> Self:
        """The key that goes in the kit, with nothing secret left in it."""
        raise NotImplementedError

    def keeping_values_back(self) -> Self:
        """The same key, with feedback that holds no value that could be typed in as the answer."""
        return self

    def for_live_check(self, namespace: dict[str, Any]) -> Self:
        """The part of a kit's key that can be checked in a running notebook, which has these names."""
        return self

    def checkable(self) -> bool:
        """Whether the kit's key can tell right from wrong."""
        return False

    def judge(self, work: Work) -> ProblemResult:
        """Mark one student's typed answer. Several threads call this at once.

        Code has to be run first, which `code.examining` does for all of a student's problems together.
        """
        raise NotImplementedError

    def question(self, student: str | None) -> Question | None:
        """What `student` is asked on paper. With no student, only what is the same for all."""
        return None

    def result(self, share: float | None, cases: list[CaseResult], **more: Any) -> ProblemResult:
        """A result worth `share` of the points, or no mark at all."""
        score = None if share is None else round(self.points * float(share), 4)
        status: Status = next((case.status for case in cases if case.status != "passed"), "passed")
        return ProblemResult(
            id=self.id,
            title=self.title,
            points=self.points,
            status=status,
            earned=score,
            share=None if share is None else float(share),
            cases=cases,
            **more,
        )
