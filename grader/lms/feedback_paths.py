"""What each LMS calls a student's page in a zip of feedback that it takes back."""

import re

from grader.text import file_name

FEEDBACK = "feedback.html"
# A page that the LMS shows to a whole group has its student's id in its name.
_PAGE = re.compile(r"(?P<place>.*?)feedback(?P<member>-[^/_]*)?\.html")


def moodle_path(name: str, digits: str) -> str:
    """Moodle takes the number from after the first underscore. Its default group has none."""
    parts = [name.replace("_", " "), digits, "assignsubmission_file_"]
    return f"{'_'.join(filter(None, parts))}/{FEEDBACK}"


def canvas_path(name: str, user: str, attachment: str, late: bool) -> str:
    """Canvas takes the first two numbers between underscores, so none may come from a name like team_1."""
    name = re.sub(r"(?:^|_)(?=\d+(?:_|$))", "-", name)
    return f"{name}{'_LATE' if late else ''}_{user}_{attachment}_{FEEDBACK}"


def for_member(path: str, student: str) -> str:
    """The path for one member's page, in the place where a group takes its feedback."""
    page = _PAGE.fullmatch(path)
    return f"{page['place']}feedback-{file_name(student).replace('_', '%5F')}.html" if page else ""


def shared_place(path: str) -> str:
    """The part of a path that a group's members have in common. It is empty for a page of one's own."""
    page = _PAGE.fullmatch(path)
    return page["place"] if page and page["member"] else ""


def reaches_nobody(path: str) -> bool:
    """Moodle finds a group by its number, so it takes no feedback for the default group."""
    return not path or bool(re.match(r"[^_]*_assignsubmission_", path))
