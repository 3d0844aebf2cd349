"""Scripts and notebooks as students really hand them in."""

import io
import json
import random
import zipfile

import pytest
from courses import RIGHT, small_course
from helpers import grader, grades, notebook, problem, result, samples
from machines import isolating

from grader.execution.slicing import needed
from grader.submissions.work import Work

pytestmark = isolating


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


FULL_MARKS = samples("handed_in/full_marks") | {  # and those whose bytes or names a checkout could change
    "windows.py": b"\xef\xbb\xbf" + f"# \N{ROCKET}\n{RIGHT}".replace("\n", "\r\n").encode(),
    "zoë.py": RIGHT,
    "latin.py": f"# José\n{RIGHT}".encode("cp1252"),
    "wrapped.zip": zipped(
        {
            "hw/hw4.py": RIGHT,
            "__MACOSX/hw/._hw4.py": "\0",
            "hw/.ipynb_checkpoints/hw4-checkpoint.py": "double = 0",
        }
    ),
}
EXPLAINED = {
    "camel.py": "`Double` is, at camel.py, line 1",
    "typo.py": "`doubel`",
    "markdown.ipynb": "Markdown cell (markdown.ipynb, cell 1)",
    "python2.py": "this is Python 2",
    "syntax.ipynb": "cell 2, line 2",
    "nested.py": "indented inside",
    "cause.ipynb": "cause.ipynb, cell 1, line 1",
    "broken_helper.py": "broken_helper.py, line 1 has a syntax error",
    "lost_helper.py": "No module named 'utils'",
}
NOTHING = {
    "empty.py": (b"", "0", "holds no code"),
    "starter.py": ("def double(x):\n    pass\ndef total(x):\n    ...", "0", "placeholder"),
    "truncated.ipynb": (notebook(RIGHT)[:60], "", "cut short"),
    "page.ipynb": ("<!DOCTYPE html><html></html>", "", "web page"),
    "binary.py": (bytes(range(256)), "", "UTF-8"),
    "deep.py": ("x = " + "(" * 5000 + ")" * 5000 + "\ny = " + "1+" * 9000 + "1", "0", "not defined"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = (
        FULL_MARKS | samples("handed_in/zero_for_double") | {name: each[0] for name, each in NOTHING.items()}
    )
    folder = small_course(tmp_path_factory.mktemp("real"), files)
    ascii_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    grader("submissions", cwd=folder, env=ascii_locale)
    return folder


@pytest.mark.parametrize("student", sorted({name.split("/")[0].split(".")[0] for name in FULL_MARKS}))
def test_right_functions_earn_full_marks(course, student):
    assert grades(course)[student]["total"] == "5"


@pytest.mark.parametrize("student", ["trains", "loops", "guarded", "helper"])
def test_unneeded_work_is_not_waited_for(course, student):
    assert "was stopped" not in " ".join(result(course, student)["notes"])


@pytest.mark.parametrize(
    ("student", "note"),
    [
        ("laptop", "laptop.py, line 2"),
        ("asks", "asks.py, line 1"),
        ("shows", "shows.py, line 3"),
        ("needed_fails", "line 2 (`factor = int(input())`) raised EOFError"),
        ("entangled", "line 6 (`while factors:`) was stopped"),
        ("bad_cell", "cell 2, line 1 has a syntax error"),
        ("bad_function", "line 4 has a syntax error"),
    ],
)
def test_a_note_names_the_line(course, student, note):
    assert note in " ".join(result(course, student)["notes"])


@pytest.mark.parametrize("name", EXPLAINED)
def test_feedback_says_what_was_found(course, name):
    student = name.split(".")[0]
    assert EXPLAINED[name] in problem(course, student, "double")["cause"]["message"]
    assert (grades(course)[student]["double"], grades(course)[student]["total"]) == ("0", "3")


@pytest.mark.parametrize("name", NOTHING)
def test_a_file_with_nothing_to_grade_has_a_row_and_a_reason(course, name):
    student, (_, total, reason) = name.split(".")[0], NOTHING[name]
    assert grades(course)[student]["total"] == total
    assert reason in json.dumps(result(course, student))


def test_two_different_answers_are_flagged_with_the_choice(course):
    (flag,) = result(course, "copy", staff=True)["flags"]
    assert flag == {
        "kind": "ambiguous",
        "message": "double: graded hw4 (2).ipynb; a different answer is in hw4.ipynb",
    }
    assert result(course, "copy")["files"] == ["hw4 (2).ipynb"]
    assert (
        not result(course, "starter_too", staff=True)["flags"] + result(course, "split", staff=True)["flags"]
    )


def test_check_is_unaffected_by_files_named_like_libraries(course):
    assert (
        "passes"
        in grader("check", "--config", course / "config.yaml", cwd=course / "submissions/named").stdout
    )


def fuzz(seeds):
    """Reading and planning, which happen in the grader's own process, survive any damage to a file."""
    files = [(name, text if isinstance(text, bytes) else text.encode()) for name, text in FULL_MARKS.items()]
    noise = [
        *(bytes([byte]) for byte in b"()[]{}'\"\\%!?@:,\n\t\0\xff "),
        b'"""',
        b"\\n",
        b"%%time\\n",
        b"null",
        b"\\ud800",
    ]
    statements = 0
    for seed in seeds:
        dice = random.Random(seed)
        name, data = dice.choice(files)
        for _ in range(dice.randint(1, 4)):
            at = dice.randrange(len(data) + 1)
            data = (
                data[:at]
                + dice.choice(noise) * dice.choice([1, 1, 1, 300])
                + data[at + dice.choice([0, 1, 7]) :]
            )
        work = Work("s", {name: data}, [])
        assert work.why_missing("double")
        for source in work.sources:
            statements += sum(bool(each.text) for each in needed(source.statements, ["double", "total"]))
    return statements


def test_damaged_files_are_read_as_far_as_they_go():
    assert fuzz(range(500)) > 200
