"""A regrade gives the marks of a cold run, runs no more than it must, and nothing stale is exported."""

import json
import random
import shutil
import sqlite3

import pytest
from courses import DOUBLE
from helpers import ROOT, grader, grades, notebook, result, write
from machines import isolating
from msgspec.structs import replace
from regrading import cold_marks, grade, marks, opened

from grader.assignment import key_cache, software
from grader.errors import UsageError
from grader.gradebook.answer_versions import version_of
from grader.gradebook.marks import Mark
from grader.gradebook.student_view import student_view
from grader.grading.soundness import require_fresh
from grader.records import Result, ScoredProblem
from grader.sandbox.host import Sandbox

pytestmark = isolating
LATE = "title: T\nseed: s\ndue: 2026-03-13 23:59\ntimezone: UTC\nlate: {percent_per_day: 10}\n"
ONLY_FOUR = "def double(x):\n    return 2 + 2\n"
ESSAY = "kind: manual\npoints: 2\nprompt: Why?\nrubric: Naming OUTLIERS earns a point.\n"


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with Sandbox([tmp_path_factory.getbasetemp()], trusted=False) as sandbox:
        yield sandbox


def spec(*givens, **more):
    cases = [{"name": f"case {n}", "given": given} for n, given in enumerate(givens)]
    return json.dumps({"kind": "code", "call": "double(x)", "cases": cases, **more})


def course(folder, submissions, **specs):
    files = {"config.yaml": LATE} | {f"submissions/{name}": text for name, text in submissions.items()}
    for id, text in specs.items():
        files |= {f"problems/{id}/problem.yaml": text}
        files |= {f"problems/{id}/solution.py": DOUBLE} if '"code"' in text else {}
    return write(folder, files)


def test_whatever_the_authors_code_reads_is_watched(tmp_path, sandbox):
    def set_row(value):
        with sqlite3.connect(tmp_path / "numbers.db") as db:
            db.executescript(
                f"create table if not exists t (x); delete from t; insert into t values ({value})"
            )
        db.close()

    imports = f"import sys; sys.path.append({str(tmp_path / 'lib')!r}); import shared_x; x = shared_x.X"
    query = "import sqlite3; x = sqlite3.connect('../../numbers' + str('.db')).execute('select x from t').fetchone()[0]"
    course(
        tmp_path,
        {"ann.py": ONLY_FOUR},
        a_module=spec(imports),
        b_same_module=spec(imports),
        c_sqlite=spec(query),
        d_glob=spec("import glob; x = len(glob.glob('../../parts/*.txt'))"),
        e_compare=spec("x = 3", compare={"function": "near"}),
    )
    near = f"def near(actual, expected, inputs):\n    return abs(actual - expected) <= int(open({str(tmp_path)!r} + str('/slack')).read())"
    files = {"lib/shared_x.py": "X = 2", "parts/1.txt": "", "parts/2.txt": "", "slack": "2"}
    write(tmp_path, files | {"problems/e_compare/compare.py": near})
    set_row(2)
    assert marks(grade(tmp_path, sandbox))["ann"][0] == [1, 1, 1, 1, 1]
    written = (tmp_path / "results/staff/ann.json").stat().st_mtime_ns
    assert grade(tmp_path, sandbox).graded == 0
    assert (tmp_path / "results/staff/ann.json").stat().st_mtime_ns == written
    write(tmp_path, {"slack": "1"})
    assert marks(grade(tmp_path, sandbox))["ann"][0] == [1, 1, 1, 1, 0]
    write(tmp_path, {"lib/shared_x.py": "X = 3", "parts/3.txt": ""})
    set_row(3)
    assert marks(grade(tmp_path, sandbox))["ann"][0] == [0, 0, 0, 0, 0]


def test_a_heading_or_our_style_runs_no_code_and_a_library_does(tmp_path, sandbox, monkeypatch):
    givens = ("x = 2", "x = 2.0", "x = 5")
    course(tmp_path, {"ann.py": ONLY_FOUR}, double=spec(*givens))
    grade(tmp_path, sandbox)
    edited = spec(*givens, title="Twice", prompt="Double it.", points=100)
    write(tmp_path, {"problems/double/problem.yaml": edited, "config.yaml": LATE + "reveal: scores"})
    outcome = grade(tmp_path, sandbox)
    assert (outcome.graded, outcome.results[0].total) == (0, 66.6667)
    assert "Twice" in (tmp_path / "results/students/ann.html").read_text("utf-8")
    assert key_cache.load_keys(opened(tmp_path).assignment, sandbox)[0].prompt == "Double it."

    package = shutil.copytree(ROOT / "grader", tmp_path / "package", ignore=shutil.ignore_patterns("*.pyc"))
    write(package, {"reports/templates/style.css": "", "reports/pages.py": ""})
    before = software.own_hash(), software.pages_hash()
    monkeypatch.setattr(software, "_PACKAGE", package)
    assert software.own_hash.__wrapped__() == before[0] and software.pages_hash.__wrapped__() != before[1]

    monkeypatch.syspath_prepend(write(tmp_path / "site", {"made_up-1.0.dist-info/METADATA": ""}))
    assert grade(tmp_path, sandbox).graded == 1


def test_a_prompt_in_a_notebook_runs_no_code(tmp_path, sandbox):
    def solved(prompt, points):
        words = {"cell_type": "markdown", "metadata": {}, "source": prompt}
        return notebook(
            words, "both = 3 + 4  # SOLUTION", f"%%problem both\ntitle: {prompt}\npoints: {points}"
        )

    files = {"config.yaml": "title: T\nnotebook: hw.ipynb", "submissions/ann.py": "both = 7"}
    write(tmp_path, files | {"hw.ipynb": solved("Add up", 1)})
    grade(tmp_path, sandbox)
    write(tmp_path, {"hw.ipynb": solved("Find the sum", 2)})
    outcome = grade(tmp_path, sandbox)
    assert (outcome.graded, outcome.results[0].total) == (0, 2)


def test_a_lost_mark_is_graded_again_when_an_earlier_problem_changes(tmp_path, sandbox):
    course(tmp_path, {"right.py": DOUBLE, "wrong.py": ONLY_FOUR}, first=spec("x = 2"), second=spec("x = 3"))
    grade(tmp_path, sandbox)
    write(tmp_path, {"problems/first/problem.yaml": spec("x = 2.0")})
    with (results := opened(tmp_path)).current():
        stale = [results.freshness.outdated(results.record(id)) for id in ("right", "wrong")]
    assert stale == [["first"], ["first", "second"]]


def test_export_follows_marks_and_refuses_what_is_stale(tmp_path, sandbox):
    course(tmp_path, {"ann.py": DOUBLE, "bo.py": DOUBLE}, double=spec("x = 2", points=10))
    write(
        tmp_path, {"book.csv": "id,T\nann,\nbo,\n", "marks.csv": "student,submitted\nbo,2026-03-15 09:00\n"}
    )
    assert marks(grade(tmp_path, sandbox))["bo"][1] == 8
    write(tmp_path, {"marks.csv": "student,problem,score\nann,double,7\n"})
    (tmp_path / "submissions/bo.py").unlink()
    grader("export", "book.csv", cwd=tmp_path)
    assert (tmp_path / "results/export/book-filled.csv").read_text() == "id,T\nann,7\nbo,10\n"
    assert result(tmp_path, "ann")["total"] == 7
    write(tmp_path, {"problems/double/solution.py": "def double(x):\n    return x * 3\n"})
    assert (
        "1 student (bo) on double are out of date"
        in grader("export", "book.csv", cwd=tmp_path, status=2).stderr
    )
    assert marks(grade(tmp_path, sandbox))["bo"][1] == 0  # from the copy of their work that was kept
    write(tmp_path, {"roster.csv": "id\nann\nbo\n"})
    with (results := opened(tmp_path)).current(), pytest.raises(UsageError, match="roster changed"):
        require_fresh(results)


def test_quizzes_of_classmates_and_teammates_and_the_staffs_own_fields(tmp_path, sandbox):
    course(tmp_path, {"ann.py": "sum = 0"}, sum="kind: answer\nvary: {n: 100..999}\ncall: $n + 1", why=ESSAY)
    roster = "id,section,group\nann,Lab A,\nbo,Lab B,\ncy,Lab B,Owls\ndi,Lab B,Owls\n"
    write(tmp_path, {"roster.csv": roster, "config.yaml": LATE + "reveal: solutions"})
    key = key_cache.load_keys(opened(tmp_path).assignment, sandbox)[0]
    answers = {"ann": "ann", "bo": "ann", "cy": "cy"}
    write(tmp_path, {f"submissions/{id}.py": f"sum = {key.solve(of).typed}" for id, of in answers.items()})
    grade(tmp_path, sandbox)
    rows = grades(tmp_path)
    assert [row["sum"] for row in rows.values()] == ["1", "0", "1", ""]
    assert "other id" in rows["di"]["flags"] and rows["ann"]["section"] == "Lab A"
    assert "Lab A" in (tmp_path / "results/index.html").read_text("utf-8")
    for kind in ("json", "html"):
        own, staff = (
            (tmp_path / f"results/{who}/bo.{kind}").read_text("utf-8") for who in ("students", "staff")
        )
        for secret in ("fits a classmate", "OUTLIERS"):
            assert secret in staff and secret not in own


def test_an_open_folder_follows_a_run_and_finds_the_work_and_the_changed_answer(tmp_path, sandbox):
    course(tmp_path, {"ann.py": "why = 'Skew'"}, why=ESSAY)
    grade(tmp_path, sandbox)
    with (results := opened(tmp_path)).current():
        mark = Mark(1, "Thin", "Kim", ("skew",), version_of(results.record("ann"), "why"))
        results.save_marks({("ann", "why"): mark})
        results.publish(["ann"])
    (staffs,), (theirs,) = (result(tmp_path, "ann", staff)["problems"] for staff in (True, False))
    assert (staffs["marker"], staffs["rubric_items"], theirs["score"]) == ("Kim", ["skew"], 1)
    assert "Kim" not in json.dumps(theirs)
    course(tmp_path, {"ann.py": "why = 'Outliers'"}, why=ESSAY.replace("points: 2", "points: 4"))
    shutil.rmtree(tmp_path / "results/store")
    grade(tmp_path, sandbox)
    shutil.rmtree(tmp_path / "submissions")
    with results.current():
        now = results.result("ann")
        assert (now.total, now.possible, [flag.kind for flag in now.flags]) == (
            1,
            4,
            ["changed under override"],
        )
        assert results.files("ann") == {"ann.py": b"why = 'Outliers'"}


def test_staff_are_told_of_a_penalty_that_reaches_nobody_and_solutions_wait_for_extensions(tmp_path, sandbox):
    course(tmp_path, {"ann.py": "why = 'Skew'"}, why=ESSAY)
    assert "No submission has a time" in grade(tmp_path, sandbox).messages[0]
    write(tmp_path, {"config.yaml": LATE + "reveal_after_due: solutions"})
    for due, reveal in (("2026-04-01", "solutions"), ("2999-04-01", "feedback")):
        write(tmp_path, {"marks.csv": f"student,due,submitted\nann,{due},2026-03-01"})
        assert opened(tmp_path).reveal() == reveal
    assert grade(tmp_path, sandbox).messages == []


def test_a_field_that_is_added_to_a_record_stays_with_staff():
    class Wider(ScoredProblem):
        secret: str = ""

    problem = Wider(
        id="p", title="", points=1, status="passed", earned=1, score=1, secret="SECRET", marker="SECRET"
    )
    assert "SECRET" not in repr(student_view(Result(student="al", problems=[problem]), "solutions"))


def test_what_format_1_stored_opens_whole(tmp_path, sandbox):
    """The released grader wrote tests/stored/format-1/graded, in two runs. Bo's essay changed between them."""
    folder = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "course")
    shutil.copytree(folder / "graded", folder / "results")
    marks_file = (folder / "marks.csv").read_bytes()
    for student in ("bo", "cy"):
        shutil.move(folder / "submissions" / student, tmp_path)
    grade(folder, sandbox)

    def contains(new, old):
        if isinstance(old, dict):
            return all(
                contains(new[name], value)
                for name, value in old.items()
                if name not in ("stamp", "marked_on")
            )
        return len(new) == len(old) and all(map(contains, new, old)) if isinstance(old, list) else new == old

    for student in ("bo", "cy", "ed"):
        old, new = (
            json.loads((folder / f"graded/staff/{student}.json").read_bytes()),
            result(folder, student, True),
        )
        if student != "ed":
            assert old["problems"][1].pop("solution")["message"] == new["problems"][1]["rubric"]
        assert {flag["kind"] for flag in old.pop("flags")} <= {flag["kind"] for flag in new["flags"]}
        assert contains(new, old)
    assert "outdated" in grades(folder)["bo"]["flags"]

    for student in ("bo", "cy"):
        shutil.move(tmp_path / student, folder / "submissions")
    grade(folder, sandbox)
    expected = grades(folder, "graded")
    expected["di"]["flags"] = ""  # format 1 took a total for work that had gone missing
    assert grades(folder) == expected and (folder / "marks.csv").read_bytes() == marks_file
    write(folder, {"results/staff/zed.json": '{"format": 99}'})
    with pytest.raises(UsageError, match="zed.json was written by a newer grader"):
        grade(folder, sandbox)


class Term:
    """A course that staff and students keep changing, and that the disk keeps damaging."""

    STUDENTS = ("ann", "bo", "cy", "di")
    BODIES = ("x * 2", "4", "x ** 2", "x[9]", "(")

    def __init__(self, folder, sandbox, dice):
        self.folder, self.sandbox, self.dice = folder, sandbox, dice
        self.decided = {}  # every staff mark that stands, by student and problem
        self.damaged = []
        course(folder, {}, why=ESSAY)
        write(folder, {"marks.csv": "student,problem,score,submitted\n"})
        for step in (self.edit_problem, self.edit_file, self.edit_roster, self.hand_in, self.hand_in):
            step()

    def edit_problem(self):
        id, pick = self.dice.choice(["first", "second"]), self.dice.choice
        givens = ["x = int(open('../../number.txt').read())", f"x = {pick([0, 2, 3])}", "x = 2"]
        edited = spec(*givens, points=pick([2, 7, 10]), prompt=pick(["Double.", "Twice."]))
        solution = f"def double(x):\n    return x * {pick([2, 2, 3])}\n"
        write(self.folder, {f"problems/{id}/problem.yaml": edited, f"problems/{id}/solution.py": solution})

    def edit_file(self):
        write(self.folder, {"number.txt": self.dice.choice("234")})

    def edit_roster(self):
        rows = [f"{id},{self.dice.choice('AB')}\n" for id in self.STUDENTS if self.dice.random() < 0.8]
        write(self.folder, {"roster.csv": "".join(["id,section\ned,A\n", *rows])})

    def hand_in(self):
        student, pick = self.dice.choice(self.STUDENTS), self.dice.choice
        work = f"why = '{pick(['Skew', 'Outliers'])}'\ndef double(x):\n    return {pick(self.BODIES)}\n"
        write(self.folder, {f"{where}/{student}.py": work for where in ("submissions", "everyone")})
        self.regrade()

    def leave_the_download(self):
        if len(present := sorted(self.folder.glob("submissions/*"))) > 1:
            self.dice.choice(present).unlink()

    def type_a_mark(self):
        student, score = self.dice.choice(self.STUDENTS), self.dice.choice([None, 0, 1.5])
        lines = (self.folder / "marks.csv").read_text("utf-8").splitlines()
        kept = [line for line in lines if not line.startswith(f"{student},why,")]
        late = self.dice.choice(["", "2026-03-15T09:00"])
        write(
            self.folder,
            {"marks.csv": "\n".join([*kept, f"{student},why,{'' if score is None else score},{late}"])},
        )
        self.decided[student, "why"] = score

    def save_a_mark(self):
        self.regrade()
        with (results := opened(self.folder)).current():
            student = self.dice.choice(results.students())
            id = self.dice.choice(list(results.scheme.problems))
            mark = Mark(self.dice.choice([0.5, 2]), marker="Kim")
            results.save_marks(
                {(student, id): replace(mark, marked_on=version_of(results.record(student), id))}
            )
        self.decided[student, id] = mark.score

    def damage(self):
        stored = [*self.folder.glob("results/**/*"), *self.folder.glob(".grader-cache/*")]
        path = self.dice.choice(sorted(path for path in stored if path.is_file()))
        data, at = path.read_bytes(), self.dice.randrange(path.stat().st_size or 1)
        flipped = data[:at] + bytes(byte ^ 1 for byte in data[at : at + 1]) + data[at + 1 :]
        path.write_bytes(self.dice.choice([flipped, data[:at]]))
        if self.dice.random() < 0.2:
            path.unlink()
        self.damaged.append(path)
        self.regrade()

    def grade_one_problem(self):
        self.regrade(only="why")

    def regrade(self, only=None):
        """An error must name a damaged file, and its advice must work."""
        try:
            return grade(self.folder, self.sandbox, only=only)
        except UsageError as error:
            path = next(path for path in self.damaged if str(path) in str(error))
            if "Delete it" in str(error):
                path.unlink()
        grade(self.folder, self.sandbox, "everyone")
        return grade(self.folder, self.sandbox, only=only)

    def check(self):
        outcome, cold = self.regrade(), self.folder.with_name("cold")
        assert marks(outcome) == cold_marks(self.folder, self.sandbox, cold, "everyone")
        for each in outcome.results:
            for problem in each.problems:
                assert problem.override == self.decided.get((each.student, problem.id))
            assert result(self.folder, each.student)["total"] == each.total
            page = f"results/students/{each.student}.html"
            assert (self.folder / page).read_bytes() == (cold / page).read_bytes()
        assert len(list(self.folder.glob("results/students/*"))) == 2 * len(outcome.results)


@pytest.mark.parametrize("seed", [0, 16, 23])
def test_any_history_ends_with_the_marks_of_a_cold_run(tmp_path, sandbox, seed):
    dice = random.Random(seed)
    term = Term(tmp_path / "course", sandbox, dice)
    steps = [term.edit_problem, term.edit_file, term.edit_roster, term.hand_in, term.leave_the_download]
    steps += [term.type_a_mark, term.save_a_mark, term.grade_one_problem, *[term.damage] * 3]
    for _ in range(10):
        for step in dice.choices(steps, k=4):
            step()
        term.check()
