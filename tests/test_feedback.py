"""What pages, the terminal and CI say about a class in which nearly everybody had some trouble."""

import html
import re
import shutil

import pytest
from helpers import ROOT, grader, grades
from machines import isolating

pytestmark = isolating

CAUSES = {
    "absent": ("Absent", "Nothing was handed in"),
    "crashes": ("Crashed", "exited with status 1"),
    "crashes_at_top_level": ("Crashed", "line 12"),
    "damaged": ("Unreadable", "cut short or damaged"),
    "empty": ("No code", "empty.py holds no code"),
    "failed_import": ("Failed import", "No module named 'utils'"),
    "failed_import_inside": ("Failed import", "from math import times"),
    "missing_library": ("Missing library", "zzplot"),
    "other_name": ("Misnamed answer", "quadrupel"),
    "out_of_memory": ("Limit", "ran out of memory"),
    "syntax_error": ("Syntax error", "line 5"),
    "syntax_error_in_def": ("Syntax error", "line 5"),
    "untouched": ("No work", "placeholder"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = shutil.copytree(ROOT / "tests/samples/troubles", tmp_path_factory.mktemp("troubles") / "course")
    (folder / "printed.txt").write_text(grader("submissions", cwd=folder).stdout, encoding="utf-8")
    return folder


def source(course, page):
    return (course / "results" / f"{page}.html").read_text(encoding="utf-8").partition("<main>")[2]


def words(markup):
    return " ".join(html.unescape(re.sub(r"</?(code|b|a|i)\b[^>]*>|(<[^>]+>)", _gap, markup)).split())


def _gap(tag):
    return " " if tag[2] else ""


def section(course, page, id):
    return re.search(rf'id="{id}">(.*?)</section>', source(course, page), re.S)[1]


def page_of(course, student, folder="students"):
    return words(source(course, f"{folder}/{student}"))


def shown(course, student):
    return grader("show", student, cwd=course).stdout


def test_everyone_whose_work_could_not_be_tried_needs_a_look_and_nobody_else(course):
    found = {}
    for group in section(course, "index", "attention").split("<details")[1:]:
        kind = re.search("<span>(.*?)</span>", group)[1]
        for student, _, message in (words(p).partition(": ") for p in re.findall("<p>(.*?)</p>", group)):
            found[student] = kind, message
    assert found.keys() == CAUSES.keys()
    for student, (kind, cause) in CAUSES.items():
        assert found[student][0] == kind and cause in found[student][1]


def test_the_terminal_names_the_same_troubles_and_the_command_for_marking(course):
    printed = (course / "printed.txt").read_text(encoding="utf-8")
    for student, (kind, _) in CAUSES.items():
        assert re.search(rf"^{student} .* {kind.lower()}$", printed, re.M)
    assert "follow-through" not in printed
    assert "grader mark" in printed and "grader mark" in words(source(course, "index"))


def test_what_to_reteach_is_ranked_by_points_lost(course):
    points = {"Twice": ("double", 4), "Four times": ("quadruple", 3), "In order": ("kept", 2)}
    rows = grades(course).values()
    lost = {title: sum(most - float(r[id]) for r in rows if r[id]) for title, (id, most) in points.items()}
    ranked = re.findall(r"<h3>(.*?) <small>([\d.]+) of", section(course, "index", "reteach"))
    assert [(title, float(n)) for title, n in ranked[:3]] == sorted(lost.items(), key=lambda item: -item[1])


def test_their_answer_is_the_code_that_ran_with_line_numbers(course):
    assert (
        "Their answer changes_in_place.ipynb, cell 3 1 kept = [3, 1, 2] "
        "changes_in_place.ipynb, cell 4 1 kept.pop() 2 kept.sort()"
    ) in page_of(course, "changes_in_place", "staff")


def test_a_wrong_function_is_named_with_its_line(course):
    assert "def double(x): at follows_through.py, line 1" in page_of(course, "follows_through")
    assert "follows_through.py, line 1: def double(x):" in shown(course, "follows_through")


def test_cases_of_unequal_worth_show_their_points_adding_up(course):
    page = page_of(course, "follows_through")
    assert "Twice Partly right 1 / 4" in page
    assert re.search("two 1 / 1 .*three .* 0 / 2 .*large .* 0 / 1 .*zero no points Together 1 / 4", page)


def test_a_failed_sanity_check_is_shown_and_costs_nothing(course):
    page = page_of(course, "right_but_for_a_sanity_check")
    assert "✓ Twice Correct 4 / 4" in page and "gives something for zero no points" in page
    assert "✗" not in page


@pytest.mark.parametrize(
    ("student", "verdict"),
    [
        ("syntax_error", "Syntax error"),
        ("syntax_error_in_def", "Syntax error"),
        ("other_name", "Has another name"),
        ("untouched", "Not written yet"),
        ("failed_import", "An import failed"),
        ("raises_on_most", "Raised an error in 2 of 3 cases"),
        ("follows_through", "Correct once an earlier answer is fixed"),
    ],
)
def test_the_verdict_says_what_happened(course, student, verdict):
    page = page_of(course, student)
    assert f"Four times {verdict} " in page
    assert ("not written" in page.lower()) == (student == "untouched")


def test_follow_through_is_explained_to_the_student_and_listed_for_staff(course):
    assert "This answer is right once “Twice” is fixed" in page_of(course, "follows_through")
    assert "right once double is fixed" in shown(course, "follows_through")
    assert "put right: follows_through (double)." in words(source(course, "index"))
    assert source(course, "index").count('class="followed"') == 1


def test_a_marked_answer_no_longer_waits_and_only_staff_see_who_marked_it(course):
    page = page_of(course, "changes_in_place")
    assert "Why Marked by staff 1.5 / 2" in page and "Give an example." in page
    assert "will mark" not in page + shown(course, "changes_in_place")
    assert "Dr Ito" not in page and "Dr Ito gave this mark" in page_of(course, "changes_in_place", "staff")


def test_a_total_set_by_staff_is_explained(course):
    for text in page_of(course, "raises_on_most"), shown(course, "raises_on_most"):
        assert "Staff set this total. It stands in place of the marks below, which add up to 8." in text
        assert "Agreed after the appeal." in text and "so far" not in text and "Still to be" not in text


def test_a_wrong_typed_answer_shows_its_question(course):
    page = page_of(course, "changes_in_place")
    assert "The question: Which one ignores outliers? a) the mean b) the median Your answer 'a'" in page


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("damaged", "cut short or damaged"),
        ("empty", "holds no code"),
        ("failed_import", "No module named"),
        ("missing_library", "is not installed"),
        ("syntax_error", "has a syntax error"),
    ],
)
def test_a_cause_is_said_once_above_the_marks(course, student, cause):
    page = page_of(course, student)
    assert page.count(cause) == 1 and page.index(cause) < page.index("✓" if "✓" in page else "Why")
    assert shown(course, student).count(cause) == 1
    assert page_of(course, student, "staff").count(cause) == 1 or student == "missing_library"  # and its flag


def test_a_line_that_fails_only_because_an_earlier_one_did_gets_no_note(course):
    assert "print(kept)" not in page_of(course, "failed_import")


def test_a_check_and_its_ci_summary_say_a_cause_once(course, tmp_path):
    summary = tmp_path / "summary.md"
    ci = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    printed = grader("check", "submissions/failed_import.py", cwd=course, status=1, env=ci).stdout
    for text in printed.partition("::error")[0], summary.read_text(encoding="utf-8"):
        assert text.count("No module named") == 1 and text.count("an import failed") == 3


def test_no_mark_never_reads_as_a_zero(course):
    page = page_of(course, "missing_library")
    assert "Twice Not marked yet – / 4" in page and "not a zero" in page
    assert "✗" not in page and " 0 /" not in page
    assert "1 still lacking an automatic mark" in words(source(course, "index"))


def test_a_cause_gives_no_hidden_input_away(course):
    for suffix in "html", "json":
        own, staff = (
            (course / "results" / who / f"hides_a_secret_in_an_import.{suffix}").read_text(encoding="utf-8")
            for who in ("students", "staff")
        )
        assert "86753" in staff and "86753" not in own
