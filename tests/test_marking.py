"""`grader mark`: a class is marked in a browser, by keyboard, through the real command."""

import contextlib
import csv
import http.client
import shutil
import signal
import subprocess
import time
from urllib.parse import urlsplit

import psutil
import pytest
from helpers import ROOT, command, environment, grader, grades, notebook, problem, write
from machines import isolating
from playwright.sync_api import expect
from regrading import grade, opened

from grader.errors import UsageError
from grader.gradebook.marks_file import Conflict
from grader.gradebook.rubrics import Item
from grader.grading.soundness import messages_for_staff, require_fresh
from grader.marking.actions import Marker, item_fingerprint
from grader.marking.classroom import Classroom, Place
from grader.sandbox.host import Sandbox

pytestmark = isolating
expect.set_options(timeout=30_000)

STUDENTS = ("ann", "bob", "cyd", "dee", "eve", "flo", "gus", "hal")
WHY = """
kind: manual
title: Why the median?
prompt: Why does the median suit skewed data?
points: 4
rubric: Any example will do.
rubric_items:
  pull: {points: 2, comment: You name the pull of outliers.}
  example: {points: 2, comment: You give an example.}
"""
COURSE = {
    "config.yaml": "title: Homework 4\n",
    "roster.csv": "id,name\nann,Ann Archer\nbob,Bo\ncyd,Cy\ndee,Di\neve,Ed\nflo,Fi\ngus,Gil\nhal,Hu\n",
    "book.csv": "Student,ID,SIS User ID,SIS Login ID,Section,Homework 4 (71)\nPoints Possible,,,,,6\n"
    + "".join(f"{id},{n},,{id},A,\n" for n, id in enumerate(STUDENTS, 11)),
    "problems/why/problem.yaml": WHY,
    "problems/count/problem.yaml": "kind: answer\ntitle: Clusters\nprompt: How many?\npoints: 2\nanswer: 2\n",
    "submissions/ann.ipynb": (ROOT / "tests/samples/marking/runs_nothing.ipynb").read_bytes(),
    "submissions/bob/answers.yaml": "count: 3\nwhy: It is robust.",
    "submissions/cyd/answers.yaml": "count: 3.0\nwhy: It  is robust.",
    "submissions/dee/answers.yaml": "count: 2",
    "submissions/eve/answers.yaml": "count: 2\nwhy: |",
    "submissions/flo/answers.yaml": "count: 2",
    "submissions/gus/answers.yaml": "count: 5\nwhy: Think of incomes.",
    "submissions/gus/hw.py": "count = 2",
}
BOB, CYD, GUS = (Place(student, "why") for student in ("bob", "cyd", "gus"))


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with Sandbox([tmp_path_factory.getbasetemp()], trusted=False) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def graded(tmp_path_factory, sandbox):
    grade(folder := write(tmp_path_factory.mktemp("course"), COURSE), sandbox)
    return folder


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


@contextlib.contextmanager
def running(course):
    """Gives the process and its address."""
    with subprocess.Popen(
        command("mark", "--port", 0), cwd=course, env=environment(), stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            yield app, next(line.strip() for line in app.stdout if line.startswith("http"))
        finally:
            app.kill()


def sign_in(browser, address, name):
    page = browser.new_page()
    page.goto(address)
    page.get_by_label("Your name").press_sequentially(f"{name}\n")
    expect(page.get_by_role("heading", name="To mark by hand")).to_be_visible()
    return page


def follow(page, link):
    page.get_by_role("link", name=link).press("Enter")
    page.wait_for_url("**/answer?*")


def keys(page, typed):
    """All at once, without waiting for the server in between."""
    for key in typed:
        page.keyboard.press("Tab") if key == "\t" else page.keyboard.type(key)
    page.wait_for_selector("body:not([aria-busy=true])")


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def marks(course, id="why"):
    with open(course / "marks.csv", encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        return {row["student"]: (row["score"], row["marker"]) for row in rows if row["problem"] == id}


@pytest.mark.slow
def test_two_markers_mark_a_class_by_keyboard_through_a_restart_to_the_gradebook(course, browser):
    with running(course) as (app, address):
        kim, raj = sign_in(browser, address, "Kim"), sign_in(browser, address, "Raj")
        follow(kim, "Why the median?")
        shows(kim, "#reach", "3 students gave this answer. You are marking them all.")
        follow(raj, "Why the median?")  # Kim is on the blank answers, so he is given the next one
        shows(raj, ".answer", "robust")
        keys(kim, "0")
        shows(kim, "#progress", "3 of 7 marked")
        keys(raj, "21z")
        shows(raj, "#score", "2 / 4")
        keys(raj, "zi1\t=Say why: it is robust\n")
        assert marks(course) == {
            **dict.fromkeys(["dee", "eve", "flo"], ("0", "Kim")),
            **dict.fromkeys(["bob", "cyd"], ("1", "Raj")),
        }

        # Kim goes to Raj's answer. He changes it, and her key must not overwrite what she has not seen.
        keys(kim, "j")
        shows(kim, ".panel", "Raj is on this answer too")
        kim.keyboard.type("s")
        keys(raj, "cNearly, 1 more step.\n")
        keys(kim, "4\n")
        shows(kim, "dialog", "Not saved: Raj changed this meanwhile")
        kim.keyboard.press("Escape")
        shows(kim, "#comment", "Nearly, 1 more step.")

        sheet = course / "marks.csv"
        sheet.write_bytes(sheet.read_bytes() + b"gus,why,15,Typed in\n")
        keys(kim, "f")
        shows(kim, "#notice", "line 7: the score 15 must be a number from 0 to 4")
        sheet.write_bytes(sheet.read_bytes().replace(b"gus,why,15", b"gus,why,1.5"))
        keys(kim, "n12")
        shows(kim, ".answer", "outliers")
        shows(kim, "#progress", "7 of 7 marked")
        app.kill()
        app.wait()
        keys(kim, "0")
        shows(kim, "#notice", "No reply")

    with running(course) as (app, address):
        kim = sign_in(browser, address, "Kim")
        follow(kim, "Why the median?")
        shows(kim, "#progress", "7 of 7 marked")
        kim.get_by_label("Edit item 3").press("Enter")
        expect(kim.get_by_label("Points")).to_have_value("1")
        keys(kim, "2.5\n")
        shows(kim, "#notice", "moved 2 marks")

        kim.keyboard.type("q")
        follow(kim, "Clusters")
        shows(kim, "#reach", "2 students gave this answer. You are marking only this one.")
        keys(kim, "s9\n")
        shows(kim, "dialog", "must be a number from 0 to 2")
        kim.keyboard.press("Escape")
        keys(kim, "as0,5\n")
        assert marks(course, "count") == dict.fromkeys(["bob", "cyd"], ("0.5", "Kim"))

        kim.keyboard.type("q")
        follow(kim, "Go through the flags")
        shows(kim, ".work", "count has different answers")
        keys(kim, "d")
        shows(kim, "#progress", "1 of 1 looked into")

        # The pages follow while the app runs, with no further command.
        deadline = time.monotonic() + 60
        while grades(course)["bob"]["total"] != "3" or problem(course, "bob", "count")["score"] != 0.5:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        keys(kim, "f")
        app.send_signal(signal.SIGINT)
        assert app.wait() == 0

    assert grades(course)["gus"]["total"] == "3.5"
    assert problem(course, "bob", "why")["comment"] == "=Say why: it is robust (+2.5)\nNearly, 1 more step."
    assert marks(course)["bob"] == ("2.5", "Raj")
    assert "Raj" not in (course / "results/students/bob.html").read_text("utf-8")
    grader("export", "book.csv", cwd=course)
    exported = (course / "results/export/book-filled.csv").read_text().splitlines()[2:]
    assert [row.rpartition(",")[2] for row in exported] == ["6", "3", "3", "2", "2", "2", "3.5", ""]


@pytest.fixture(scope="module")
def served(graded, tmp_path_factory):
    with running(shutil.copytree(graded, tmp_path_factory.mktemp("served") / "course")) as started:
        yield started


def test_a_notebook_is_shown_with_its_figures_and_without_its_name_and_runs_nothing(served, browser):
    page, address, faults = sign_in(browser, served[1], "Kim"), served[1], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    own = tuple(address + path for path in ("list?", "answer?", "static/", "pages.css"))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.goto(f"{address}list?problem=why")
    page.get_by_role("row").filter(has_text="outliers").get_by_role("link").click()
    shows(page, ".answer strong", "outliers")
    for text in ("Why does the median", "Any example will do", "{{ 7 * 7 }}", "in a table", "alt.Chart(...)"):
        shows(page, "main", text)
    assert page.get_by_alt_text("A figure saved in cell 5").evaluate("image => image.naturalWidth") == 9
    assert "far_above" not in page.inner_text(".work")
    keys(page, "w")
    shows(page, ".work", "far_above")
    assert page.get_by_alt_text("A figure saved in cell 2").evaluate("image => image.naturalWidth") == 1
    assert (
        page.locator(".work :is(script, style, iframe, button, [onclick], [href^=javascript])").count() == 0
    )
    assert not any(name in page.content() + page.url for name in ("rcher", "ann.ipynb", "=ann"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == COURSE["submissions/ann.ipynb"]
    keys(page, "h")
    shows(page, "#student", "Ann Archer (ann)")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("window.ran") is None
    assert faults == []


def test_it_answers_only_on_loopback_with_its_token_from_its_own_pages(served):
    app, address = served[0], urlsplit(served[1])
    listening = [each for each in psutil.Process(app.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr for each in listening] == [("127.0.0.1", address.port)]

    def status(method="GET", path=f"{address.path}name", **headers):
        with contextlib.closing(http.client.HTTPConnection(address.netloc)) as connection:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            connection.request(method, path, "name=Kim" if method == "POST" else None, headers)
            return connection.getresponse().status

    assert status() == status(Host="localhost:9000") == 200  # the far end of a tunnel may have another port
    assert status("POST", Origin=f"http://{address.netloc}") == 303
    refused = [
        *(status(path=path) for path in ("/", "/name", "/static/marking.js", f"{address.path[:-2]}/name")),
        *(status(Host=host) for host in ("example.invalid", "localhost.example.invalid")),
        *(
            status("POST", Origin=origin)
            for origin in ("http://example.invalid", "http://127.0.0.1:1", "null")
        ),
        status(Origin="http://example.invalid"),
        status("POST"),
    ]
    assert set(refused) == {403}


def test_it_says_why_it_cannot_start(course, served):
    port = urlsplit(served[1]).port
    assert "Pass another --port" in grader("mark", "--port", port, cwd=course, status=2).stderr
    assert "Grade the class first" in grader("mark", "--out", "other", cwd=course, status=2).stderr


class Staff:
    """Markers who share one open results folder, as they do in the app."""

    def __init__(self, course):
        self.room = Classroom(opened(course))
        self.markers = {name: Marker(name, self.room) for name in ("Kim", "Raj")}

    @contextlib.contextmanager
    def __call__(self, name="Kim"):
        with self.room.graded.current():
            self.room.update()
            yield self.markers[name]

    def scores(self, *places):
        with self():
            return [self.room.answer(place).score for place in places]


def test_marks_follow_an_item_that_is_edited_in_the_spec_or_in_rubric_yaml(course):
    staff = Staff(course)
    with staff() as kim:
        kim.toggle_item(BOB, [BOB], "pull")
        kim.add_item(BOB, [BOB], Item(points=-0.5, comment='No: "why" #1 é'))
        kim.toggle_item(GUS, [GUS], "example")
    assert staff.scores(BOB, GUS) == [1.5, 2]
    write(course, {"problems/why/problem.yaml": WHY.replace("pull: {points: 2", "pull: {points: 3")})
    assert staff.scores(BOB, GUS) == [2.5, 2]
    rubric = course / "rubric.yaml"
    rubric.write_text(rubric.read_text("utf-8").replace("-0.5", "-4"), "utf-8")
    with (results := opened(course)).current():  # as `grader export` opens it, with no app running
        require_fresh(results)
        assert results.result("bob").problems[1].comment.endswith('(+3)\nNo: "why" #1 é (−4)')
        assert "1 mark in" in messages_for_staff(results)[0]
    assert marks(course) == {"bob": ("0", "Kim"), "gus": ("2", "Kim")}

    write(course, {"problems/why/problem.yaml": WHY.replace("  example:", "  renamed:")})
    assert staff.scores(GUS) == [2]
    assert "rubric item `example`, which why does not have" in messages_for_staff(staff.room.graded)[-1]


def test_a_score_typed_over_in_a_spreadsheet_no_longer_follows_its_items(course):
    with (staff := Staff(course))() as kim:
        kim.toggle_item(BOB, [BOB, CYD], "pull")
    sheet = course / "marks.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"bob,why,2,", b"bob,why,3,"))
    with staff() as kim:
        kim.set_start(BOB, "full")
    assert staff.scores(BOB, CYD) == [3, 4]


def test_undo_brings_back_a_removed_item_and_never_takes_back_another_markers_work(course):
    staff = Staff(course)
    with staff() as kim:
        kim.toggle_item(BOB, [BOB, CYD], "pull")
        kim.toggle_item(CYD, [CYD], "example")
        seen = item_fingerprint(staff.room.graded.rubrics.by_problem["why"].items["pull"])
        kim.change_item(BOB, "pull", seen, None)
        with pytest.raises(Conflict):
            kim.change_item(BOB, "pull", seen, Item(points=1, comment="Late"))
    assert staff.scores(BOB, CYD) == [None, 2]
    with staff() as kim:
        kim.undo()
    assert staff.scores(BOB, CYD) == [2, 4]
    with staff() as kim:
        kim.add_item(BOB, [BOB], Item(points=1, comment="Neat"))
    with staff("Raj") as raj:
        raj.toggle_item(GUS, [GUS], "neat")
        raj.set_score(CYD, [CYD], 1)
    for reason in ("other answers have been given that item", "Raj has changed that mark"):
        with staff() as kim, pytest.raises(Conflict, match=reason):
            kim.undo()
    assert staff.scores(BOB, CYD, GUS) == [3, 1, 1]


def test_an_exception_is_kept_apart_and_a_changed_answer_comes_back(course, sandbox):
    staff = Staff(course)
    room, dee = staff.room, Place("dee", "why")
    with staff() as kim:
        kim.set_score(dee, [dee], 1)
        kim.set_score(BOB, [BOB, CYD], 2)
        assert sorted(map(len, room.by_mark(room.same_answer(dee)))) == [1, 2]
    pasted = notebook({"cell_type": "markdown", "source": "## why\n![image.png](attachment:image.png)"})
    write(course / "submissions", {"bob/answers.yaml": "why: Outliers.", "flo/essay.pdf": b"%PDF"})
    write(course / "submissions", {"ann.ipynb": pasted, "hal.ipynb": pasted})
    grade(course, sandbox)
    with staff() as kim:
        assert (room.needs_mark(BOB), room.needs_mark(CYD), BOB in room.flagged()) == (True, False, True)
        assert {place.student for place in room.same_answer(dee)} == {"dee", "eve"}  # flo's may be in the PDF
        assert len(room.same_answer(Place("hal", "why"))) == 1  # ann may have pasted another picture
        kim.accept(BOB, [BOB])
    with staff():
        assert not room.needs_mark(BOB) and room.answer(BOB).score == 2


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("{vague: {points: -1, comment: Vague.}}", "Add `rubric_start: full`"),
        ("{too vague: {points: 1, comment: Vague.}}", "`too vague` cannot name a rubric item"),
        ("{vague: {points: 1}}", "line 2: `comment` is missing"),
    ],
)
def test_a_rubric_that_would_mislead_is_refused(course, items, message):
    write(course, {"problems/why/problem.yaml": f"kind: manual\nrubric_items: {items}"})
    with pytest.raises(UsageError, match=message):
        opened(course)
