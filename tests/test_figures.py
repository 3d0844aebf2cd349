"""What is shown beside a wrong answer: tables, clusters and redrawn plots."""

import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import grader, grades, write
from playwright.sync_api import sync_playwright

from grader.compare.figures import figures
from grader.compare.rules import Criteria, Rules, compare
from grader.figures import Scatter
from grader.reports import drawing

MARKUP = "<b id=x>"
COURSE = {
    "config.yaml": "title: Plots\n",
    "problems/bars/problem.yaml": """
        kind: code
        call: bars(rain)
        compare: plot
        cases:
          - {name: three towns, given: "rain = pd.Series([3, 8, 5], ['Elm', 'Oak', 'Ash'])"}
    """,
    "problems/bars/solution.py": "def bars(rain):\n    rain.plot.bar(title='Rain')\n",
    "submissions/right.py": """
        import matplotlib.pyplot as plt
        def bars(rain):
            plt.bar(rain.index, rain, color="red")
            plt.title("Rain")
    """,
    "submissions/wrong.py": f"""
        def bars(rain):
            rain.cumsum().rename("{MARKUP}").plot.bar(title="{MARKUP}").plot([1, 2], label="more")
    """,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("plots"), COURSE)
    grader("submissions", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def phone(course):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("The browser tests need `chromium` on the PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        tab = browser.new_page(offline=True, viewport={"width": 360, "height": 740})
        tab.goto((course / "results/students/wrong.html").as_uri())
        yield tab


def test_a_plot_is_marked_by_what_it_shows(course):
    assert {name: row["bars"] for name, row in grades(course).items()} == {"right": "1", "wrong": "0"}


def test_verify_says_what_is_checked(course):
    said = " ".join(grader("verify", cwd=course).stdout.split())
    assert (
        "checks the places and lengths of 3 bars; the names on the x axis, in any order; the title 'Rain'"
        in said
    )


def test_a_reference_that_cannot_be_read_stops_the_run(tmp_path):
    unreadable = {"problems/bars/solution.py": "def bars(rain):\n    rain.plot.bar(table=True)\n"}
    done = grader("submissions", cwd=write(tmp_path, COURSE | unreadable), status=2)
    assert "the reference draws a Table, which cannot be compared" in done.stderr
    assert not (tmp_path / "results/grades.csv").exists()


def test_a_wrong_plot_is_redrawn_beside_the_right_one_with_its_words_as_text(phone):
    assert "at 'Oak', expected 8, got 11" in phone.inner_text("main")
    expected, yours = phone.locator("figure").all_text_contents()[:2]
    assert "Oak" in expected and "Rain" in expected and yours.count(MARKUP) == 2
    assert phone.locator("#x").count() == 0


def test_on_a_phone_figures_stack_and_labels_are_legible(phone):
    expected, yours = (plot.bounding_box() for plot in phone.locator("svg.plot").all()[:2])
    assert yours["y"] >= expected["y"] + expected["height"] and yours["x"] + yours["width"] <= 360
    sizes = phone.locator("svg.plot text").evaluate_all(
        "all => all.map(text => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a)"
    )
    assert sizes and min(sizes) >= 11


def shown(actual, expected, **rules):
    return figures(compare(actual, expected, Criteria(Rules(**rules))), {})


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([0, 2, 0, 2, 1, 0, 2], [1, 2, 0, 2, 1, 2, 0]),
        ([1, 1, 0, 0, 1], [0, 0, 1, 1, 1]),
        ([5, 5, 5, 5], [0, 0, 0, 1]),
        ([0, 1, 2, 2, 2], [0, 0, 1, 1, 1]),
    ],
)
def test_cluster_tables_mark_exactly_the_cells_that_look_different(actual, expected):
    ours, theirs = shown(actual, np.array(expected), method="labels")
    different = [(row, 0) for row in range(len(actual)) if ours.rows[row] != theirs.rows[row]]
    assert theirs.marked == different and theirs.rows == [[str(label)] for label in actual]


def test_an_axis_is_not_stretched_far_beyond_its_data():
    plot = drawing.plot(Scatter("", [(0, 0), (1, 2), (1000, 0), (1001, 2), (2000, 1), (2001, 0)]))
    assert all(-3 <= float(name) <= 5 for _, _, name in plot.y_labels) and not plot.equal_axes


DAYS = pd.DataFrame({"trips": np.arange(100, 140), "rain": 0.5}, index=np.arange(40) * 3)


@pytest.mark.parametrize(
    "actual",
    [
        DAYS.drop(75),
        DAYS.drop(75).reset_index(drop=True),
        DAYS.drop(75).sort_values("trips", ascending=False),
    ],
    ids=["in order", "renumbered", "reordered"],
)
def test_a_missing_row_is_shown_and_marked(actual):
    ours, theirs = shown(actual, DAYS, ignore=["index", "row_order"])
    assert {(ours.index[row], ours.rows[row][0]) for row, _ in ours.marked} == {("75", "125")}
    assert ["124", "0.5"] in theirs.rows and not theirs.marked


def test_an_extra_item_is_shown_and_marked():
    _, theirs = shown([*range(30), 99, *range(30, 40)], list(range(40)))
    assert [theirs.rows[row] for row, _ in theirs.marked] == [["99"]]
