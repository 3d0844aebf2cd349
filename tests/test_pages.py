"""The pages, as a browser shows them from disk."""

import math
import re
import shutil
import subprocess
from base64 import b64decode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright
from quizzes import example, typed
from test_similarity import NATURAL, UNUSUAL

from grader.figures import Picture, Scatter, Table
from grader.gradebook.student_view import student_view
from grader.records import (
    CaseResult,
    Detail,
    Flag,
    Line,
    Result,
    ScoredProblem,
    scored,
)
from grader.reports import drawing
from grader.reports.dashboard import index_page
from grader.reports.pages import fragment, staff_page, student_page
from grader.text import file_name

TYPED = "</pre></title>\"'><script>window.ran=1</script><img src=x onerror=window.ran=1>{{7*7}}"
ODD_ID = "odd #1?%/é"
HINT = "You need rows, not columns."
SIX = [(0, 0), (0, 10), (1, 0), (1, 10), (3, 0), (4, 0)]
PIXEL = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def problem(id, score, cases, **more):
    status = next((case.status for case in cases if case.status != "passed"), "passed")
    fields = {"title": id, "status": status, "earned": score, "score": score, "cases": cases} | more
    return ScoredProblem(id=id, points=10, **fields)


def student(id, code, essay="Axes mislead.", flags=(), **more):
    manual = problem("essay", None, [], status="ungraded", manual=True, work=essay)
    flags = [Flag("unmarked", "essay waits for a mark"), *flags]
    fields = {"status": "partial", "total": code.score, "possible": 20, "flags": flags} | more
    return Result(student=id, problems=[code, manual], **fields)


def wrong(work, hint="", signature=""):
    figures = [
        Table("Expected", [["1", "11"], ["2", "12"]], ["a", "b"], ["0", "1"], [(1, 0)]),
        Table("Yours", [["1", "11"], ["-7", "12"]], ["a", "b"], ["0", "1"], [(1, 0)]),
        Scatter("Clusters", SIX, [0, 1, 0, 1, 0, 0], [(2, 0), (0.5, 10)], [1]),
        Picture("Image", PIXEL),
    ]
    secret = Detail("SECRET", "SECRET", figures=[Table("Expected", [["SECRET"]])])
    cases = [
        CaseResult("easy", "passed"),
        CaseResult("large", "wrong", True, "values differ", hint, detail=secret),
        CaseResult(
            "six", "wrong", False, "values differ", hint, detail=Detail("Row 1", "f(X)", [], "", figures)
        ),
    ]
    return problem("code", 2, cases, work=work, signature=signature, solution=Detail(call="SOLUTION"))


def typed_everywhere():
    figures = [
        Table(TYPED, [[TYPED]], [TYPED], [TYPED], [(0, 0)], TYPED),
        Scatter(TYPED, SIX),
        Picture(TYPED, PIXEL),
    ]
    detail = Detail(TYPED + "\x00\u202e", TYPED, [Line(TYPED, TYPED)], TYPED, figures)
    case = CaseResult(TYPED, "raised", False, TYPED, TYPED, TYPED, detail)
    code = problem("code", 0, [case], work=f"{UNUSUAL} # {TYPED}", comment=TYPED)
    return student(ODD_ID, code, TYPED, [Flag(TYPED, TYPED)], name=TYPED, notes=[TYPED], files=[TYPED])


RIGHT = [CaseResult("easy", "passed"), CaseResult("large", "passed", True), CaseResult("six", "passed")]
CLASS = [
    *(student(f"s{i}", problem("code", 10, RIGHT, work=NATURAL[i % 3])) for i in range(120)),
    student("ann", wrong(NATURAL[0], HINT), name="Ann Núñez", flags=[Flag("late", "2 days late")]),
    student("bo", wrong(NATURAL[1], HINT)),
    student("cy", wrong(UNUSUAL, signature="same")),
    student("di", wrong("return 0", signature="same")),
    student("ed", wrong("return 1", signature="other"), name="Al O’Brien"),
    student("flo", problem("code", None, [CaseResult("easy", "fault")]), status="fault"),
    Result(student="gus", status="absent", possible=20),
    typed_everywhere(),
]
BY_ID = {result.student: result for result in CLASS}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    files = {"index.html": index_page(CLASS, "Homework")}
    for result in CLASS[119:]:
        name = file_name(result.student)
        files[f"staff/{name}.html"] = staff_page(result, "Homework")
        files[f"students/{name}.html"] = student_page(student_view(result, "feedback"), "Homework")
    around = "<!doctype html><meta charset=utf-8><h2>A</h2><pre>B</pre><table class=value><td>C</table>"
    files |= {
        "plain.html": around,
        "notebook.html": around + fragment(student_view(BY_ID["ann"], "feedback")),
    }
    for name, page in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(page, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("The browser tests need `chromium` on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(offline=True)


@pytest.fixture
def visit(tab, site):
    """Opens a page. The test fails on any console message, or any request but for a page itself."""
    faults = []

    def complained(message):
        faults.append(str(message))

    def requested(request):
        if not request.url.startswith(site.as_uri()) or request.resource_type != "document":
            faults.append(request.url)

    def open_page(name, width=1100):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto("about:blank")  # else a second visit is a reload, which keeps the search
        tab.goto((site / name).as_uri())
        return tab

    listeners = {"console": complained, "pageerror": complained, "request": requested}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def column(page, number):
    return page.locator(f"#class tbody tr:visible > :nth-child({number})").all_inner_texts()


def test_a_student_sees_the_first_failure_in_full_and_the_hint_once(visit):
    page = visit("students/ann.html")
    text = page.inner_text("main")
    assert "2 / 20 so far" in text and "f(X)" in text and "1 hidden case: large" in text
    assert text.count(HINT) == 1
    assert page.locator("mark").all_inner_texts() == ["2", "-7"]
    expected, yours = (table.bounding_box() for table in page.locator("table.value").all())
    assert expected["y"] == yours["y"] and expected["x"] < yours["x"]
    assert page.locator("svg .ring").count() == 1
    assert page.evaluate("document.images[0].naturalWidth") == 1


def test_only_staff_see_hidden_cases_flags_and_solutions(site):
    own, staff = ((site / who / "ann.html").read_text(encoding="utf-8") for who in ("students", "staff"))
    for secret in "SECRET", "SOLUTION", "2 days late":
        assert secret in staff and secret not in own
    assert "SOLUTION" in student_page(student_view(BY_ID["ann"], "solutions"), "")
    assert HINT not in student_page(student_view(BY_ID["ann"], "scores"), "")


@pytest.mark.parametrize("id", ["flo", "gus"])
def test_no_mark_does_not_look_like_zero(visit, id):
    text = visit(f"students/{id}.html").inner_text("main")
    assert "No total" in text and "0 /" not in text and "✗" not in text


def test_a_missing_function_is_said_once_with_code_set_as_code():
    cases = [CaseResult(f"case {i}", "missing", detail=Detail("`f<b>` is not defined.")) for i in range(9)]
    page = student_page(student("ann", problem("code", 0, cases)), "")
    assert page.count("<code>f&lt;b&gt;</code> is not defined.") == 1 and "case 3" not in page


def test_a_staff_mark_replaces_the_verdict():
    code = problem("code", 10, [CaseResult("six", "wrong")], earned=0, override=10, comment="Fair point.")
    page = student_page(student_view(student("ann", code), "feedback"), "")
    assert "Marked by staff" in page and "checks gave 0." in page and "Fair point." in page
    assert "✗" not in page


@pytest.mark.parametrize("folder", ["students", "staff", None])
def test_typed_text_stays_text_and_fits_a_phone(visit, folder):
    page = visit(f"{folder}/{file_name(ODD_ID)}.html" if folder else "index.html", width=360)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert TYPED in page.inner_text("main") and "\u202e" not in page.content()
    assert page.locator("main script, [onerror]").count() == 0
    assert page.evaluate("window.ran") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_staff_page_counts_mistakes_and_groups_unknown_ones(visit):
    page = visit("index.html")
    known, unknown, _ = page.locator("#reteach details").all_text_contents()
    assert "2 students" in known and HINT in known and "Ann Núñez, bo" in known
    assert "2 students" in unknown and "cy, di" in unknown and "return 0" in unknown
    code, essay = page.locator(".problem > summary").all_inner_texts()
    assert "120 of 126" in code and "2 wrong answers with no hint" in code
    assert "No marks yet" in essay
    assert "125 of 125" in page.locator(".case").first.text_content()
    assert page.locator(".written article").count() == 127
    assert page.locator("#similar summary").count() == 1


def test_an_unmarked_class_does_not_drown_the_attention_list(visit):
    text = visit("index.html").inner_text("#attention")
    assert "Ann Núñez: 2 days late" in text and "gus: Nothing was handed in" in text and "s17" not in text
    assert "127 to mark" in visit("index.html").inner_text("#problems")


def test_the_class_table_sorts_and_searches_by_keyboard(visit):
    page = visit("index.html")
    assert len(column(page, 1)) == 100
    page.get_by_role("button", name="Show all").press("Enter")
    total = page.get_by_role("button", name="Total")
    total.press("Enter")
    assert column(page, 3) == ["0"] + ["2"] * 5 + ["10"] * 120 + ["–"] * 2
    total.press("Space")
    assert column(page, 3) == ["10"] * 120 + ["2"] * 5 + ["0"] + ["–"] * 2
    page.get_by_label("Search").press_sequentially("NUNEZ late")
    assert column(page, 1) == ["Ann Núñez ann"]
    page.get_by_label("Search").fill("odd #1")
    with page.expect_navigation():
        page.locator("#class tbody a").press("Enter")
    assert page.inner_text("h1") == TYPED


@pytest.mark.parametrize(
    ("query", "found"),
    [("Al", ["ed"]), ("o'brien", ["ed"]), ("obrien al", ["ed"]), ("absent", ["gus"]), ("Abs", [])],
)
def test_a_search_finds_names_however_they_are_typed_and_not_parts_of_a_status(visit, query, found):
    page = visit("index.html")
    page.get_by_label("Search").fill(query)
    assert [cell.split()[-1] for cell in column(page, 1)] == found


def test_back_and_reload_keep_the_sort_and_the_search(visit):
    page = visit("index.html")
    page.get_by_label("Search").fill("partial o")
    for _ in range(2):
        page.get_by_role("button", name="Student").click()
    page.get_by_role("link", name="Students", exact=True).click()
    before = column(page, 1)
    assert before[:2] == ["bo", "Al O’Brien ed"]
    with page.expect_navigation():
        page.locator("#class tbody a").first.click()
    for come_back in page.go_back, page.reload:
        come_back()
        assert column(page, 1) == before and page.get_by_label("Search").input_value() == "partial o"


def test_headings_stay_in_view_while_the_class_scrolls(visit):
    page = visit("index.html")
    page.locator("#class tbody tr").nth(90).scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Total")).to_be_in_viewport()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs `pdftotext` on the PATH")
def test_print_has_the_whole_class_and_headings_on_every_page(visit):
    pdf = visit("index.html").pdf()
    text = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    with_rows = [page for page in text.split("\f") if re.search(r"^ *s\d+ +partial", page, re.M)]
    assert len(with_rows) > 1 and all(re.search("Student +Status +Total", page) for page in with_rows)
    assert len(re.findall(r"^ *s\d+ +partial", "\n".join(with_rows), re.M)) == 120


def test_steps_show_their_points_adding_up():
    key = example("kmeans_by_hand")
    stops_early = key.solve("ada").typed.replace("3.5", "3")
    found = scored(typed(key, stops_early))
    page = student_page(Result(student="ada", total=found.score, possible=4, problems=[found]), "")
    *steps, together = re.findall(
        r"([\d.]+) / ([\d.]+)", re.search('class="steps".*?</table>', page, re.S)[0]
    )
    assert 0 < found.score < 4 and len(steps) > 2 and " cases" not in page
    assert [sum(map(float, column)) for column in zip(*steps, strict=True)] == [found.score, 4]
    assert tuple(map(float, together)) == (found.score, 4)


def test_a_zero_beside_passing_cases_is_explained():
    page = student_page(student("ann", problem("code", 0, [*RIGHT, CaseResult("last", "wrong")])), "")
    assert "Wrong answer in 1 of 4 cases, and all must pass" in page


def test_a_student_with_no_mark_at_all_has_no_total():
    waiting = student("ann", problem("code", None, [CaseResult("not marked", "ungraded")]), total=None)
    assert "No total yet" in student_page(waiting, "")
    assert '<td class="sum">–</td>' in index_page([waiting], "")


def test_a_fragment_is_styled_but_leaves_the_notebook_alone(visit):
    styles = """['html', 'body', 'h2', 'pre', 'td'].map(tag => getComputedStyle(document.querySelector(tag)))
        .map(s => [s.font, s.color, s.background, s.margin, s.padding, s.border].join())"""
    plain = visit("plain.html").evaluate(styles)
    page = visit("notebook.html")
    assert page.evaluate(styles) == plain
    assert page.locator(".hint").evaluate("e => getComputedStyle(e).borderLeftWidth") == "4px"


@pytest.mark.parametrize("results", [[], [BY_ID["gus"]], [Result(student="a", total=0)]])
def test_a_class_with_no_marks_still_has_a_page(results):
    assert f"<dd>{len(results)}</dd>" in index_page(results, "Homework")


def test_coordinates_can_be_read_off_equal_axes():
    plot = drawing.plot(Scatter("", SIX))
    xs = {float(name): x for x, _, name in plot.x_labels}
    ys = {float(name): y - 4 for _, y, name in plot.y_labels}
    (points,) = (stroke.path for stroke in plot.strokes if stroke.style == "point")
    assert re.findall(r"M(\d+)\.0 (\d+)\.0", points) == [(str(xs[x]), str(ys[y])) for x, y in SIX]
    assert xs[1] - xs[0] == ys[0] - ys[1]


POINTS = st.lists(st.tuples(st.floats(), st.floats()), max_size=5)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(POINTS, POINTS, st.lists(st.integers(), max_size=6))
def test_any_scatter_is_drawn_inside_its_frame(points, centers, numbers):
    plot = drawing.plot(Scatter("", points, numbers, centers, numbers, numbers))
    assert math.hypot(plot.width, plot.height) < 700
    for stroke in plot.strokes:
        for x, y in re.findall(r"M(\S+) ([^mVH]+)", stroke.path):
            assert 0 <= float(x) <= plot.width and 0 <= float(y) <= plot.height
