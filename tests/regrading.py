"""Grading a course many times in this process, on one sandbox, which is far quicker than the command."""

import shutil

from grader.assignment.loading import load_assignment
from grader.grading.class_results import ClassResults
from grader.grading.class_run import ClassRun, Options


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
