"""Writing marks.csv beside other markers, a spreadsheet and a process that may be killed."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from grader.config import Late
from grader.errors import UsageError
from grader.gradebook.deadlines import Deadline
from grader.gradebook.findings import HandIn
from grader.gradebook.marks import Mark
from grader.gradebook.marks_file import Conflict, MarksFile
from grader.lms.roster import Roster, Student

GIVEN = Mark(1.5, "Très bien", "Kim", ("skew", "2"), "v0123456789-abcdef01")


def marks_file(folder, roster=None):
    return MarksFile(folder, {"code": 8, "essay": 2}, Deadline(None, None, Late()), roster)


def mark(folder, student, problem="essay"):
    return marks_file(folder).read().about(HandIn(student)).marks.get(problem)


@pytest.mark.parametrize("comment", ["", "=1+1", "'=1", "-1 for units", "42", 'a,"b";\nc\td', "正确"])
def test_a_mark_reads_back_as_it_was_given_and_is_never_a_formula(tmp_path, comment):
    (tmp_path / "marks.csv").write_bytes("student;notes\nzoë;café\n".encode("cp1252"))
    given = Mark(1.5, comment, "@kim", GIVEN.rubric_items, GIVEN.marked_on)
    marks_file(tmp_path).write({("al", "essay"): given, ("al", ""): Mark(9)})
    assert (mark(tmp_path, "al"), mark(tmp_path, "al", "")) == (given, Mark(9))
    saved = (tmp_path / "marks.csv").read_bytes()
    assert not any(start in saved for start in (b";=", b";-", b";@"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_staffs_own_rows_and_columns_stay(tmp_path, encoding):
    theirs = 'Bo ; code ; "1,5"; "see José;\r\nFriday"\r\n;;;\r\n'
    text = f"Marks;;;\r\nID;Problem;Grade;Notes\r\n{theirs}Al Ng;Essay;0;ask Jo"
    (tmp_path / "Marks.csv").write_bytes(text.encode(encoding))
    file = marks_file(tmp_path, Roster([Student("al", "Al Ng"), Student("bo")]))
    (change,) = file.write({("al", "essay"): GIVEN})
    saved = (tmp_path / "Marks.csv").read_bytes().decode(encoding)
    assert saved.startswith("Marks;;;\r\nID;Problem;Grade;Notes;") and theirs in saved
    assert "\r\nAl Ng;essay;1.5;ask Jo;Très bien;Kim;#skew #2;" in saved and change.before == Mark(0)
    file.write({("al", "essay"): Mark()})
    assert (tmp_path / "Marks.csv").read_bytes().decode(encoding).endswith("Al Ng;essay;;ask Jo;;;;;\r\n")


def test_two_markers_lose_nothing_and_cannot_overwrite_each_other_unawares(tmp_path):
    def marker(name):
        file = marks_file(tmp_path)
        for number in range(10):
            file.write({(f"{name}{number}", "essay"): Mark(1, marker=name)})

    with ThreadPoolExecutor() as pool:
        list(pool.map(marker, ["kim", "lee"]))
    decisions = marks_file(tmp_path).read()
    assert all(
        decisions.own_mark(f"{who}{n}", "essay").marker == who for who in ("kim", "lee") for n in range(10)
    )
    with pytest.raises(Conflict, match="kim has changed"):
        marks_file(tmp_path).write({("kim0", "essay"): Mark(2)}, expected={("kim0", "essay"): Mark()})


def test_a_spreadsheet_that_saves_an_older_copy_loses_no_mark(tmp_path):
    file, path = marks_file(tmp_path), tmp_path / "marks.csv"
    file.write({("al", "essay"): GIVEN, ("bo", "essay"): GIVEN})
    older = path.read_text("utf-8")
    file.write({("al", "essay"): Mark(2), ("cy", "essay"): GIVEN, ("di", "essay"): GIVEN})
    kept = [line for line in older.splitlines() if not line.startswith("bo,")]
    path.write_text("\n".join([*kept, "di,essay,0"]), "utf-8")
    file.read()
    assert [mark(tmp_path, id) for id in ("al", "bo", "cy", "di")] == [Mark(2), None, GIVEN, Mark(0)]
    assert "differ on essay of di" in file.messages[0] and "2 marks went back in" in file.messages[1]
    path.write_text(path.read_text("utf-8").replace("cy,essay,1.5", "cy,essay,1"), "utf-8")
    assert mark(tmp_path, "cy") == Mark(1, "Très bien", "Kim")  # the items no longer explain the score


def test_a_writer_that_dies_or_is_refused_leaves_the_file_valid(tmp_path, monkeypatch):
    file = marks_file(tmp_path)
    file.write({("al", "essay"): GIVEN})
    with pytest.raises(UsageError, match="from 0 to 2"):
        file.write({("al", "essay"): Mark(0), ("bo", "essay"): Mark(3)})
    assert file.read().own_mark("al", "essay") == GIVEN
    with file.history.path.open("ab") as log:
        log.write(b'{"number": 2, "chan')
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", lambda *_: exit())
        file.write({("bo", "essay"): GIVEN})
    assert [mark(tmp_path, id) for id in ("al", "bo")] == [GIVEN, GIVEN]
