"""From `grader quiz` to marks, through the command line."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import grader, grades, result, write
from quizzes import IDS, PROBLEMS, SEED, example, findings, indented, load, typed

from grader.text import file_name

MANUAL = (Path(__file__).parent.parent / "docs" / "quizzes.md").read_text(encoding="utf-8")
*SPECS, FIXED_ANSWERS = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)


def variant_answers(student):
    return "".join(f"{name}:{indented(example(name).solve(student).typed)}\n" for name in IDS[5:7])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for problem in IDS:
        shutil.copytree(PROBLEMS / problem, folder / "problems" / problem)
    roster = "id,name\nada,Ada <b>Quill</b>\n007,Bo\ncy,Cy\ndee,Dee\n../eve,Eve\n"
    write(folder, {"config.yaml": f"title: Quiz 3\nseed: {SEED}", "roster.csv": roster})
    grader("quiz", cwd=folder)

    def blank(student):
        return (folder / "quiz" / "students" / student / "answers.yaml").read_text(encoding="utf-8")

    files = {
        "ada": blank("ada") + FIXED_ANSWERS + variant_answers("ada") + "axis_scales: It stretches x.",
        "007": blank("007") + variant_answers("ada"),
        "cy": blank("cy"),
        "dee": blank("cy") + variant_answers("cy"),
    }
    write(folder, {f"submissions/{student}/answers.yaml": text for student, text in files.items()})
    grader("submissions", cwd=folder)
    return folder


def problems_of(course, student):
    return {problem["id"]: problem for problem in result(course, student, staff=True)["problems"]}


def test_right_answers_earn_full_marks_and_the_essay_waits(course):
    row = grades(course)["ada"]
    assert [row[problem] for problem in IDS] == ["4", "1", "2", "2", "1", "4", "2", ""]
    assert problems_of(course, "ada")["axis_scales"]["work"] == "It stretches x."


def test_an_untouched_blank_is_missing(course):
    assert [problem["status"] for problem in problems_of(course, "cy").values()] == ["missing"] * 7 + [
        "ungraded"
    ]


def test_a_classmates_answers_earn_nothing_and_are_flagged(course):
    assert (grades(course)["007"]["my_kmeans"], grades(course)["007"]["my_apply"]) == ("0", "0")
    page = (course / "results/index.html").read_text(encoding="utf-8")
    for problem in ("my_kmeans", "my_apply"):
        assert f"{problem}: the answer is right for the quiz of ada" in page


def test_answers_on_another_ids_sheet_get_no_mark(course):
    assert grades(course)["dee"]["my_kmeans"] == ""
    assert "student: cy" in problems_of(course, "dee")["my_kmeans"]["flags"][0]["message"]


def test_students_get_the_questions_and_staff_the_solutions(course):
    given = "".join(path.read_text(encoding="utf-8") for path in (course / "quiz/students/ada").iterdir())
    given += (course / "quiz/staff/all-sheets.html").read_text(encoding="utf-8")
    given += (course / "results/students/007.json").read_text(encoding="utf-8")
    worked = (course / "quiz/staff/solutions/ada.html").read_text(encoding="utf-8")
    for secret in ("(0.5, 10)", "11, 2, 12", "A unit of x is drawn longer"):
        assert secret in worked and secret not in given
    assert SEED not in given
    assert example("my_kmeans").question("ada").text.partition("\n")[0] in given
    assert worked.count("<svg") == 6


def test_names_and_ids_stay_text(course):
    assert "Ada &lt;b&gt;Quill" in (course / "quiz/students/ada/sheet.html").read_text(encoding="utf-8")
    assert (course / "quiz/students" / file_name("../eve") / "sheet.html").exists()


def test_sheets_need_a_roster(tmp_path):
    write(tmp_path, {"config.yaml": "title: Quiz", "problems/q/problem.yaml": "kind: manual"})
    assert "no roster" in grader("quiz", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("text", SPECS)
def test_the_manuals_specs_verify(text):
    assert [finding.message for finding in findings(text) if finding.ok is False] == []


def test_the_manuals_table_of_part_credit():
    key = load(next(text for text in SPECS if "answer: [b, d]" in text))[1]
    rows = re.findall(r"^\| `([a-d, ]+)` \| ([\d.]+) \|$", MANUAL, re.MULTILINE)
    assert len(rows) == 5
    assert [typed(key, ticked).earned for ticked, _ in rows] == [float(share) for _, share in rows]
