"""A quiz sheet in a real browser: filled in, saved, graded and printed."""

import io
import shutil
from pathlib import Path

import pypdf
import pytest
from helpers import grader, grades, problem, write
from quizzes import PROBLEMS, SEED, example

from grader.kinds.kmeans_by_hand.lloyd import spell

ESSAY = "The axes differ: # units\n\ntrees: 5 <b>no</b>\n  “x” is stretched."


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    shutil.copytree(Path(__file__).parent / "samples" / "quiz", folder / "problems")
    for name in ("my_kmeans", "apply_columns", "axis_scales"):
        shutil.copytree(PROBLEMS / name, folder / "problems" / name)
    write(
        folder,
        {"config.yaml": f"title: Quiz\nseed: {SEED}", "roster.csv": "id,name\n007,Ada Quill\nbo,Bo Chen\n"},
    )
    grader("quiz", "--hand-in", "Upload it to **Quiz 3**.", cwd=folder)
    return folder


@pytest.fixture
def sheet(browser, course):
    """Ada's sheet, on a phone. The test fails if the page logs anything."""
    tab, complaints = browser.new_page(offline=True, viewport={"width": 375, "height": 700}), []
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", lambda error: complaints.append(error.message))
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto((course / "quiz/students/007/sheet.html").as_uri())
    yield tab
    tab.close()
    assert complaints == []


def question(sheet, name):
    return sheet.locator(f"[data-problem={name}]")


def save(sheet):
    with sheet.expect_download() as saving:
        sheet.get_by_role("button", name="Save answers.yaml").click()
    return saving.value


def test_a_sheet_filled_in_and_saved_earns_full_marks(sheet, course):
    question(sheet, "centre").get_by_label("the median").check()
    save(sheet)
    assert "Still blank: question 2, 3, 4, 5, 6, 7." in sheet.get_by_role("status").inner_text()

    words = question(sheet, "trees").locator(".prompt").inner_text().split()
    trees, leaves = (int(word) for word in words if word.isdigit())
    typed = {"trees": f"{trees * (leaves - 1)} splits", "loop": "6", "axis_scales": ESSAY}
    for name, text in (typed | {"apply_columns": "x    4\ny    0\ndtype: int64"}).items():
        question(sheet, name).get_by_role("textbox").fill(text)
    for choice in ("the median", "the interquartile range"):
        question(sheet, "robust").get_by_label(choice).check()
    sheet.get_by_role("button", name="Add a round").click()
    first, last = example("my_kmeans").solve("007").facts[1]
    for number, step in [(1, first), (2, last), (4, last)]:
        fields = sheet.get_by_role("group", name=f"Round {number}")
        for at, (cluster, center) in enumerate(zip(step.clusters, step.centers, strict=True), 1):
            fields.get_by_label(f"Points of cluster {at}").fill(spell(cluster))
            fields.get_by_label(f"New centre {at}").fill(spell([center]).strip("()"))

    sheet.reload()
    assert sheet.get_by_role("group", name="Round 4").get_by_label("New centre 1").input_value()
    download = save(sheet)
    assert "Every question has an answer." in sheet.get_by_role("status").inner_text()
    download.save_as(course / "submissions/007" / download.suggested_filename)
    assert download.suggested_filename == "answers.yaml"

    grader("submissions", cwd=course)
    marks = {"centre": "1", "loop": "1", "robust": "2", "trees": "2", "apply_columns": "2", "my_kmeans": "4"}
    assert {name: grades(course)["007"][name] for name in marks} == marks
    assert problem(course, "007", "axis_scales", staff=True)["work"] == ESSAY


def test_a_sheet_says_how_to_hand_in_and_shows_its_markdown_on_a_phone(sheet):
    assert "Save answers.yaml at the end. Upload it to Quiz 3." in sheet.locator(".hand-in").inner_text()
    loop = question(sheet, "loop")
    assert "for weight in [1, 2]:\n    total += weight\ntotal *= 2" in loop.locator("pre").inner_text()
    assert loop.get_by_role("cell").all_inner_texts() == ["first", "1", "second", "2"]
    assert "$w_1 * x_1 + w_2 * x_2$" in loop.inner_text()
    assert "- 1" not in question(sheet, "trees").inner_html()
    assert sheet.evaluate("document.documentElement.scrollWidth") == 375


def test_on_paper_the_room_fits_the_question(sheet):
    sheet.emulate_media(media="print")
    assert "give every page to staff" in sheet.locator(".hand-in").inner_text()
    number, value, essay = (
        question(sheet, name).get_by_role("textbox").bounding_box()["height"]
        for name in ("trees", "apply_columns", "axis_scales")
    )
    assert 30 < number < value < essay
    assert question(sheet, "my_kmeans").locator(".working").bounding_box()["height"] > essay
    assert sheet.get_by_role("button").count() == 0


def test_every_printed_page_has_one_students_name(sheet, course):

    sheet.goto((course / "quiz/staff/all-sheets.html").as_uri())
    pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(sheet.pdf())).pages]
    names = [[name for name in ("Ada Quill", "Bo Chen") if name in page] for page in pages]
    half = len(pages) // 2
    assert half > 1 and names == half * [["Ada Quill"]] + half * [["Bo Chen"]]
