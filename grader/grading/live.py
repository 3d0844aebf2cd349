"""Checking the definitions that are live in a notebook. This one check runs in the student's own process."""

import contextlib
import io
import json
import linecache
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from grader.assignment.loading import select
from grader.grading.examiner import Findings
from grader.grading.self_check import Kit, as_result
from grader.kinds import code
from grader.kinds.code.running import calls, start_run
from grader.records import Result
from grader.sandbox import steps, watch
from grader.sandbox.protocol import Outcome, Step
from grader.submissions.sources import Source
from grader.submissions.work import Work

_NOTEBOOK = "this notebook.ipynb"


def check_live(kit: Kit, only: str | None, namespace: dict[str, Any], folder: Path) -> Result:
    ids = select(kit.examiner.ids, only)
    keys = [key for key in kit.examiner.keys if key.id in ids]
    # The cells that were run stand in for a file: they hold typed answers, and near misses of a name.
    history = [{"source": cell} for cell in namespace.get("_ih", [])[1:]]
    files = {path.name: path.read_bytes() for path in folder.glob("answers.y*ml")}
    work = Work("you", files | {_NOTEBOOK: json.dumps({"cells": history}).encode()}, kit.examiner.ids)
    run = start_run(work)
    cells = Source("the cells")
    with _borrowing(namespace):
        for key in keys:
            if isinstance(key, code.Key):
                watch.watch([*key.require, *key.forbid])
                run.sources[key.id] = []
                run.undefined[key.id] = [name for name in key.names if namespace.get(name, ...) is ...]
                # What made a variable was not watched, so it gets the benefit of the doubt.
                if not all(callable(namespace.get(name)) for name in key.names):
                    key.require = {}
                run.outcomes[key.id] = [_perform(call.step, namespace, cells) for call in calls(key, "")]
    work.sources.append(cells)
    return as_result("you", Findings([key.judge(work) for key in keys]))


def _perform(step: Step, namespace: dict[str, Any], cells: Source) -> Outcome:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        outcome = steps.perform(step, namespace)
    if outcome.error[:1] == ["KeyboardInterrupt"]:
        raise KeyboardInterrupt
    outcome.printed = printed.getvalue()[:1000]
    for position, (file, line) in enumerate(outcome.frames):
        shell = namespace["get_ipython"]() if "get_ipython" in namespace else None
        place = " ".join((shell and shell.compile.format_code_name(file)) or [Path(file).name])
        cells.places[place], outcome.frames[position] = linecache.getlines(file), (place, line)
    return outcome


@contextlib.contextmanager
def _borrowing(namespace: dict[str, Any]) -> Iterator[None]:
    """The notebook's own random numbers go on afterwards as if there had been no check."""
    states = random.getstate(), np.random.get_state()
    namespace[watch.STUDENT] = True
    try:
        yield
    finally:
        del namespace[watch.STUDENT]
        random.setstate(states[0])
        np.random.set_state(states[1])
