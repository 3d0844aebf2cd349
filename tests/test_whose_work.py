"""The right mark reaches the right student: groups, names against numbers, attempts and odd hand-ins."""

import csv
import io
import zipfile
from datetime import datetime

import pytest
from helpers import grader, grades, write

from grader.errors import UsageError
from grader.lms.downloads import find_submissions
from grader.lms.roster import read_roster
from grader.submissions.submission import NothingToGrade, Refused

RIGHT = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x + 100\n"
COURSE = {
    "config.yaml": "title: HW4\ndue: 2027-03-13 23:59\ntimezone: UTC\nlate: {percent_per_day: 25}\n",
    "problems/double/solution.py": RIGHT,
    "problems/double/problem.yaml": "kind: code\npoints: 10\ncases:\n  - {name: two, call: double(2)}\n",
}
ON_TIME, LATE = "Friday, 12 March 2027, 9:30 PM", "Sunday, 14 March 2027, 9:30 PM"
SUBMITTED = "Submitted for grading"
EXTENDED = f"{SUBMITTED} - Extension granted until: Tuesday, 16 March 2027, 11:59 PM"


def worksheet(*rows):
    """Each row is a participant's number, name, status, group and time."""
    text = io.StringIO()
    headings = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed"
    text.write(f"{headings},Last modified (submission),Last modified (grade)\r\n")
    for number, name, status, group, time in rows:
        email = f"{name.split()[0].lower()}@example.edu"
        csv.writer(text).writerow(
            [f"Participant {number}", name, email, status, group, "", 10, "Yes", time, "-"]
        )
    return text.getvalue()


def canvas(*groups):
    people = ['"Ash, Ann",4821,ann,A', '"Bell, Bo",4822,bo,A', '"Cole, Cy",4823,cy,B', '"Dunn, Di",1,di,B']
    rows = "".join(f"{person},{group},\n" for person, group in zip(people, groups or [""] * 4, strict=True))
    return f"Student,ID,SIS Login ID,Section,Group,HW4 (55)\n    Points Possible,,,,,10\n{rows}"


PAIRS = "id,name,group\nann,Ann Ash,Team A\nbo,Bo Bell,team a\ncy,Cy Cole,-\ndi,Di Dunn,-\n"
MOODLE_SINGLES = worksheet((7, "Ann Ash", SUBMITTED, "", ON_TIME), (8, "Bo Bell", SUBMITTED, "", ON_TIME))


@pytest.fixture
def find(tmp_path):
    def submissions(roster, names):
        write(tmp_path, {f"in/{name}": content for name, content in names.items()})
        write(tmp_path, {"roster.csv": roster or ""})
        found = find_submissions(tmp_path / "in", read_roster(tmp_path / "roster.csv") if roster else None)
        return {submission.student: submission for submission in found}

    return submissions


def work(submissions):
    """Each student's files as one text, or None if they get no mark."""

    def text(submission):
        try:
            return b" ".join(submission.read().values()).decode()
        except Refused:
            return None

    return {student: text(submission) for student, submission in submissions.items()}


def kinds(submission):
    return [flag.kind for flag in submission.flags]


def exported(course, gradebook="roster.csv", column="Grade"):
    said = grader("export", gradebook, cwd=course).stdout
    with open(course / "results/export" / gradebook.replace(".", "-filled."), encoding="utf-8") as file:
        marks = [row[column] for row in csv.DictReader(file)]
    with zipfile.ZipFile(course / "results/export/feedback.zip") as archive:
        return marks, {name: archive.read(name) for name in archive.namelist()}, said


def test_moodle_groups_from_the_download_to_the_worksheet(tmp_path):
    roster = worksheet(
        (7, "Ann Ash", SUBMITTED, "Team_B", ON_TIME),
        (8, "Bo Bell", EXTENDED, "Team A", LATE),
        (9, "Cy Cole", SUBMITTED, "Team A", LATE),
        (10, "Di Dunn", SUBMITTED, "Team_B", ON_TIME),
        (11, "Ed Eng", "Draft (not submitted)", "Default group", ON_TIME),
        (12, "Flo Fox", SUBMITTED, "Team C", ON_TIME),
        (13, "Gus Gil", "No submission", "Team D", "-"),
    )
    download = {
        "in/Team A_7_assignsubmission_file/hw.py": RIGHT,
        "in/Team B_8_assignsubmission_file/hw.py": WRONG,
        "in/Team C_9_assignsubmission_file/hw.pdf": "%PDF",
        "in/Default group_assignsubmission_file/hw.py": RIGHT,
    }
    write(tmp_path, {**COURSE, **download, "roster.csv": roster})
    grader("in", cwd=tmp_path)
    marks, pages, said = exported(tmp_path)

    assert marks == ["0", "10", "7.5", "0", "10", "", ""]
    assert sorted(pages) == [
        "Team B_8_assignsubmission_file_/feedback-ann@example.edu.html",
        "Team B_8_assignsubmission_file_/feedback-di@example.edu.html",
        "Team C_9_assignsubmission_file_/feedback-flo@example.edu.html",
        "bo@example.edu.html",  # only Bo has an extension, which Cy is not to see
        "cy@example.edu.html",
        "ed@example.edu.html",
    ]
    assert all(
        name.removesuffix(".html").split("feedback-")[-1].encode() in page for name, page in pages.items()
    )
    assert "draft (1)" in said and "differ within a group, to send by hand (2)" in said


def test_groups_graded_without_a_roster_are_exported_by_the_worksheets_groups(tmp_path):
    book = worksheet(
        *(
            (n, name, SUBMITTED, team, ON_TIME)
            for n, name, team in [(7, "Ann Ash", "B"), (8, "Bo Bell", "A"), (9, "Cy Cole", "A")]
        )
    )
    download = {"in/A_7_assignsubmission_file/hw.py": RIGHT, "in/B_8_assignsubmission_file/hw.py": WRONG}
    write(tmp_path, {**COURSE, **download, "book.csv": book})
    grader("in", cwd=tmp_path)
    marks, pages, _ = exported(tmp_path, "book.csv")
    assert marks == ["0", "10", "10"]
    assert sorted(pages) == [f"{team}_assignsubmission_file_/feedback.html" for team in ("A_7", "B_8")]


def test_canvas_groups_and_text_entries_from_the_download_to_the_gradebook(tmp_path):
    download = {"in/team_1_4821_99310_hw.py": RIGHT, "in/colecy_4823_text.html": "<p>x</p>"}
    write(tmp_path, {**COURSE, **download, "roster.csv": canvas("Team_1", "Team_1", "", "")})
    grader("in", cwd=tmp_path)
    marks, pages, _ = exported(tmp_path, column="HW4 (55)")
    assert marks == ["10", "10", "10", "", ""]  # the first is the maximum
    assert grades(tmp_path)["cy"]["total"] == ""
    # Canvas would take the 1 of team_1 for Di's number.
    assert sorted(pages) == ["cy.html", *(f"team-1_4821_99310_feedback-{id}.html" for id in ("ann", "bo"))]


def test_anonymous_canvas_work_says_why_it_is_not_exported(tmp_path):
    write(tmp_path, {**COURSE, "in/anon_aB3x9_99310_hw.py": RIGHT, "book.csv": canvas()})
    grader("in", cwd=tmp_path)
    assert "Turn anonymous grading off" in grader("export", "book.csv", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    "names",
    [
        {"Team A.py": "x"},
        {"team_a/hw.py": "x"},
        {"bo.py": "x"},
        {"ann.py": "x", "bo.py": "x"},
        {"ann.pdf": "Bo hands in for us", "bo.py": "x"},
        {"ann.py": "mine", "bo.py": "mine too", "TeamA.py": "x"},
        {"teama_4821_99310_hw.py": "x"},
        {"Team A_3_assignsubmission_file/hw.py": "x"},
        {"HW4_Team A_attempt_2027-03-12-09-00-00_hw.py": "x"},
        {"5-9 - Team A - Mar 9, 2027 926 PM/hw.py": "x"},
        {"5-9 - Bo Bell - Mar 9, 2027 926 PM/hw.py": "x"},
        {"ashann_4821_1_hw.py": "mine", "bellbo_4822_2_hw.py": "mine too", "Team A.py": "x"},
    ],
    ids=lambda names: " + ".join(names),
)
def test_every_member_of_a_rosters_group_has_its_work(find, names):
    submissions = find(PAIRS, names)
    assert work(submissions) == {"ann": "x", "bo": "x"}
    assert [(each.name, each.group) for each in submissions.values()] == [
        ("Ann Ash", "Team A"),
        ("Bo Bell", "Team A"),
    ]


def test_students_in_no_group_are_not_a_group(find):
    assert work(find(PAIRS, {"cy.py": "x"})) == {"cy": "x"}


def test_members_who_hand_in_different_work_keep_their_own_and_the_rest_wait(find):
    submissions = find(PAIRS + "ed,Ed Eng,Team A\n", {"ann.py": "a", "bo.py": "b"})
    assert work(submissions) == {"ann": "a", "bo": "b", "ed": None}
    assert all(kinds(each) == ["ambiguous"] for each in submissions.values())


def test_a_group_is_as_late_as_its_first_copy_and_shares_no_ids(find):
    names = {
        f"5{day}-9 - {who} - Mar {day}, 2027 926 PM/hw.py": "x"
        for who, day in [("Ann Ash", 15), ("Bo Bell", 12)]
    }
    ann, bo = find(PAIRS, names).values()
    assert ann.submitted_at == bo.submitted_at == datetime(2027, 3, 12, 21, 26)
    assert not {*ann.aliases} & {*bo.aliases} and "Ann Ash" in ann.feedback_path


def test_a_file_named_after_one_member_replaces_only_their_work(find):
    names = {"Team A_3_assignsubmission_file/hw.py": "team", "bo.py": "own"}
    assert work(find(PAIRS, names)) == {"ann": "team", "bo": "own"}


@pytest.mark.parametrize(
    ("roster", "names"),
    [
        (MOODLE_SINGLES, ["Team A_7_assignsubmission_file/hw.py"]),
        (MOODLE_SINGLES, ["Bo Bell_7_assignsubmission_file/hw.py"]),
        (MOODLE_SINGLES, ["Ann Bell_7_assignsubmission_file/hw.py"]),
        ("7\n8\n", ["Team A_7_assignsubmission_file/hw.py"]),
        (PAIRS, ["Team A_3_assignsubmission_file/hw.py", "Team A_4_assignsubmission_file/hw.py"]),
        (canvas(), ["bellbo_4821_99310_hw.py"]),
        (canvas("red", "red", "blue", "blue"), ["blue_4821_99310_hw.py"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_name_and_a_number_that_disagree_match_nobody(find, roster, names):
    submissions = find(roster, dict.fromkeys(names, "x"))
    assert [kinds(each) for each in submissions.values()] == [["not on roster"]] * len(names)


@pytest.mark.parametrize("name", ["Ash Ann", "Ann Marie Ash", "aash Ann Ash", "Participant"])
def test_moodle_may_spell_a_name_in_another_way(find, name):
    assert list(find(MOODLE_SINGLES, {f"{name}_7_assignsubmission_file/hw.py": "x"})) == ["ann@example.edu"]


def test_a_number_in_a_canvas_name_is_not_taken_for_the_user(find):
    names = {
        "team_1_4821_99310_hw.py": "a",
        "colecy_4823_99311_20270042_hw.py": "c",
        "team_2_4822_link.html": "",
    }
    assert work(find(None, names)) == {"4821": "a", "4822": None, "4823": "c"}
    submissions = find(canvas(), names)  # in which Di's number is 1
    assert work(submissions) == {"ann": "a", "bo": None, "cy": "c"}
    assert "`group` column" in submissions["ann"].flags[0].message


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("older", ["old", "new"])
@pytest.mark.parametrize(
    "places",
    [
        ("5-9 - Cy Cole - 9 maart 2027 2330/hw.py", "5-9 - Cy Cole - 14 maart 2027 1000/hw.py"),
        ("5-9 - Cy Cole - 30 april 2027 2330/hw.py", "5-9 - Cy Cole - 1 mei 2027 1000/hw.py"),
        ("5-9 - Cy Cole - 9 mars 2027 23 h 30 - a.py", "5-9 - Cy Cole - 14 mars 2027 10 h 00 - b.py"),
        ("HW4.zip", "HW4 (1).zip"),
    ],
    ids=lambda places: places[1],
)
def test_attempts_in_no_known_order_are_graded_only_if_they_are_the_same(find, places, older):
    inside = "Cy Cole_5_assignsubmission_file/hw.py"
    versions = zip(places, [older, "new"], strict=True)
    submissions = find(
        PAIRS, {p: zipped(inside, text) if p.endswith(".zip") else text for p, text in versions}
    )
    assert work(submissions) == {"cy": "new" if older == "new" else None}
    assert "named cy" in submissions["cy"].flags[0].message
    assert work(find(PAIRS, {"cy.py": "chosen"})) == {"cy": "chosen"}


@pytest.mark.parametrize(("later", "graded"), [("notes.pdf", "old"), ("hw.qmd", None), ("hw.rar", None)])
def test_older_code_never_stands_in_for_later_work_that_we_cannot_read(find, later, graded):
    first, second = (f"5-9 - Cy Cole - Mar {day}, 2027 926 PM" for day in (9, 10))
    text = work(find(PAIRS, {f"{first}/hw.py": "old", f"{second}/{later}": ""}))["cy"]
    assert (text and text.strip()) == graded


@pytest.mark.parametrize(
    "name", ["cy.ipynb.txt", "cy.py.txt", "cy.ipynb.json", "cy.py.py", "cy (2).ipynb", "cy.yaml.txt"]
)
def test_what_a_browser_adds_to_a_name_does_not_make_its_student_absent(find, name):
    assert work(find(PAIRS, {name: "x"})) == {"cy": "x"}


@pytest.mark.parametrize(
    "names",
    [
        ["cy.pdf"],
        ["cy/hw.html", "cy/data.csv", "cy/environment.yml"],
        ["colecy_4823_link.html"],
        ["colecy_4823_99310_hw.docx"],
        ["Cy Cole_5_assignsubmission_onlinetext/onlinetext.html"],
        ["HW4_cy_attempt_2027-03-12-09-00-00.txt"],
    ],
    ids=lambda names: names[0],
)
def test_nothing_gradable_is_no_mark(find, names):
    with pytest.raises(NothingToGrade):
        find(PAIRS, dict.fromkeys(names, "x"))["cy"].read()


@pytest.mark.parametrize(("name", "kind"), [("hw.qmd", "Quarto"), ("hw.Rmd", "R Markdown")])
def test_a_notebook_of_another_kind_is_refused_with_the_reason(find, name, kind):
    with pytest.raises(Refused, match=f"{name} is an? {kind}"):
        find(PAIRS, {f"cy/{name}": "x", "cy/answers.yaml": "q: 1"})["cy"].read()
    assert "hw.ipynb" in find(PAIRS, {"cy/hw.ipynb": "x"})["cy"].read()


@pytest.mark.parametrize(
    ("status", "extension", "flags"),
    [
        (EXTENDED, datetime(2027, 3, 16, 23, 59), []),
        (f"{SUBMITTED} - 1 day 2 hours late - Graded", None, []),
        (EXTENDED.replace(SUBMITTED, "Draft (not submitted)"), datetime(2027, 3, 16, 23, 59), ["draft"]),
        (
            "Entwurf (nicht abgegeben) - Verlängerung bis: Dienstag, 16. März 2027, 23:59",
            None,
            ["no time", "draft"],
        ),
    ],
)
def test_a_moodle_status_gives_the_extension_and_the_draft(find, status, extension, flags):
    roster = worksheet((7, "Ann Ash", status, "", LATE))
    (ann,) = find(roster, {"Ann Ash_7_assignsubmission_file/hw.py": "x"}).values()
    assert (ann.extension, kinds(ann)) == (extension, flags)
    assert (ann.submitted_at is None) == ("no time" in flags)  # with no time there is no penalty


def test_sections_come_from_the_roster(find):
    assert find(canvas(), {"cy.py": "x"})["cy"].section == "B"
    assert find("id,section\ncy,Lab 1\ncy,Lecture\ncy,Lab 1\n", {})["cy"].section == "Lab 1, Lecture"


def test_a_student_in_two_groups_is_an_error(find):
    with pytest.raises(UsageError, match="line 6: `ann` is in both Team A and Team B"):
        find(PAIRS + "ann,Ann Ash,Team B\n", {"ann.py": "x"})
