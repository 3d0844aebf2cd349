"""Keeping the pages and grades.csv up to date behind the markers' backs, so that no key waits for them."""

import threading
import time

from grader.errors import GraderError
from grader.grading.class_results import ClassResults
from grader.marking.classroom import same_objects
from grader.records import Result

_LOOK_EVERY = 1.0  # seconds; an edit in a spreadsheet announces itself in no other way
_TURN = 0.01  # seconds for which markers may have to wait


class Publisher:
    def __init__(self, graded: ClassResults) -> None:
        self.trouble = ""  # why the last attempt failed
        self._graded = graded
        self._written_from: tuple[object, ...] = (None,) * 4
        self._written: dict[str, Result] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        self._stopping.set()
        self._thread.join()
        with self._graded.current():
            self._graded.publish_all()

    def _run(self) -> None:
        while not self._stopping.wait(_LOOK_EVERY):
            try:
                self._catch_up()
                self.trouble = ""
            except (GraderError, OSError) as error:
                self.trouble = f"The pages and grades.csv are behind the marks: {error}"

    def _state(self) -> tuple[object, ...]:
        graded = self._graded
        return graded.records, graded.scheme, graded.decisions, graded.rubrics.by_problem

    def _catch_up(self) -> None:
        graded = self._graded
        with graded.current():
            if same_objects(state := self._state(), self._written_from):
                return
            results, starter = graded.results(), graded.assignment.starter_files()
            graded.reports.write_grades(results)
        waiting = [result for result in results if result is not self._written.get(result.student)]
        while waiting and not self._stopping.wait(_TURN):
            with graded.current():
                if not same_objects(state, self._state()):
                    return  # grades.csv comes first again
                until = time.monotonic() + _TURN
                while waiting and time.monotonic() < until:
                    result = waiting.pop()
                    graded.publish([result.student])
                    self._written[result.student] = result
        if not waiting:
            index = graded.reports.index_page(results, starter)  # this is slow, so it is outside the lock
            with graded.current():
                graded.reports.write_index(index)
                self._written_from = state
