"""Grading a course many times in this process, on one sandbox, which is far quicker than the command."""

import shutil

from grader.assignment.loading import load_assignment
from grader.grading.class_results import ClassResults
from grader.grading.class_run import ClassRun, Options
from grader.sandbox.host import Sandbox


def grade(course, sandbox, path="submissions", out="results", only=None):
    assignment = load_assignment(course / "config.yaml")
    return ClassRun(assignment, course / path, course / out, sandbox, Options(only), print).run()


def opened(course):
    return ClassResults(load_assignment(course / "config.yaml"), course / "results")


def marks(outcome):
    return {r.student: ([p.score for p in r.problems], r.total, r.penalty, r.status) for r in outcome.results}


def cold_marks(course, sandbox, copy, path="submissions"):
    """From a copy of the course that has no results and no cache."""
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(course, copy, ignore=shutil.ignore_patterns("results", ".grader-cache"))
    return marks(grade(copy, sandbox, path))


def graded_by_problem(course, ids):
    """By student, their result on the one problem that they answer. Those who answer ID are in answers/ID."""
    with Sandbox([course], trusted=False) as sandbox:
        runs = {id: grade(course, sandbox, f"answers/{id}", f"marks/{id}", only=id) for id in ids}
    return {
        result.student: next(each for each in result.problems if each.id == id)
        for id, run in runs.items()
        for result in run.results
    }
