"""Folders, zips and LMS downloads, from their names to each student's files."""

import io
import os
import random
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from helpers import write

from grader.errors import UsageError
from grader.lms.downloads import find_submissions
from grader.lms.roster import Roster, Student
from grader.submissions import archives, files
from grader.submissions.files import read_files
from grader.submissions.submission import LEFT_OUT, Refused


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def found(path, roster=None):
    return {submission.student: submission for submission in find_submissions(path, roster)}


def contents(path, roster=None):
    return {student: submission.read() for student, submission in found(path, roster).items()}


def flags(submission):
    return [flag.kind for flag in submission.flags]


JANE = {"hw.py": b"jane", "helper.py": b"help"}
RAJ = {"hw4 (2).ipynb": b"raj"}
RAJS_ZIP = zipped(
    {
        "hw4/hw4 (2).ipynb": "raj",
        "hw4/.ipynb_checkpoints/hw4 (2)-checkpoint.ipynb": "old",
        "__MACOSX/hw4/._hw4 (2).ipynb": "junk",
        ".DS_Store": "junk",
    }
)
GRADESCOPE = """\
submission_11:
  :submitters:
  - :name: Jane Doe
    :sid: '0042'
    :email: jdoe@example.edu
  :created_at: 2027-03-15 03:30:00.123456000 Z
  :results: {tests: [{name: a, output: b}]}
submission_12:
  :submitters:
  - :name: Raj Rao
    :email: r_rao@example.edu
"""
DOWNLOADS = {
    "plain": ("jdoe", "r_rao", {"jdoe/hw.py": "jane", "jdoe/helper.py": "help", "r_rao.zip": RAJS_ZIP}),
    "canvas": (
        "4821",
        "77",
        {
            "doejane_LATE_4821_99310_hw.py": "jane",
            "doejane_LATE_4821_99311_helper-1.py": "help",
            "raoraj_77_99400_my_2_3_work.zip": RAJS_ZIP,
        },
    ),
    "moodle": (
        "301",
        "302",
        {
            "Jane Doe_301_assignsubmission_file/hw.py": "jane",
            "Jane Doe_301_assignsubmission_file/helper.py": "help",
            "Raj Rao_302_assignsubmission_file_/hw.zip": RAJS_ZIP,
        },
    ),
    "flat moodle": (
        "301",
        "302",
        {
            "Jane Doe_301_assignsubmission_file_hw.py": "jane",
            "Jane Doe_301_assignsubmission_file_helper.py": "help",
            "Raj Rao_302_assignsubmission_file_hw.zip": RAJS_ZIP,
        },
    ),
    "blackboard": (
        "jdoe",
        "r_rao",
        {
            "HW_4_jdoe_attempt_2027-03-13-09-00-00_draft.py": "draft",
            "HW_4_jdoe_attempt_2027-03-14-23-30-00.txt": "Name: Jane Doe (jdoe)",
            "HW_4_jdoe_attempt_2027-03-14-23-30-00_hw.py": "jane",
            "HW_4_jdoe_attempt_2027-03-14-23-30-00_helper.py": "help",
            "HW_4_jdoe_attempt_2027-03-20-10-00-00.txt": "Only a comment",
            "HW_4_r_rao_attempt_2027-03-14-10-00-00_hw.zip": RAJS_ZIP,
        },
    ),
    "brightspace": (
        "501",
        "502",
        {
            "501-9 - Jane Doe - Mar 9, 2027 926 PM/draft.py": "draft",
            "501-9 - Jane Doe - Mar 14, 2027 1130 PM/hw.py": "jane",
            "501-9 - Jane Doe - Mar 14, 2027 1130 PM/helper.py": "help",
            "502-9 - Raj Rao- Mar 14, 2027 1205 AM - hw - final.zip": RAJS_ZIP,
            "index.html": "<html>",
        },
    ),
    "gradescope": (
        "0042",
        "r_rao@example.edu",
        {
            "assignment_5_export/submission_metadata.yml": GRADESCOPE,
            "assignment_5_export/submission_11/hw.py": "jane",
            "assignment_5_export/submission_11/helper.py": "help",
            "assignment_5_export/submission_12/hw.zip": RAJS_ZIP,
        },
    ),
    "clones": (
        "jdoe",
        "r_rao",
        {
            "hw-4-jdoe/.git/HEAD": "ref",
            "hw-4-jdoe/hw.py": "jane",
            "hw-4-jdoe/helper.py": "help",
            "hw-4-jdoe/problems/double/problem.yaml": "forged",
            "hw-4-jdoe/problems/double/solution.py": "forged",
            "hw-4-jdoe/results/grades.csv": "forged",
            "hw-4-r_rao/.git/HEAD": "ref",
            "hw-4-r_rao/hw.zip": RAJS_ZIP,
        },
    ),
}
CLASS = Roster([Student("jdoe", "Doe, Jane", ["0042"]), Student("r_rao", "Raj Rao", ["r_rao@example.edu"])])


@pytest.mark.parametrize("form", ["unpacked", "zip", "dropped in", "in a folder"])
@pytest.mark.parametrize("layout", DOWNLOADS)
def test_every_layout_in_every_form_gives_the_same_files(tmp_path, layout, form):
    jane, raj, members = DOWNLOADS[layout]
    if form in ("zip", "dropped in"):
        write(tmp_path, {"submissions.zip" if layout == "plain" else "HW 4.zip": zipped(members)})
    else:
        write(tmp_path / "submissions" if form == "in a folder" else tmp_path, members)
    path = next(tmp_path.iterdir()) if form == "zip" else tmp_path
    assert contents(path) == {jane: JANE, raj: RAJ}
    assert contents(path, CLASS) == {"jdoe": JANE, "r_rao": RAJ}


@pytest.mark.parametrize(
    ("layout", "time"),
    [
        ("blackboard", datetime(2027, 3, 14, 23, 30)),
        ("brightspace", datetime(2027, 3, 14, 23, 30)),
        ("gradescope", datetime(2027, 3, 15, 3, 30, 0, 123456, UTC)),
        ("canvas", None),
        ("clones", None),
    ],
)
def test_times_come_from_the_lms_and_never_from_files(tmp_path, layout, time):
    write(tmp_path, DOWNLOADS[layout][2])
    assert found(tmp_path, CLASS)["jdoe"].submitted_at == time


def test_plain_files_with_one_stem_are_one_submission(tmp_path):
    names = ["alice.py", "alice.ipynb", "j.doe/hw.py", "erin.yaml", "README.md", ".gitkeep"]
    write(tmp_path, dict.fromkeys(names, "x"))
    assert {student: list(read) for student, read in contents(tmp_path).items()} == {
        "alice": ["alice.ipynb", "alice.py"],
        "erin": ["erin.yaml"],
        "j.doe": ["hw.py"],
    }
    assert contents(tmp_path / "alice.py") == {"alice": {"alice.py": b"x"}}


@pytest.mark.parametrize(
    ("members", "students"),
    [
        ({"carol/hw.py": "", "carol/helper.py": ""}, ["carol"]),
        ({"dave.zip": zipped({"hw.py": "", "helper.py": ""})}, ["dave"]),
        ({"al.py": "", "dave.zip": zipped({"hw_1_2_a.py": "", "hw_2_2_b.py": ""})}, ["al", "dave"]),
        ({"kim_2027_1_hw.py": "", "lee_2027_2_hw.py": ""}, ["kim_2027_1_hw", "lee_2027_2_hw"]),
    ],
)
def test_a_students_own_files_are_not_taken_for_a_class(tmp_path, members, students):
    write(tmp_path, members)
    assert list(found(tmp_path)) == students


def test_a_forged_download_cannot_replace_a_classmates_work(tmp_path):
    forged = zipped({"HW_alice_attempt_2099-01-01-00-00-00_alice.py": "bad"})
    write(tmp_path, {"alice.py": "good", "mallory.zip": forged})
    alice = found(tmp_path)["alice"]
    assert (alice.read(), alice.submitted_at, flags(alice)) == ({"alice.py": b"good"}, None, ["resubmitted"])


def test_a_file_name_cannot_pass_for_another_lmss_label(tmp_path):
    write(
        tmp_path, {"doejane_1_10_hw.py": "good", "raoraj_2_11_jdoe_attempt_2099-01-01-00-00-00_hw.py": "bad"}
    )
    assert contents(tmp_path, CLASS)["jdoe"] == {"hw.py": b"good"}


def test_an_attempt_that_only_adds_answers_keeps_the_earlier_code(tmp_path):
    first, second = (f"5-9 - Al Ng - Mar {day}, 2027 926 PM" for day in (9, 10))
    write(tmp_path, {f"{first}/hw.py": "code", f"{first}/answers.yaml": "a", f"{second}/answers.yaml": "b"})
    assert contents(tmp_path) == {"5": {"answers.yaml": b"b", "hw.py": b"code"}}


def test_a_later_canvas_download_replaces_an_earlier_one(tmp_path):
    old = {"ng_5_10_hw.py": "old", "yu_6_11_hw.py": "yu"}
    write(
        tmp_path, {"submissions.zip": zipped(old), "submissions (1).zip": zipped({"ng_5_12_hw-1.py": "new"})}
    )
    assert contents(tmp_path) == {"5": {"hw.py": b"new"}, "6": {"hw.py": b"yu"}}


def test_each_member_of_a_gradescope_group_has_the_work(tmp_path):
    index = "submission_1:\n  :submitters:\n  - {':sid': a}\n  - {':sid': b}\n"
    write(tmp_path, {"submission_metadata.yml": index, "submission_1/hw.py": "x"})
    assert contents(tmp_path) == {"a": {"hw.py": b"x"}, "b": {"hw.py": b"x"}}


def test_two_students_of_one_name_are_never_guessed_between(tmp_path):
    write(tmp_path, {"leesam_1_10_hw.py": "", "leesam_2_11_hw.py": "", "nunezjose_3_12_hw.py": ""})
    for sams in (["s1", "s2"], ["s1"]):
        roster = Roster([*(Student(id, "Sam Lee") for id in sams), Student("jn", "Núñez, José")])
        submissions = found(tmp_path, roster)
        assert {id: flags(s) for id, s in submissions.items()} == {
            "1": ["not on roster"],
            "2": ["not on roster"],
            "jn": [],
        }


def test_an_lms_number_is_not_taken_for_another_students_id(tmp_path):
    write(
        tmp_path,
        {"7-9 - Al Ng - Mar 9, 2027 926 PM/hw.py": "al", "8-9 - Cy Ho - Mar 9, 2027 926 PM/hw.py": "cy"},
    )
    submissions = found(tmp_path, Roster([Student("7", "Bo Yu"), Student("8", "Al Ng")]))
    assert submissions.pop("8").read() == {"hw.py": b"al"}
    ((id, stray),) = submissions.items()
    assert id.startswith("8~") and flags(stray) == ["not on roster"]


def test_a_namesake_who_left_the_canvas_course_is_a_stray(tmp_path):
    write(tmp_path, {"leesam_2_11_hw.py": ""})
    assert list(found(tmp_path, Roster([Student("s1", "Lee, Sam", ["1", "canvas:1"])]))) == ["2"]


def test_ids_that_differ_in_case_get_files_of_their_own(tmp_path):
    write(tmp_path, {"all.zip": zipped({"anon_aB3_1_hw.py": "one", "anon_Ab3_2_hw.py": "two"})})
    assert len({student.lower() for student in found(tmp_path)}) == 2


def test_junk_is_neither_read_nor_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_WORK_FILES", 2)
    junk = ["env/pyvenv.cfg", "env/bin/a.py", "node_modules/a.py", "__pycache__/a.py", ".venv/a.py"]
    kit = ["problems/p/checks.msgpack", "problems/p/a.py", "results/grades.csv", "results/a.py"]
    write(tmp_path, dict.fromkeys([*junk, *kit, "pyvenv.cfg", "lib/a.py", "hw.py", "problems/q/mine.py"], ""))
    assert list(read_files(tmp_path)) == ["hw.py", "problems/q/mine.py"]


def test_big_or_broken_data_does_not_cost_the_grade(tmp_path):
    table = zipped({"table.csv": "1,2"})
    write(tmp_path, {"hw.py": "x", "table.zip": table, "broken.zip": "PK", "talk.mp4": ""})
    os.truncate(tmp_path / "talk.mp4", files.MAX_DATA_BYTES + 1)
    assert read_files(tmp_path) == {
        "broken.zip": b"PK",
        "hw.py": b"x",
        "table.zip": table,
        "talk.mp4": LEFT_OUT,
    }


@pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")
def test_links_and_fifos_are_not_followed(tmp_path):
    write(tmp_path, {"secret/solution.py": "secret", "class/al/hw.py": "x"})
    (tmp_path / "class/al/stolen.py").symlink_to(tmp_path / "secret/solution.py")
    (tmp_path / "class/al/folder").symlink_to(tmp_path / "secret")
    (tmp_path / "class/bo.py").symlink_to(tmp_path / "secret/solution.py")
    os.mkfifo(tmp_path / "class/al/pipe.py")
    submissions = found(tmp_path / "class")
    assert submissions["al"].read() == {"hw.py": b"x"}
    with pytest.raises(Refused, match="bo.py is a link"):
        submissions["bo"].read()


def test_names_in_a_zip_stay_inside_the_submission(tmp_path):
    link = zipfile.ZipInfo("link.py")
    link.external_attr = 0o120777 << 16
    members = dict.fromkeys(
        ["../../up.py", "/root.py", "C:\\win\\hw.py", "a.py", "A.py", "con.py", link], "x"
    )
    write(tmp_path, {"hw.zip": zipped(members)})
    assert set(read_files(tmp_path / "hw.zip")) == {
        "up.py",
        "root.py",
        "C_/win/hw.py",
        "A.py",
        "a (2).py",
        "_con.py",
    }


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"hw.py": "x"})


@pytest.mark.parametrize(
    ("archive", "reason"),
    [
        (nested(files.MAX_ZIP_DEPTH + 1), "nested 3 deep"),
        (zipped({"d/" * 5000 + "hw.py": "x"}), "nested over 20 deep"),
        (zipped({f"{n}.py": "" for n in range(files.MAX_WORK_FILES + 1)}), "over 1,000 code files"),
        (zipped({"hw.py": bytes(3 * archives.MB)}), "come to over 2 MB"),
        (zipped({"hw.py": "x"}, zipfile.ZIP_BZIP2), "unusual way"),
        (zipped({"hw.rar": "x"}), "cannot be unpacked"),
        (RAJS_ZIP[:100], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_limit_refuses_only_that_student(tmp_path, monkeypatch, archive, reason):
    monkeypatch.setattr(files, "MAX_WORK_BYTES", 2 * archives.MB)
    write(tmp_path, {"all.zip": zipped({"ng_5_10_hw.zip": archive, "yu_6_11_hw.zip": nested(3)})})
    submissions = found(tmp_path)
    assert submissions["6"].read() == {"hw.py": b"x"}
    with pytest.raises(Refused, match=reason):
        submissions["5"].read()


def test_a_damaged_download_is_a_usage_error(tmp_path):
    write(tmp_path, {"submissions.zip": RAJS_ZIP[:100]})
    for path in (tmp_path, tmp_path / "submissions.zip"):
        with pytest.raises(UsageError, match="submissions.zip is damaged"):
            found(path)


def test_a_large_download_is_read_lazily_and_from_many_threads(tmp_path):
    write(tmp_path, {"all.zip": zipped({f"s{n}_{n}_1_hw.py": f"{n:<50000}" for n in range(500)})})
    tracemalloc.start()
    submissions = find_submissions(tmp_path, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * archives.MB  # of 25 MB
    with ThreadPoolExecutor(8) as pool:
        texts = pool.map(lambda submission: submission.read()["hw.py"].decode().strip(), submissions)
        assert list(texts) == sorted(map(str, range(500)))


def check_download(path):
    """Whatever a download holds, it is refused or gives ids and names that any disk can take."""
    try:
        submissions = find_submissions(path, CLASS)
    except UsageError:
        return
    assert len({submission.student.casefold() for submission in submissions}) == len(submissions)
    for submission in submissions:
        assert 0 < len(submission.student.encode()) <= 80
        try:
            names = [name.casefold() for name in submission.read()]
        except Refused:
            continue
        assert len(set(names)) == len(names)
        for name in names:
            assert not any(other.startswith(name + "/") for other in names)
            assert all(part not in ("", ".", "..") and len(part.encode()) < 200 for part in name.split("/"))


def mangled_download(rng):
    pieces = [*"_-/\\.: ~#é\n٣²", "..", "_LATE", " - ", "9" * 30, "x" * 300, ".zip", ".py", "_attempt_", ""]
    members = {}
    for name, content in rng.choice(list(DOWNLOADS.values()))[2].items():
        at = rng.randrange(len(name))
        members[name[:at] + rng.choice(pieces) + name[at + rng.randrange(3) :] or "x"] = content
        if rng.random() < 0.5:
            members[name] = content[:at] + content[at + rng.randrange(3) :]
    data = bytearray(zipped(members, rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])))
    for _ in range(rng.choice([0, 0, 1, 5])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def test_mangled_names_and_zips_never_crash_or_escape(tmp_path):
    rng = random.Random(0)
    for _ in range(400):
        (tmp_path / "all.zip").write_bytes(mangled_download(rng))
        check_download(tmp_path / "all.zip")
