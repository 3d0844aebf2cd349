"""Failures that are the machine's doing. They leave no mark and a flag, on the problems that they reached."""

import os
import re
import sys
from typing import NamedTuple

from grader.execution.slicing import needed
from grader.kinds.code.evidence import Evidence, Sight, Trace
from grader.kinds.code.explaining import failures_behind
from grader.kinds.code.not_run import not_run_behind
from grader.records import Flag
from grader.sandbox.protocol import Outcome, plain_name
from grader.submissions.work import Work
from grader.text import shorten

# What students call their own modules. If one of these is missing, they forgot to hand it in.
_OWN_MODULE = re.compile(
    r"(my|hw|lab|homework|assignment|project)_?\d*(_\w+)?|(my_?|\w+_)?(utils?|helpers?|funcs|functions|solutions?)\d*"
    r"|tools|lib|common|src|main"
)
_OUR_FOLDERS = tuple(
    os.path.join(each, "") for each in (sys.prefix, sys.base_prefix, "/usr", "/etc", "/sys", "/proc")
)
_DISK_ERRORS = {"OSError", "OperationalError", "DatabaseError"}


class Shortcoming(NamedTuple):
    flag: Flag  # for staff
    summary: str  # for the student; nothing in it comes from their process, which may have seen hidden inputs


OUT_OF_TIME = Shortcoming(
    Flag("limit", "The submission as a whole ran for too long, so some problems were not reached."),
    "Your notebook ran for so long that this problem was not reached.",
)


def behind(
    work: Work, evidence: Evidence, outcome: Outcome, trace: Trace, names: list[str]
) -> Shortcoming | None:
    """The shortcoming, if any, in a failed call or in the failed statements that it depends on."""
    causes = [outcome, *(failure for _, failure in failures_behind(evidence.sight, trace, outcome, names))]
    if trace.disk_is_full or any("FileNotFoundError" in cause.error for cause in causes):
        causes += _failures_that_may_matter(evidence.sight, trace, names)  # files link them, and no name does
    if trace.disk_is_full and any(_DISK_ERRORS & {*cause.error[:1]} for cause in causes):
        flag = Flag(
            "machine", "The disk that holds the scratch folders is full. Free some space, and grade again."
        )
        return Shortcoming(flag, "The grading machine's disk was full.")
    for cause in causes:
        if shortcoming := _in(cause, work, evidence.sight.key.not_allowed):
            return shortcoming
    errors = [cause for cause in causes if cause.error]
    if trace.statements and (line := not_run_behind(evidence.sight, names, errors)):  # a live kernel ran them
        message = f"{evidence.sight.key.id}: the answer needs `{shorten(line, 100)}`, which we cannot run."
        summary = "Your answer needs a shell command or a feature of IPython that the grader lacks."
        return Shortcoming(Flag("machine", message), summary)
    return None


def _failures_that_may_matter(sight: Sight, trace: Trace, names: list[str]) -> list[Outcome]:
    return list(filter(None, map(trace.failure, needed(sight.source.statements[: sight.at], names))))


def _in(outcome: Outcome, work: Work, not_allowed: list[str]) -> Shortcoming | None:
    name = shorten(outcome.name, 200)
    if "ImportError" in outcome.error:
        return _missing_library(outcome, work, not_allowed)
    if outcome.error[:1] == ["CannotOpen"] and not outcome.frames:
        message = f"The problem's inputs cannot be opened: {shorten(outcome.message)}."
        return Shortcoming(
            Flag("machine", message), "The inputs need other versions of the libraries than these."
        )
    if "URLError" in outcome.error or (
        "RequestException" in outcome.error and "ConnectionError" in outcome.error
    ):
        flag = Flag(
            "machine", "The code downloads something, and there is no network. Add the file under `data:`."
        )
        return Shortcoming(flag, "Your code downloads something, and the grading machine has no network.")
    if outcome.error[:1] == ["LookupError"] and outcome.in_library and "nltk.download" in outcome.message:
        advice = f"Download what it needs into {os.path.join(sys.prefix, 'nltk_data')}, and grade again."
        flag = Flag("missing library", f"Students' code uses data that NLTK lacks here. {advice}")
        return Shortcoming(flag, "Your code needs data that NLTK lacks on the grading machine.")
    if "PermissionError" in outcome.error and outcome.in_library and name.startswith(_OUR_FOLDERS):
        flag = Flag("machine", f"A library needs {name}, which the sandbox keeps closed.")
        return Shortcoming(flag, "A library needs a file that the grading machine keeps closed.")
    for file in work.left_out if outcome.error else ():
        if plain_name(file) in outcome.message.lower() or (name and plain_name(name) == plain_name(file)):
            flag = Flag(
                "limit",
                f"The code reads {shorten(file)}, which is past the limits on a student's data files.",
            )
            return Shortcoming(flag, "One of your data files is too large for the grader.")
    return None


def _missing_library(outcome: Outcome, work: Work, not_allowed: list[str]) -> Shortcoming | None:
    """A name that an installed library lacks, or a module of the student's own, is the student's doing."""
    module = outcome.name if outcome.name.isidentifier() else ""
    is_missing = outcome.error[0] == "ModuleNotFoundError" or outcome.in_library
    if outcome.in_library and not module and "." not in outcome.name:
        flag = Flag("missing library", f"A library cannot work here: {shorten(outcome.message, 300)}")
        return Shortcoming(flag, "A library that you use needs another, which the grading machine lacks.")
    if not (module and is_missing) or module in not_allowed or _OWN_MODULE.fullmatch(module):
        return None
    advice = f"Install it and grade again, or add `not_allowed: [{module}]` to config.yaml."
    flag = Flag("missing library", f"Students' code imports {module}, which is not installed here. {advice}")
    imported = {
        dotted.partition(".")[0]
        for s in work.sources
        for each in s.statements
        for dotted in each.facts.imports
    }
    what = f"`{module}`" if module in imported else "a library"
    return Shortcoming(flag, f"Your code needs {what}, which is not installed where it was run.")
