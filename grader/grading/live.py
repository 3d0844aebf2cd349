"""Checking the definitions that are live in a notebook. This one check runs in the student's own process."""

import json
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.assignment.loading import select
from grader.execution.live import NotebookRunner
from grader.grading.self_check import Kit, as_result
from grader.kinds.base import Key
from grader.records import Result
from grader.submissions.cells import HISTORY
from grader.submissions.sources import MAX_CODE, MAX_STATEMENTS


def check_live(kit: Kit, only: str | None, namespace: dict[str, Any], folder: Path) -> Result:
    ids = select(kit.examiner.ids, only)
    # The cells that were run stand in for a file: they hold typed answers, and near misses of a name.
    history = [{"source": cell} for cell in _recent(namespace.get("_ih", [])[1:])]
    files = {path.name: path.read_bytes() for path in folder.glob("answers.y*ml")}
    work = kit.examiner.work_of("you", files | {HISTORY: json.dumps({"cells": history}).encode()})
    for source in work.sources:  # what counts is the notebook as it is now, whatever was checked before
        source.places.clear()
    keys: list[Key] = [key.for_live_check(namespace) for key in kit.examiner.keys if key.id in ids]
    examiner, runner = replace(kit.examiner, keys=keys), NotebookRunner(namespace)
    findings = examiner.examine(work, ids, runner)
    problems = [examiner.search(work, each, runner, alone=True, live=True) for each in findings.problems]
    return as_result("you", replace(findings, problems=problems, notes=[], files=[]))


def _recent(cells: list[str]) -> list[str]:
    """A kernel may have run more code than a submission can hold. Older cells are then blanked."""
    kept, characters, lines = [], 0, 0
    for cell in reversed(cells):
        characters, lines = characters + len(cell), lines + cell.count("\n")
        kept.append(cell if characters < MAX_CODE and lines < MAX_STATEMENTS else "")
    return kept[::-1]
