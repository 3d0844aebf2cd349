"""Cells that a class shares are run once. That changes no mark, and shows nobody a classmate's work."""

import pytest
from helpers import grader, grades
from machines import linux_only
from sharing import IDS, sharing_course

pytestmark = linux_only


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    course = sharing_course(tmp_path_factory.mktemp("sharing"))
    grader("submissions", "--jobs", "1", cwd=course)
    return grades(course)


def test_each_mark_is_that_of_the_students_own_code_and_files(marks):
    lost = {student: [id for id in IDS if row[id] != "1"] for student, row in marks.items()}
    assert {student: ids for student, ids in lost.items() if ids} == {
        "e_edits_the_opening": ["cost"],
        "f_brings_other_data": ["cost"],
    }


def test_only_those_with_the_same_code_and_files_share(marks):
    shared = {student for student, row in marks.items() if row["was_shared"] == "1"}
    assert shared >= {"a3_right", "b_spoils", "d_looks", "g_right"}
    assert shared.isdisjoint({"c_writes", "e_edits_the_opening", "f_brings_other_data"})
