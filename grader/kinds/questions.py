"""A quiz question as one student is asked it, on their sheet and again in their feedback."""

import re

from msgspec import Struct

from grader.kinds import base
from grader.records import Detail
from grader.text import shorten


class Box(Struct):
    """Room for an answer in words or numbers."""

    how: str  # what to write there
    lines: int
    working_lines: int = 0  # more room on paper, which is not marked


class Ticks(Struct):
    """A box to tick beside each of the question's choices."""

    how: str
    several: bool


class Rounds(Struct):
    """For each round of k-means, room for each cluster's points and centre."""

    how: str
    clusters: int
    rounds: int
    may_add: bool  # false if the question fixes the number of rounds
    working_lines: int


Entry = Box | Ticks | Rounds


class Question(base.Question):
    prompt: str = ""  # the key's prompt, with this student's values
    entry: Entry | None = None

    def as_detail(self) -> Detail:
        """The question as plain text and code. It is made only of what the student's sheet shows."""
        choices = "\n".join(f"{label}) {choice}" for label, choice in self.choices.items())
        text = "\n".join(filter(None, [self.prompt, self.text, choices])).replace("\n\n", "\n")
        text = re.sub(
            r"!\[([^\]]*)\]\([^)]*\)|<img\b[^>]*>", lambda image: f"[image: {image[1] or '…'}]", text
        )
        text = re.sub(r"\n *```\w*$", "", text, flags=re.MULTILINE)
        return Detail(message=shorten(f"The question: {text}", 4000) if text else "", call=self.code)
