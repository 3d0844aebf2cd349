"""Keeping a student's name off the screen, where their files and our own messages would give it away."""

import re
from pathlib import PurePosixPath

from markupsafe import Markup, escape

from grader.gradebook.findings import Record

_SHORTEST = 3  # a shorter id or name would be found inside ordinary words and numbers
_TAG = re.compile(r"(<[^>]*>)")
_HOME_FOLDER = re.compile(r"([\\/](?:Users|home)[\\/]+)[\w .-]+(?=[\\/])")


def without_name(html: Markup, record: Record) -> Markup:
    """Hides the full name, their home folder in a path, and the files that are named after the student.

    A first name or an id on its own stays, since Max or 100 may be part of the answer that is being marked.
    """
    hand_in = record.hand_in
    words = re.findall(r"\w+", " ".join([hand_in.student, hand_in.name, *hand_in.aliases]).casefold())
    telling = [word for word in words if len(word) >= _SHORTEST]
    stand_ins = {f"student: {hand_in.student}": "student: (id)"}  # the first line of an answers file
    if len(hand_in.name.split()) > 1:
        stand_ins[hand_in.name] = "(name)"
    for position, name in enumerate(sorted(record.contents), 1):
        path = PurePosixPath(name)
        if path.stem == hand_in.student or any(word in name.casefold() for word in telling):
            stand_ins[name] = f"file{position}{path.suffix}"
    escaped = {str(escape(text)): str(escape(stand_in)) for text, stand_in in stand_ins.items()}
    pattern = re.compile(
        rf"(?<!\w)({'|'.join(map(re.escape, sorted(escaped, key=len, reverse=True)))})(?!\w)"
    )
    parts = _TAG.split(html)
    texts = (_HOME_FOLDER.sub(r"\1(name)", text) for text in parts[::2])
    parts[::2] = [pattern.sub(lambda found: escaped[found[0]], text) for text in texts]
    return Markup("".join(parts))


def with_numbers(message: str, numbers: dict[str, int]) -> str:
    """One of our flags, with each student's id replaced by their number."""

    def numbered(word: re.Match[str]) -> str:
        return f"student {numbers[word[0]]}" if word[0] in numbers and len(word[0]) >= _SHORTEST else word[0]

    return re.sub(r"\w(?:[\w.@+-]*\w)?", numbered, message)
