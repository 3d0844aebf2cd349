"""The result files of hosted autograders. Both are handed results that are already the student's view.

`checkable` holds the problems that a kit can mark, at least in part.
"""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from grader.records import ProblemResult, Result, failures, passes
from grader.reports import wording
from grader.reports.terminal import case_title, check_summary, failure_text


def gradescope(official: Result, visible: Result, checkable: set[str]) -> dict[str, Any]:
    """Students see at once what `grader check` would show. Any mark that says more waits for publication."""
    tests = []
    for problem, check in zip(official.problems, visible.problems, strict=True):
        test: dict[str, Any] = {"name": f"{problem.title} ({problem.id})", "output": _output(problem)}
        if problem.id not in checkable or any(case.hidden for case in check.cases):
            status = (
                {"status": "failed"} if failures(check) else {"status": "passed"} if passes(check) else {}
            )
            tests.append(
                {
                    "name": f"{test['name']}: check",
                    **status,
                    "output": _output(check),
                    "visibility": "visible",
                }
            )
            test["visibility"] = "after_published"
        if problem.score is not None:
            test |= {"score": problem.score, "max_score": problem.points}
        tests.append(test)
    notes = [*official.notes, check_summary(visible)]
    if waiting := [
        problem.id for problem in official.problems if problem.score is None and not problem.manual
    ]:
        notes.insert(
            0, f"Not marked: {', '.join(waiting)}. This is not a zero: hand in again, or tell the staff."
        )
    return {
        "score": round(sum(problem.score or 0 for problem in official.problems), 4),
        "output": "\n".join(notes),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {"isolation": official.isolation, "versions": official.versions, "not_marked": waiting},
    }


def gradescope_refusal(reason: str) -> dict[str, Any]:
    """Gradescope shows a student nothing without a score, and they need to hear this in time to act on it."""
    output = f"Nothing was graded. {reason} Then hand in again."
    return {"score": 0, "output": output, "output_format": "text", "extra_data": {"not_marked": ["total"]}}


def classroom50(result: Result, checkable: set[str], environment: Mapping[str, str]) -> dict[str, Any]:
    """Scores must be whole numbers: shares are rounded down, and fractional points become hundredths."""
    scale = 1 if all(problem.points == int(problem.points) for problem in result.problems) else 100
    tests: list[dict[str, Any]] = []
    for problem in result.problems:
        passed, failed = passes(problem), len(failures(problem))
        if problem.id in checkable:
            most = round(problem.points * scale)
            score = math.floor(most * passed / (passed + failed or 1))
            tests.append({"test-name": problem.id, "passed": not failed, "score": score, "max-score": most})
    names = {"classroom": "CLASSROOM", "assignment": "ASSIGNMENT", "submission": "SUBMISSION_TAG"}
    names |= {"commit": "COMMIT_URL", "release": "RELEASE_URL", "review": "REVIEW_URL"}
    return {
        "schema": "classroom50/result/v1",
        **{key: environment.get(variable, "") for key, variable in names.items()},
        "datetime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "score": sum(test["score"] for test in tests),
        "max-score": sum(test["max-score"] for test in tests),
        "tests": tests,
    }


def _output(problem: ProblemResult) -> str:
    if failed := failures(problem):
        text = f"{case_title(failed[0])}\n{failure_text(problem)}"
    else:
        text = "Passed." if passes(problem) else "".join(case.summary for case in problem.cases[:1])
    return f"{wording.follows(problem, {})}\n{text}".lstrip("\n")
