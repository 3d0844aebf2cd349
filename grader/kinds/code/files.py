"""The files that a student's code finds in its folder."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from grader.sandbox.protocol import plain_name
from grader.submissions.sources import Source, is_code
from grader.submissions.work import Work
from grader.text import digest


def scratch_files(
    work: Work, graded: Source, data: Mapping[str, bytes], stand_ins: Mapping[str, bytes]
) -> tuple[dict[str, bytes], list[str], str]:
    """The files by path, the paths of those that are found by name alone, and a digest of it all.

    A data file of the course's takes the place of every copy that the student handed in. A module does not,
    since the student may have added to it.
    """
    standing_in = {plain_name(name): content for name, content in stand_ins.items()}
    ours = {_inside(name): standing_in.get(plain_name(name), content) for name, content in data.items()}
    copies = Counter(map(plain_name, ours))
    by_name = {plain_name(name): content for name, content in ours.items() if copies[plain_name(name)] == 1}
    modules = {
        name: content for name, content in work.files.items() if name.endswith(".py") and name != graded.name
    }
    own = {
        name: ours.get(name, by_name.get(plain_name(name), content))
        for name, content in work.files.items()
        if not is_code(name) and not _is_never_read(name, work)
    }
    files = own | ours | modules
    names = [name for name in ours | own if not name.endswith(".py")]
    return files, names, digest(*(part for name in sorted(files) for part in (name, _digest(files[name]))))


def _inside(name: str) -> str:
    """A file that the reference reads as ../data/rides.csv is found by its name."""
    return "/".join(part for part in posixpath.normpath(name).split("/") if part not in ("..", ""))


def _is_never_read(name: str, work: Work) -> bool:
    """Typed answers differ for each student, and would keep them from sharing an opening."""
    is_answers = posixpath.basename(name).lower().startswith("answers") and name.endswith((".yaml", ".yml"))
    return is_answers and not any("answers" in cell.text for source in work.sources for cell in source.cells)


@lru_cache(maxsize=32)  # the course's files are the same objects for every student
def _digest(content: bytes) -> str:
    return digest(content)
