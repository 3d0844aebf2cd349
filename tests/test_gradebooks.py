"""Rosters, and the whole way from an LMS's download to its filled-in gradebook."""

import csv
import io
import random
import zipfile

import pytest
from helpers import grader, grades, result, write

from grader.errors import UsageError
from grader.lms.export import choose_column, fill, scale_factor
from grader.lms.gradebooks import read_gradebook
from grader.lms.roster import read_roster
from grader.records import Result

RIGHT = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x + 100\n"
COURSE = {
    "config.yaml": """\
        title: Homework 4
        roster: gradebook.csv
        due: 2027-03-13 23:59
        timezone: America/New_York
        late: {percent_per_day: 25}
        """,
    "problems/double/solution.py": RIGHT,
    "problems/double/problem.yaml": "kind: code\npoints: 10\ncases:\n  - {name: two, call: double(2)}\n",
}

# In each class José is right but a day late, one Sam Lee is wrong, and the last student is absent.
# @1 and @2 stand for the cells that take the first two marks.
CANVAS = (
    "\ufeffStudent;ID;SIS User ID;SIS Login ID;Section;Homework 3 (70);Homework 4 (71);Final Score\r\n"
    ";;;;;;Manual Posting;\r\n"
    "    Points Possible;;;;;10,00;10,00;(read only)\r\n"
    '"Núñez, José";11;0042;jnunez;A;9,50;@1;95\r\n'
    "Lee, Sam;12;0043;slee1;A;EX;@2;\r\n"
    "Lee, Sam;13;0044;slee2;A; 7 ;;70\r\n"
    "Student, Test;14;;f00d;A;;;\r\n"
)
MOODLE = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
    '"Participant 11","José Núñez",jnunez@example.edu,Submitted,@1,10.00,Yes,'
    '"Sunday, 14 March 2027, 9:26 AM",-,"Two\nlines, ""quoted"""\n'
    '"Participant 12","Sam Lee",slee1@example.edu,Submitted,@2,10.00,Yes,'
    '"Friday, 12 March 2027, 9:26 PM",-,\n'
    '"Participant 13","Sam Lee",slee2@example.edu,"No submission",,10.00,Yes,-,-,\n'
)
BLACKBOARD = (
    '\ufeff"Last Name"\t"First Name"\t"Username"\t"Student ID"\t'
    '"Homework 4 [Total Pts: 10 Score] |534283"\r\n'
    '"Núñez"\t"José"\t"jnunez"\t"0042"\t"@1"\r\n'
    '"Lee"\t"Sam"\t"slee1"\t"0043"\t"@2"\r\n'
    '"Lee"\t"Sam"\t"slee2"\t"0044"\t""\r\n'
)
BRIGHTSPACE = (
    "OrgDefinedId,Username,Last Name,First Name,"
    "Homework 4 Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\r\n"
    "#0042,#jnunez,Núñez,José,@1,#\r\n#0043,#slee1,Lee,Sam,@2,#\r\n#0044,#abo,Bo,Al,,#"
)
CLASSES = {
    "canvas": (
        (CANVAS, "utf-8", "7,5"),
        {"núñezjosé_LATE_11_901_hw.py": RIGHT, "leesam_12_902_hw.py": WRONG},
        ["núñezjosé_LATE_11_901_feedback.html", "leesam_12_902_feedback.html"],
    ),
    "moodle": (
        (MOODLE, "utf-8", "7.5"),
        {"José Núñez_11_assignsubmission_file/a.py": RIGHT, "Sam Lee_12_assignsubmission_file/a.py": WRONG},
        [f"{who}_assignsubmission_file_/feedback.html" for who in ("José Núñez_11", "Sam Lee_12")],
    ),
    "blackboard": (
        (BLACKBOARD, "utf-16-le", "7.5"),
        {
            "Homework 4_jnunez_attempt_2027-03-12-09-00-00_hw.py": WRONG,
            "Homework 4_jnunez_attempt_2027-03-14-09-00-00_hw.py": RIGHT,
            "Homework 4_slee1_attempt_2027-03-12-09-00-00_hw.py": WRONG,
        },
        ["jnunez.html", "slee1.html"],
    ),
    "brightspace": (
        (BRIGHTSPACE, "cp1252", "7.5"),
        {
            "11-5 - José Núñez - Mar 14, 2027 926 AM/hw.py": RIGHT,
            "12-5 - Sam Lee - Mar 12, 2027 926 PM - hw.py": WRONG,
        },
        [
            "11-5 - José Núñez - Mar 14, 2027 926 AM/feedback.html",
            "12-5 - Sam Lee - Mar 12, 2027 926 PM - feedback.html",
        ],
    ),
}


def exported(template, first="", second=""):
    return template.replace("@1", first).replace("@2", second)


@pytest.mark.parametrize("lms", CLASSES)
def test_from_the_download_to_the_gradebook(tmp_path, lms):
    (template, encoding, late_mark), download, feedback = CLASSES[lms]
    write(tmp_path, {**COURSE, "gradebook.csv": exported(template).encode(encoding)})
    if lms == "canvas":
        write(tmp_path, {"marks.csv": "student,submitted\n0042,2027-03-14 09:00\n"})
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for name, code in download.items():
            archive.writestr(name, code)
    grader("download.zip", cwd=tmp_path)
    said = grader("export", "gradebook.csv", cwd=tmp_path).stdout

    filled = (tmp_path / "results/export/gradebook-filled.csv").read_bytes()
    assert filled == exported(template, late_mark, "0").encode(encoding)
    assert "2 marks" in said and "absent (1)" in said
    with zipfile.ZipFile(tmp_path / "results/export/feedback.zip") as archive:
        assert archive.namelist() == feedback
        (page,) = (tmp_path / "results/students").glob("jnunez*.html")
        assert archive.read(feedback[0]) == page.read_bytes()


@pytest.mark.parametrize("path", ["assignment_5_export", "clones"])
def test_gradescope_and_clones_fill_a_canvas_gradebook_without_a_roster(tmp_path, path):
    index = "submission_1: {':submitters': [{':sid': '0042'}]}\nsubmission_2: {':submitters': [{':sid': 43}]}"
    write(tmp_path, {**COURSE, "config.yaml": "title: Homework 4", "book.csv": exported(CANVAS).encode()})
    write(tmp_path / "assignment_5_export", {"submission_metadata.yml": index})
    write(tmp_path / "assignment_5_export", {"submission_1/hw.py": RIGHT, "submission_2/hw.py": WRONG})
    for login, code in {"jnunez": RIGHT, "slee1": WRONG}.items():
        write(tmp_path / "clones" / f"hw4-{login}", {".git/HEAD": "", "hw.py": code})
    grader(path, cwd=tmp_path)
    grader("export", "book.csv", cwd=tmp_path)
    assert (tmp_path / "results/export/book-filled.csv").read_bytes() == exported(CANVAS, "10", "0").encode()


def test_a_roster_added_later_leaves_one_row_for_each_student(tmp_path):
    write(tmp_path, {**COURSE, "config.yaml": "title: T", "submissions/yubo_12_902_hw.py": RIGHT})
    grader("submissions", cwd=tmp_path)
    write(tmp_path, {"roster.csv": "id,name\nbo,Bo Yu"})
    grader("submissions", cwd=tmp_path)
    assert {student: row["total"] for student, row in grades(tmp_path).items()} == {"bo": "10"}


def test_staff_decisions_through_a_regrade(tmp_path):
    hostile = "=1+1 <script>alert(1)</script>"
    roster = f'id,name,Homework 4\n007,"{hostile}",\nbo,Bo Yu,\n::error::x,"a\n::error::b ##[error]c",\n'
    marks = f"student,problem,score,comment,due,submitted\n7,double,4,{hostile}\nbo,,,,,2027-03-15 09:00\n"
    files = {"submissions/007.py": WRONG, "submissions/bo.py": RIGHT, "submissions/stray.py": RIGHT}
    write(tmp_path, {**COURSE, **files, "gradebook.csv": roster, "marks.csv": marks})
    grader("submissions", cwd=tmp_path)
    totals = {student: row["total"] for student, row in grades(tmp_path).items()}
    assert totals == {"007": "4", "bo": "5", "stray": "10", "::error::x": ""}
    assert [flag["kind"] for flag in result(tmp_path, "stray", staff=True)["flags"]] == ["not on roster"]
    assert not any(cell.startswith("=") for cell in grades(tmp_path)["007"].values())
    assert "<script>alert" not in (tmp_path / "results/students/007.html").read_text("utf-8")

    marks += "bo,,,,2027-03-16\nbob,double,1\n"
    write(tmp_path, {"marks.csv": marks, "submissions/007.py": RIGHT})
    grader("submissions", cwd=tmp_path)
    done = grader("export", "gradebook.csv", cwd=tmp_path)
    said = done.stdout + done.stderr
    with open(tmp_path / "results/export/gradebook-filled.csv", encoding="utf-8") as file:
        assert [row["Homework 4"] for row in csv.DictReader(file)] == ["4", "10", ""]
    assert "changed under override (1)" in said and "- stray" in said and "line 5: `bob`" in said
    assert "##[" not in said and not any(line.strip().startswith("::") for line in said.splitlines())
    assert (tmp_path / "marks.csv").read_text() == marks


@pytest.fixture
def saved(tmp_path):
    def save(content):
        write(tmp_path, {"book.csv": content.encode() if isinstance(content, str) else content})
        return tmp_path / "book.csv"

    return save


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffid;name\r\n007;"Núñez, José"\r\nbo;Bo Yu\r\n',
        'student,name\n007,"Núñez, José"\nbo,Bo Yu\nbo,Bo Yu'.encode("cp1252"),
        'Data 101, spring\n\nStudent , Student ID\n"Núñez, José", 007\n,\nBo Yu, bo\n',
        "Name\tE-mail\tID\nNúñez, José\tj@example.edu\t007\nBo Yu\t\tbo\n".encode("utf-16"),
        'id ; name ; note\n007 ; "Núñez, José" ; "two\nlines" \nbo ; Bo Yu\n',
        "sep=;\nMatrikel;Name\n007;Núñez, José\nbo;Bo Yu\n",
        '007,"Núñez, José"\nbo,Bo Yu\n',
    ],
)
def test_rosters_as_people_save_them(saved, content):
    students = read_roster(saved(content)).students
    assert [(student.id, student.name) for student in students] == [("007", "Núñez, José"), ("bo", "Bo Yu")]


def test_a_plain_list_is_a_roster(saved):
    assert [student.id for student in read_roster(saved("al\n\n bo \n007\n")).students] == ["al", "bo", "007"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,Al Ng\n1,Bo Yu", "line 3: `1` is the id of both"),
        ("id,name\n,Al Ng", "line 2: this student has no id"),
        ("name,id\nNg, Al,1", "line 2: there are more cells"),
        ("id,name\n1.23457E+11,Al Ng", "line 2: a spreadsheet has rounded"),
        ('id,name\n1,"Al Ng\n2,"Bo Yu"\n', "line 2: a cell starts with a quote"),
        ('id,name\n1,Al Ng\n2,"Bo Yu', "line 3: a cell starts with a quote"),
        ("id,name\n", "lists no students"),
        ("id\nal".encode("utf-16")[:-1], "not a CSV file"),
        (b"PK\x03\x04 a workbook", "not a CSV file"),
    ],
)
def test_a_bad_roster_is_refused(saved, content, message):
    with pytest.raises(UsageError, match=message):
        read_roster(saved(content))


def test_a_translated_moodle_worksheet_is_known_by_its_shape(saved):
    template = (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,"
        "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in11,Al Ng,al@example.edu,Abgegeben,@1,"10,00",Ja,"Sonntag, 14. März 2027, 09:26",-\n'
    )
    book = read_gradebook(saved(exported(template)))
    filled = fill(book, choose_column(book, "T", None), [Result(student="al", total=7.5)], 1)
    assert filled.content.decode() == exported(template, '"7,5"')


@pytest.mark.parametrize("template", [CANVAS, MOODLE], ids=["canvas", "moodle"])
def test_a_row_of_sums_is_neither_a_student_nor_the_maximum(saved, template):
    sums = "Sum;;;;;16,5;99\n" if template is CANVAS else "Sum,,,,99\n"
    book = read_gradebook(saved(exported(template) + sums))
    assert len(book.people) == 3 and book.columns[-1].maximum.startswith("10")


def test_a_column_is_never_guessed(saved):
    book = read_gradebook(saved(exported(CANVAS)))
    for asked in (None, "homework-4", "Homework 4 (71)", "71"):
        assert choose_column(book, "Homework 4", asked).index == 6
    with pytest.raises(UsageError, match=r'--column "Homework 4 \(71\)"'):
        choose_column(book, "Homework", None)


def test_another_maximum_needs_a_decision(saved):
    column = choose_column(read_gradebook(saved(exported(BRIGHTSPACE))), "Homework 4", None)
    assert [scale_factor(column, 10, None), scale_factor(column, 40, True)] == [1, 0.25]
    assert scale_factor(column, 40, False) == 1
    with pytest.raises(UsageError, match="out of 10, and the assignment is out of 40"):
        scale_factor(column, 40, None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BLACKBOARD.replace("10 Score", "10 Percentage"), "shows `Percentage` and not points"),
        (BLACKBOARD.replace("10 Score", "10 Letter"), "shows `Letter` and not points"),
        ("id,Assignment: HW4 (Percentage)\nal,-\n", "shows `Percentage` and not points"),
        ("id,HW4 %\nal,\n", "shows `%` and not points"),
        ("id,HW4\nal,\nbo,85 %\n", "holds percentages"),
        ("Student,ID,Section,HW4 (7)\nPoints Possible,,,10\nAl Ng,5,A,N/A\n", "anonymous"),
    ],
)
def test_a_column_that_takes_no_points_is_refused(saved, content, message):
    book = read_gradebook(saved(exported(content)))
    with pytest.raises(UsageError, match=message):
        fill(book, book.columns[0], [], scale_factor(book.columns[0], 10, None))


@pytest.mark.parametrize("heading", ["HW4 (10%)", "HW4 10 %", "HW4 (text mining)", "Percentiles"])
def test_a_weight_or_a_topic_in_a_heading_is_no_unit(saved, heading):
    assert scale_factor(read_gradebook(saved(f"id,{heading}\nal,\n")).columns[0], 10, None) == 1


def test_only_finished_marks_are_filled_in(saved):
    statuses = ["graded", "partial", "absent", "unreadable", "fault"]
    rows = "".join(f"{status},3\n" for status in statuses) + "excused,EX\nshort\ntwice,\n"
    results = [Result(student=status, status=status, total=0) for status in statuses]
    results += [Result(student=student, total=9) for student in ("excused", "short", "twice", "TWICE")]
    book = read_gradebook(saved("id,HW\n" + rows))
    filled = fill(book, book.columns[0], results, 1)
    assert filled.content.decode() == "id,HW\n" + rows.replace("graded,3", "graded,0").replace(
        "short", "short,9"
    )
    assert sum(map(len, filled.left_alone.values())) == 6
    assert filled.to_check == {"replaces an earlier mark": ["graded, 3 to 0"]}


def test_any_table_keeps_every_other_cell(saved):
    rng = random.Random(0)
    for _ in range(100):
        notes = ["".join(rng.choices('a é,;"\n\t=', k=rng.randrange(6))) for _ in range(8)]
        dialect = {"delimiter": rng.choice(",;\t"), "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}

        def table(mark, notes=notes, dialect=dialect):
            text = io.StringIO()
            rows = [[f"s{n}", notes[n], mark, notes[n + 4]] for n in range(4)]
            csv.writer(text, **dialect).writerows([["id", "before", "HW", "after"], *rows])
            return text.getvalue()

        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        book = read_gradebook(saved(table("").encode(encoding)))
        results = [Result(student=f"s{n}", total=2.5) for n in range(4)]
        assert fill(book, choose_column(book, "HW", None), results, 1).content == table("2.5").encode(
            encoding
        )
