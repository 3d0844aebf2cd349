"""Staff marks, comments, deadlines and extensions."""

import random
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from helpers import write

from grader.config import Config
from grader.errors import UsageError
from grader.gradebook.deadlines import read_deadline
from grader.gradebook.findings import Finding, HandIn, Record
from grader.gradebook.marks_file import MarksFile
from grader.gradebook.scoring import Heading, Scheme, result_of
from grader.gradebook.typed_marks import note_new, with_versions
from grader.lms.attempts import LATE_IN_CANVAS
from grader.lms.roster import Roster, Student
from grader.records import Flag, ProblemResult
from grader.specs import SpecFile

POINTS = {"code": 8.0, "essay": 2.0}
HEADER = "student,problem,score,comment,due,submitted\n"
LATE = "due: 2027-03-13 23:59\ntimezone: America/New_York\nlate: {percent_per_day: 10, max_percent: 50}"


class Staff:
    """The decisions in one folder."""

    def __init__(self, folder, roster=None, points=POINTS):
        file = SpecFile(folder / "config.yaml")
        deadline = read_deadline(file.read(Config), file)
        self.scheme = Scheme({id: Heading(id, most) for id, most in points.items()}, deadline)
        self.decisions = MarksFile(folder, points, deadline, roster).read()

    def apply(self, record, typed=None):
        decided = self.decisions.about(record.hand_in)
        return result_of(record, with_versions(decided, note_new(decided, typed or {}, record)), self.scheme)

    def seen_on(self, record):
        return note_new(self.decisions.about(record.hand_in), {}, record)


@pytest.fixture
def decide(tmp_path):
    def load(rows="", config="", roster=None, header=HEADER):
        marks = rows if isinstance(rows, bytes) else (header + rows).encode()
        return Staff(write(tmp_path, {"config.yaml": f"title: T\n{config}", "marks.csv": marks}), roster)

    return load


def work(code=8.0, essay=2.0, fault=False, student="al", version="v1", text="", **hand_in):
    problems = [
        ProblemResult(id=id, title=id, points=POINTS[id], status="passed", earned=earned, work=text)
        for id, earned in {"code": code, "essay": essay}.items()
    ]
    problems[0].status = "fault" if fault else "passed"
    findings = {problem.id: Finding(problem, version, "") for problem in problems}
    return Record(hand_in=HandIn(student, **hand_in), submission_hash=version, findings=findings)


def absent():
    return Record(hand_in=HandIn("al"))


def unreadable():
    return Record(hand_in=HandIn("al"), submission_hash="v1", refusal=Flag("unreadable", "Damaged."))


def flags(result):
    return [flag.kind for flag in result.flags]


@pytest.mark.parametrize(
    ("result", "rows", "status", "total"),
    [
        (work(), "", "graded", 10),
        (work(0, 0), "", "graded", 0),
        (work(essay=None), "", "partial", 8),
        (work(essay=None), "al,essay,0", "graded", 8),
        (work(), "al,code,3.5", "graded", 5.5),
        (work(None, fault=True), "", "fault", None),
        (work(None, fault=True), "al,essay,1", "fault", None),
        (work(None, fault=True), "al,code,7", "graded", 9),
        (absent(), "", "absent", None),
        (absent(), "al,,,Get well soon", "absent", None),
        (absent(), "al,essay,1", "partial", 1),
        (absent(), "al,essay,1\nal,code,2", "graded", 3),
        (absent(), "al,total,0", "graded", 0),
        (unreadable(), "", "unreadable", None),
        (unreadable(), "al,Total,6", "graded", 6),
    ],
)
def test_status_and_total(decide, result, rows, status, total):
    decisions, before = decide(rows), repr(result)
    applied = decisions.apply(result)
    assert (applied.status, applied.total, applied.possible) == (status, total, 10)
    assert ("unmarked" in flags(applied)) == (status == "partial")
    assert repr(result) == before


@pytest.mark.parametrize("problem", ["code", "total"])
@pytest.mark.parametrize("first", [work(), absent()])
def test_an_override_survives_a_new_submission_and_stays_flagged(decide, problem, first):
    staff, second = decide(f"al,{problem},5"), work(essay=0, version="v2")
    seen = staff.seen_on(first)
    assert "changed under override" not in flags(staff.apply(first, seen))
    result = staff.apply(second, seen)
    assert (result.total, flags(result)) == (5, ["changed under override"])
    assert flags(decide(f"al,{problem},6").apply(second, seen)) == []


def test_new_work_that_leaves_the_marked_answer_as_it_was_is_not_flagged(decide):
    staff = decide("al,essay,1")
    seen = staff.seen_on(work(text="Skew."))
    assert flags(staff.apply(work(text="Skew.", version="v2"), seen)) == []
    assert flags(staff.apply(work(text="Outliers.", version="v2"), seen)) == ["changed under override"]


def test_a_groups_row_reaches_each_member_and_their_own_row_comes_first(decide):
    staff = decide("group:Team 1,essay,1,Thin\nbo,essay,0.5\nTeam 2,essay,2")
    members = [
        work(student=id, group=group) for id, group in [("al", "team 1"), ("bo", "Team 1"), ("cy", "Team 2")]
    ]
    essays = [staff.apply(member).problems[1] for member in members]
    assert [(essay.override, essay.comment) for essay in essays] == [(1, "Thin"), (0.5, "Thin"), (None, "")]
    (message,) = staff.decisions.unmatched([member.hand_in for member in members])
    assert "Did you mean `group:Team 2`?" in message


def test_an_extension_from_the_lms_counts_unless_staff_give_one(decide):
    extended = work(submitted_at=datetime(2027, 3, 15, 18, 0), extension=datetime(2027, 3, 16))
    assert decide(config=LATE).apply(extended).total == 10
    assert decide("al,,,,2027-03-14", LATE).apply(extended).total == 9


@pytest.mark.parametrize(
    ("submitted", "total"),
    [
        (datetime(2027, 3, 13, 23, 59, 59), 10),
        (datetime(2027, 3, 14, 4, 59, tzinfo=UTC), 10),
        (datetime(2027, 3, 14, 0, 0), 9),
        (datetime(2027, 3, 14, 23, 59), 9),  # the clocks went forward that morning
        (datetime(2027, 3, 15, 4, 0, tzinfo=UTC), 8),
        (datetime(2027, 6, 1), 5),
    ],
)
def test_the_penalty_counts_days_on_the_courses_clocks(decide, submitted, total):
    result = decide(config=LATE).apply(work(submitted_at=submitted))
    assert (result.total, result.penalty) == (total, 10 - total)
    assert flags(result) == (["late"] if total < 10 else [])


def test_a_day_of_25_hours_is_one_day_and_grace_is_real_minutes(decide):
    autumn = LATE.replace("03-13", "11-06")
    assert decide(config=autumn).apply(work(submitted_at=datetime(2027, 11, 7, 23, 59))).total == 9
    grace = decide(config=LATE.replace("max_percent: 50", "grace_minutes: 180"))
    totals = [grace.apply(work(submitted_at=datetime(2027, 3, 14, *at))).total for at in [(3, 59), (4, 0)]]
    assert totals == [10, 9]


@pytest.mark.parametrize(
    "due",
    [
        "2027-03-15",
        "2027-03-15T18:00",
        "3/15/2027 18:00",
        "15.03.2027 18:00",
        '"March 15, 2027 6pm"',
        "15-Mar-27",
        "2027-03-15 18:00 EDT",
        "2027-03-16 00:00 UTC+2",
    ],
)
def test_an_extension_lifts_a_penalty(decide, due):
    late = work(submitted_at=datetime(2027, 3, 15, 18, 0))
    assert decide(config=LATE).apply(late).total == 8
    extended = decide(f"al,,,,{due}", LATE)
    assert extended.apply(late).total == 10
    assert extended.apply(work(submitted_at=datetime(2027, 3, 16, 0, 0))).total == 9


def test_late_in_canvas_waits_for_a_time_only_if_it_matters(decide):
    def outcome(*arguments):
        result = decide(*arguments).apply(work(flags=[LATE_IN_CANVAS]))
        return result.status, result.total, flags(result)

    assert outcome("", "") == ("graded", 10, ["late"])
    assert outcome("", LATE) == ("partial", 10, ["late", "no time"])
    assert outcome("al,,,,,2027-03-15 09:00", LATE) == ("graded", 8, ["late"])
    assert outcome("al,,,,2027-03-20", LATE) == ("graded", 10, ["late", "no time"])


CLEAN = 'student,problem,score,comment\n007,essay,1.5,"Très bien, José"\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r").encode(),
        "student\tproblem\tscore\tcomment\r\n007\tessay\t1.5\tTrès bien, José\r\n".encode("utf-16"),
        "Marks;;;\n;;;\nStudent;Problem;Score;Comment\n7;Essay;1,5;Très bien, José\n;;;\n".encode(),
        'Comment, Mark, Notes, Problem, ID\n "Très bien, José", 1.5/2, ask Bo, essay , 007'.encode(),
    ],
)
def test_marks_as_spreadsheets_save_them(decide, saved):
    essay = decide(saved).apply(work(student="007")).problems[1]
    assert (essay.score, essay.comment) == (1.5, "Très bien, José")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("al,esay,1", "Did you mean `essay`"),
        ("al,essay,20", "from 0 to 2"),
        ("al,essay,nan", "from 0 to 2"),
        ("al,essay,1/4", "from 0 to 2"),
        ("al,essay,1,5", "decimals with a point"),
        ("al,,1", "or `total`"),
        (",essay,1", "student is missing"),
        ("AL,code,2", "line 2 gives another `score`"),
        ("al,essay,1,Good, but short", "`but short` under `due`"),
        ('al,essay,1,"Good\nbo,essay,2', "not closed"),
        ('al,essay,1,"Good\nbo,essay,2,"Fine"', "not closed"),
        ("al,,,,3/4/2027", "could be 04 March 2027 or 03 April 2027"),
        ("al,,,,March 20", "needs a year"),
        ("al,,,,2027-03-20 10:00 PST", "is not a date"),
        ("al,,,,,,extra", "under no heading"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(decide, row, message):
    with pytest.raises(UsageError, match=f"marks.csv, line 3: .*{message}"):
        decide(f"al,code,1\n{row}", LATE)


def test_marks_under_an_unknown_heading_or_in_a_workbook_are_not_lost(decide, tmp_path):
    with pytest.raises(UsageError, match="line 2: `1` is under `scroe`"):
        decide("al,essay,1", header="student,problem,scroe\n")
    (tmp_path / "marks.csv").rename(tmp_path / "Marks.xlsx")
    with pytest.raises(UsageError, match="Save it as marks.csv"):
        Staff(tmp_path)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("due: 2027-03-14 23:59", "Add `timezone:`"),
        ("due: Friday\ntimezone: UTC", "needs a year"),
        ("timezone: America/NewYork", "Did you mean America/New_York"),
        ("timezone: ../zone", "not a time zone"),
        ("timezone: EST", "summer time"),
        ("late: 10", "needs a due date"),
    ],
)
def test_a_bad_deadline_is_refused_with_its_line(decide, config, message):
    with pytest.raises(UsageError, match=f"config.yaml, line 2: .*{message}"):
        decide(config=config)


def test_a_row_reaches_one_student_or_is_reported(decide):
    students = [
        Student("7", "Sam Lee"),
        Student("007", "Sam Lee"),
        Student("alice", "Al Ng", ["an@example.edu"]),
    ]
    decisions = decide("7,code,1\n007,code,2\nAN@example.edu,code,3\nalise,essay,0", roster=Roster(students))
    results = [decisions.apply(work(student=student.id)) for student in students]
    assert [result.total for result in results] == [3, 4, 5]
    (message,) = decisions.decisions.unmatched([HandIn(s.id, s.name) for s in students])
    assert "line 5: `alise`" in message and "Did you mean `alice`?" in message
    with pytest.raises(UsageError, match="could be 7 or 007"):
        decide("Sam Lee,code,1", roster=Roster(students))


def test_the_manuals_examples(tmp_path):
    manual = (Path(__file__).parents[1] / "docs/lms.md").read_text("utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL))
    write(tmp_path, {"config.yaml": "title: T\n" + blocks["yaml"], "marks.csv": blocks["csv"]})
    staff = Staff(tmp_path, points=POINTS | {"row_score": 4})
    assert [staff.apply(work(student=student)).total for student in ("carol", "dave")] == [9, 0]


def mangled_marks(rng):
    text = (
        HEADER + 'al,essay,1.5,"Good, short",,\nal,total,9,,2027-03-15 18:00,"Mar 16, 2027 9:05 PM -0400"\n'
    )
    pieces = [*',;"\t\n\r-+:/.0 é²٣\0', "9" * 400, "1e999", "UTC+99", "0001", ""]
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(pieces) + text[at + rng.randrange(3) :]
    return text.encode(rng.choice(["utf-8", "utf-16", "cp1252"]), errors="ignore")


def test_mangled_marks_are_refused_or_within_range(decide):
    rng = random.Random(0)
    for _ in range(300):
        try:
            decisions = decide(mangled_marks(rng), LATE)
        except UsageError:
            continue
        result = decisions.apply(work(submitted_at=datetime(2027, 3, 15)))
        assert 0 <= result.total <= 10
