"""Marking on a Dask cluster. Workers share no disk with us: they get the key once, then students' files."""

import contextlib
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from grader.assignment.software import own_hash, versions
from grader.errors import GraderError, UsageError
from grader.grading.examiner import Examiner, Findings
from grader.grading.finder import ExplainOne, GradeOne
from grader.records import ProblemResult
from grader.sandbox.host import Sandbox
from grader.sandbox.probe import prove
from grader.submissions.submission import Files

try:
    import distributed
except ImportError:
    raise UsageError('--scheduler needs Dask. In the grader\'s folder: pip install ".[cluster]"') from None

ATTEMPTS = 5
_WAIT_FOR_WORKERS = 120  # seconds


class _Unfit(Exception):
    """Its arguments are the worker's address and the reason."""


class _Grading(distributed.WorkerPlugin):
    """Dask sets this up on every worker, including one that joins or restarts during the run."""

    def __init__(self, examiner: Examiner, unconfined: bool) -> None:
        self.name = f"grader-{uuid.uuid4().hex}"
        self.examiner, self.unconfined, self.software = examiner, unconfined, _software()

    def setup(self, worker: Any) -> None:
        self.sandbox = Sandbox([Path(worker.local_directory)], trusted=False)
        self.unfit = ", ".join(
            f"{name} is {_software().get(name)}, not {ours}"
            for name, ours in self.software.items()
            if _software().get(name) != ours
        )
        try:
            self.isolation = prove(self.sandbox, [], self.unconfined)
        except GraderError as error:
            self.unfit = str(error)

    def teardown(self, worker: Any) -> None:
        self.sandbox.close()


def _software() -> dict[str, str]:
    return {**versions(), "python": versions()["python"].rpartition(".")[0], "the grader's code": own_hash()}


def _why_unfit(name: str, dask_worker: Any) -> str:
    return dask_worker.plugins[name].unfit


def _fit_worker(name: str) -> Any:
    worker = distributed.get_worker()
    grading: Any = worker.plugins[name]
    if grading.unfit:
        raise _Unfit(worker.address, grading.unfit)
    return grading


def _mark(name: str, student: str, files: Files, wanted: list[str]) -> Findings:
    grading = _fit_worker(name)
    return grading.examiner.grade(student, files, wanted, grading.sandbox, grading.isolation)


def _explain(name: str, student: str, files: Files, problems: list[ProblemResult]) -> list[ProblemResult]:
    grading = _fit_worker(name)
    return grading.examiner.explain(student, files, problems, grading.sandbox)


@contextlib.contextmanager
def on_cluster(
    address: str, examiner: Examiner, unconfined: bool
) -> Iterator[tuple[GradeOne, ExplainOne, int]]:
    """The functions that mark and explain there, and how many threads keep the cluster busy."""
    grading, unfit = _Grading(examiner, unconfined), set[str]()

    def send(task: Callable[..., Any], student: str, files: Files, wanted: list[Any]) -> Any:
        for _ in range(ATTEMPTS):  # Dask itself moves the tasks of a lost worker, but only a few times
            fit = list(client.nthreads().keys() - unfit) if unfit else None
            try:
                key = f"mark-{uuid.uuid4().hex}"
                return client.submit(
                    task, grading.name, student, files, wanted, key=key, workers=fit or None
                ).result()
            except _Unfit as refusal:
                unfit.add(refusal.args[0])
                failure: Exception = refusal
            except Exception as error:
                failure = error
        raise GraderError(f"The cluster could not mark {student}: {failure}. Finished work is kept.")

    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise GraderError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        client.wait_for_workers(1, _WAIT_FOR_WORKERS)
        client.register_plugin(grading)
        try:
            for worker, reason in client.run(_why_unfit, grading.name, on_error="ignore").items():
                if reason:
                    raise GraderError(f"The worker {worker} cannot grade: {reason}")
            yield partial(send, _mark), partial(send, _explain), 2 * sum(client.nthreads().values())
        finally:
            with contextlib.suppress(Exception):  # the scheduler may be gone
                client.unregister_worker_plugin(grading.name)
