"""`kind: kmeans-by-hand`: forms of the answer, slips, follow-through and variants."""

import random
import re
from dataclasses import replace
from fractions import Fraction

import msgspec
import pytest
import sklearn.cluster  # noqa: F401  (loads the thread pools that one test limits)
import yaml
from quizzes import SIX_POINTS, example, findings, first_slip, hand_in, hints, indented, load, typed
from threadpoolctl import threadpool_limits

from grader.errors import UsageError
from grader.kinds.kmeans_by_hand import lloyd

ROUNDS = [
    {"clusters": [[(3, 0), (4, 0)], [(1, 0), (1, 10), (0, 0), (0, 10)]], "centers": [(3.5, 0), (0.5, 5)]},
    {"clusters": [[(3, 0), (4, 0), (1, 0), (0, 0)], [(0, 10), (1, 10)]], "centers": [(2, 0), (0.5, 10)]},
]
FIRST = "(3,0) (4,0) / (1,0) (1,10) (0,0) (0,10) > "
SECOND = "(3,0) (4,0) (1,0) (0,0) / (0,10) (1,10) > "
LAST = SECOND + "(2,0) (.5,10)"


def run(*rounds):
    """`(0,0) (1,0) / (5,5) > (0.5,0) (5,5)` is a round with two clusters and their centres."""
    parts = [text.split(">") for text in rounds]
    return "".join(
        f"\n- clusters:\n  - {a.replace(' / ', chr(10) + '  - ')}\n  centers:{b}" for a, b in parts
    )


def problem(data, centers, more=""):
    return f"kind: kmeans-by-hand\npoints: 4\ndata: {data}\ncenters: {centers}\n{more}"


def test_the_trace_on_the_six_points():
    centers = [step.centers for step in example("kmeans_by_hand").solve("ada").facts[1]]
    assert centers == [[(3.5, 0), (0.5, 5)], [(2, 0), (0.5, 10)]]


@pytest.mark.parametrize(
    "text",
    [
        SIX_POINTS,
        SIX_POINTS.replace("(", "[").replace(")", "]").replace("3.5", "7/2").replace("0.5", "½"),
        SIX_POINTS.replace("centers", "Centres").replace("), (", ") and ("),
        SIX_POINTS.replace("centers", "new centroids").replace("), (", "); ("),
        SIX_POINTS.replace("- ", "-"),
        SIX_POINTS.replace(")\n      - ", ") | ").replace(":\n      -", ":"),
        re.sub(r"\n +", "\n", SIX_POINTS),
        re.sub(r"\n +(- )?", "\n  ", SIX_POINTS),
        SIX_POINTS.replace("      - (1,0), (1,10), ", "       - (1,0), (1,10),\n  "),
        SIX_POINTS.replace("- clusters", "Round 1:\n    clusters", 1).replace(
            "- clusters", "Round 2:\n clusters"
        ),
        SIX_POINTS.replace("- (3,0)", "- A: (3,0)")
        .replace("- (1,0)", "- B: (1,0)")
        .replace("- (0,10)", "- B: (0,10)"),
        SIX_POINTS + "  - clusters:\n      -\n      -\n    centers:",
        SIX_POINTS + "  - clusters: same\n    centers: no change",
        SIX_POINTS + "  - converged",
        "\n  - centers: (3,0), (1,0)" + SIX_POINTS,
        run(FIRST + "(3.5,0) (.5,5)", LAST, LAST),
        run(FIRST + "(3.5,0) (.5,5)", LAST, SECOND),
        run(
            "(0,10) (0,0) (1,10) (1,0) / (4,0) (3,0) > (.5,5) (3.5,0)",
            "(1,10) (0,10) / (0,0) (1,0) (3,0) (4,0) > (.5,10) (2,0)",
        ),
        run(FIRST + " c2 = (.5,5), c1 = (3.5,0)", LAST)
        .replace("- (3", "- c1: (3", 1)
        .replace("- (1", "- c2: (1"),
        repr(ROUNDS),
        indented(yaml.dump(msgspec.json.decode(msgspec.json.encode(ROUNDS)))),
        indented(yaml.safe_dump(msgspec.json.decode(msgspec.json.encode(ROUNDS)), default_flow_style=None)),
    ],
)
def test_every_form_of_the_right_run_earns_full_marks(text):
    key = example("kmeans_by_hand")
    result = typed(key, text)
    assert (result.status, result.earned) == ("passed", 4)
    assert "scikit-learn" in result.cases[-1].oracle


def test_a_run_as_a_python_literal():
    for literal in (
        repr(ROUNDS),
        re.sub(r"'(\w+)': ", r"\1=", repr(ROUNDS)).replace("{", "dict(").replace("}", ")"),
    ):
        assert hand_in(example("kmeans_by_hand"), {"hw.py": f"kmeans_by_hand = {literal}"}).earned == 4


@pytest.mark.parametrize(
    ("rounds", "score", "step", "words"),
    [
        (
            [FIRST + "(3.5,0) (.5,5)"],
            2,
            "round 1, stopping",
            "(1, 0) is 2.5 from (3.5, 0) but 5.02 from (0.5, 5)",
        ),
        ([FIRST + "(3.5,0) (.5,5)"] * 2, 2, "round 1, stopping", "no point changes"),
        ([FIRST + "(3.5,0) (.5,4)", LAST], 3, "round 1, centres", "(0.5, 4) is not the mean of"),
        ([FIRST + "(7,0) (2,20)", SECOND + "(8,0) (1,20)"], 2, "round 1, centres", "These are sums"),
        ([FIRST + "(3.33,0) (.6,4)", LAST], 3, "round 1, centres", "old centre"),
        ([FIRST + "(.5,5) (3.5,0)", LAST], 3, "round 1, centres", "same order"),
        ([FIRST + "(3.5,0) (.5,5)", SECOND + "(2,10) (.5,0)"], 3, "round 2, centres", "not the mean"),
        ([FIRST + "(3.5,0) (.5,5)", SECOND], 3, "round 2, centres", "no centres"),
        (
            [FIRST.replace(" (0,0)", "") + "(3.5,0) (2/3,20/3)", LAST],
            3,
            "round 1, clusters",
            "(0, 0) is in no",
        ),
        (
            ["(3,0) (4,0) (1,0) / (1,10) (0,0) (0,10) > (2.67,0) (.33,6.67)", LAST],
            3,
            "round 1, clusters",
            "(1, 0) is 0",
        ),
        ([LAST], 1.5, "round 1, clusters", "from (1, 0) but"),
        ([FIRST + "(3.5,0) (.5,5)", LAST, FIRST + "(3.5,0) (.5,5)"], 3.2, "round 3, clusters", "from (2, 0)"),
    ],
)
def test_the_first_slip_is_named_and_later_steps_follow_from_it(rounds, score, step, words):
    result = typed(example("kmeans_by_hand"), run(*rounds))
    slip = first_slip(result)
    assert (result.earned, slip.name) == (score, step)
    assert words in f"{slip.detail.message} {slip.hint}"
    assert sum(bool(plot.ringed or plot.ringed_centers) for plot in slip.detail.figures) <= 1


def test_the_students_rounds_are_plotted_with_the_slip_ringed_and_the_answer_kept_back():
    result = typed(example("kmeans_by_hand"), run(FIRST + "(3.5,0) (.5,4)", SECOND + "(1,0) (.5,9)"))
    first, second = first_slip(result).detail.figures
    assert (first.ringed_centers, second.ringed_centers) == ([1], [])
    assert not re.search(rb"0\.5, ?(5|10)|\(2, 0\)", msgspec.json.encode(result.cases))


def test_the_worked_solution_shows_each_distance_and_sum():
    figures = {figure.title: figure for figure in example("kmeans_by_hand").solve("ada").worked.figures}
    distances = figures["Round 2: distances"]
    assert distances.columns == ["to (3.5, 0)", "to (0.5, 5)", "nearest"]
    assert distances.rows[distances.index.index("(1, 0)")] == ["√6.25 = 2.5", "√25.25 ≈ 5.02", "(3.5, 0)"]
    assert figures["Round 1: means"].rows[0] == ["(3, 0) + (4, 0) = (7, 0)", "(7, 0) ÷ 2 = (3.5, 0)"]
    assert figures["Check: no point changes cluster"].rows[0] == ["√4 = 2", "√100.25 ≈ 10.01", "(2, 0)"]


@pytest.mark.parametrize(
    ("rounds", "steps"),
    [
        ([FIRST + "(3.5,0) (.5,5)", LAST], [(1, 1), (1, 1), (1, 1), (1, 1), (0, 0)]),
        ([FIRST + "(3.5,0) (.5,4)", LAST], [(1, 1), (0, 1), (1, 1), (1, 1), (0, 0)]),
        ([FIRST + "(3.5,0) (.5,5)"], [(1, 1), (1, 1), (0, 2)]),
        ([LAST], [(0, 1), (1, 1), (0.5, 2)]),
    ],
)
def test_each_step_shows_what_it_earned_of_what_it_is_worth(rounds, steps):
    result = typed(example("kmeans_by_hand"), run(*rounds))
    assert [(case.earned, case.points) for case in result.cases] == steps


def test_the_steps_of_any_run_add_up_to_the_points_and_the_mark():
    rng = random.Random(4)
    for points, clusters, rounds in [(1, 2, 2), (4, 2, 3), (2.5, 3, 2)]:
        recipe = f"{{points: 7, clusters: {clusters}, rounds: {rounds}}}"
        key = load(f"kind: kmeans-by-hand\npoints: {points}\nvary: {recipe}")[1]
        task, truth = key.solve("ada").facts
        others = lloyd.trace(replace(task, start=task.points[:clusters])) + lloyd.trace(task, lloyd.manhattan)
        for _ in range(25):
            written = rng.choices(truth + others, k=rng.randint(1, 5))
            result = typed(key, indented(lloyd.spell_rounds(written)))
            assert round(sum(case.points for case in result.cases), 4) == points
            assert round(sum(case.earned for case in result.cases), 4) == result.earned
            assert all(0 <= case.earned <= case.points for case in result.cases)
            assert all(case.earned == 0 for case in result.cases if case.status == "wrong")


def test_a_wrong_run_shows_the_students_own_points():
    result = typed(example("my_kmeans"), run(LAST))
    assert "Points: (0, 6), (0, 9), (2, 3), (4, 8), (8, 4), (9, 2)" in first_slip(result).detail.message


@pytest.mark.parametrize(
    "rounds",
    [
        ["(0,0) (0,10) (1,0) (1,10) (3,0) (4,0) > (1.5,3.33) (1,0)"] * 4,
        ["(0,0) / (9,9) > (0,0) (9,9)"] * 4,
        ["(0,0) / (0,10) / (1,0) / (1,10) / (3,0) / (4,0) > (0,0) (0,10) (1,0) (1,10) (3,0) (4,0)"] * 2,
        [FIRST + "(0,0) (99,99)", "(0,0) (0,10) (1,0) (1,10) (3,0) (4,0) > (1.5,3.33) (99,99)"],
    ],
)
def test_an_invented_easy_state_earns_little(rounds):
    honest = rounds[0].startswith(FIRST)
    assert typed(example("kmeans_by_hand"), run(*rounds)).earned <= honest + 0.5


@pytest.mark.parametrize(("ties", "scores"), [("any", [4, 4]), ("first", [4, 3])])
def test_a_tie_follows_the_stated_rule_or_goes_either_way(ties, scores):
    key = load(problem("0, 1, 3", "0, 2", f"ties: {ties}"))[1]
    marks = [typed(key, run(text)).earned for text in ("3 / 0, 1 > 3, 0.5", "0 / 1, 3 > 0, 2")]
    assert [mark if mark == 4 else 3 for mark in marks] == scores
    assert "equally near" in key.question(None).text


@pytest.mark.parametrize(("empty", "full"), [("any", [1, 1, 1]), ("keep", [1, 1, 0]), ("drop", [0, 0, 1])])
def test_an_empty_cluster_follows_the_stated_rule_or_goes_either_way(empty, full):
    key = load(problem("0, 2, 9", "1.5, 50, 8", f"empty: {empty}"))[1]
    texts = ["0, 2 / empty / 9 > 1, 50, 9", "0, 2 / 9 > 1, 50, 9", "0, 2 / 9 > 1, 9"]
    assert [typed(key, run(text)).earned == 4 for text in texts] == full


def test_a_question_may_stop_after_some_rounds():
    key = load(problem("(0,0) (0,10) (1,0) (1,10) (3,0) (4,0)", "(3,0) (1,0)", "rounds: 1"))[1]
    assert [typed(key, text).earned for text in (run(FIRST + "(3.5,0) (.5,5)"), SIX_POINTS)] == [4, 4]


def test_verify_reports_data_where_rounding_changes_a_cluster():
    found = findings(problem("0, 0, 1, 2, 3, 6", "0, 3", "decimals: 1"))
    assert any(finding.ok is False and "nearest to 2" in finding.message for finding in found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (problem("(0,0), (1)", "(0,0)"), "line 3: A point has 2 coordinates"),
        (problem("(0,0), (1,1), (2,2)", "0, 1"), "line 4: centres need as many coordinates"),
        ("kind: kmeans-by-hand\ndata: 1, 2", "give either"),
        ("kind: kmeans-by-hand\nvary: {points: 5, rounds: 4, largest: 5}", "line 2: too few sets"),
    ],
)
def test_a_bad_spec_is_refused_at_its_line(text, message):
    with pytest.raises(UsageError, match=message):
        load(text)


@threadpool_limits.wrap(limits=1)
def test_the_exact_trace_agrees_with_scikit_learn_on_1000_problems_without_ties():
    rng, verdicts = random.Random(1), []
    while len(verdicts) < 1000:
        points = [
            (Fraction(rng.randint(0, 10)), Fraction(rng.randint(0, 10))) for _ in range(rng.randint(5, 9))
        ]
        task = lloyd.Task(
            points, rng.sample(points, rng.randint(2, 3)), rounds=rng.choice([None, None, 1, 2])
        )
        if (verdict := lloyd.sklearn_agrees(task, lloyd.trace(task))) is not None:
            verdicts.append(verdict)
    assert all(verdicts)


@pytest.mark.parametrize(("points", "clusters", "rounds", "students"), [(6, 2, 2, 100), (9, 3, 3, 10)])
def test_every_variant_is_fair_and_its_worked_solution_earns_full_marks(points, clusters, rounds, students):
    key = load(f"kind: kmeans-by-hand\nvary: {{points: {points}, clusters: {clusters}, rounds: {rounds}}}")[1]
    seen = set()
    for student in map(str, range(students)):
        solution = key.solve(student)
        task, truth = solution.facts
        assert (len(set(task.points)), len(task.start), len(truth)) == (points, clusters, rounds)
        assert not lloyd.has_tie(task, truth) and not lloyd.has_empty(task, truth)
        assert all(x.denominator <= 4 for step in truth for center in step.centers for x in center)
        own = typed(key, indented(solution.worked.message), student)
        assert own.earned == 1
        by_manhattan = typed(key, indented(lloyd.spell_rounds(lloyd.trace(task, lloyd.manhattan))), student)
        assert by_manhattan.earned < 1 and "Manhattan" in hints(by_manhattan)
        seen.add(own.variant_signature)
    assert len(seen) == students


def test_a_copied_run_has_its_owners_signature_however_it_is_disguised():
    key = example("my_kmeans")
    for student in map(str, range(20)):
        truth = key.solve(student).facts[1]
        turned = [
            lloyd.Round([row[::-1] for row in step.clusters[::-1]], step.centers[::-1]) for step in truth
        ]
        text = lloyd.spell_rounds([*turned, turned[-1]])
        text = indented(re.sub(r"\d+/\d+", lambda match: f"{float(Fraction(match[0])):.2f}", text))
        own, copied = typed(key, text, student), typed(key, text, "copier")
        assert (own.earned, copied.earned) == (4, 0)
        assert copied.signature == own.variant_signature


def test_changing_any_number_in_a_right_run_costs_marks():
    key, rng = example("my_kmeans"), random.Random(2)
    for student in map(str, range(10)):
        solution = key.solve(student)
        for number in re.finditer(r"[\d./]+", solution.typed):
            other = Fraction(number[0]) + rng.choice([-1, 1, Fraction(1, 50), 10])
            text = f"{solution.typed[: number.start()]}{other}{solution.typed[number.end() :]}"
            assert key.mark_text(text, solution)[0] <= 0.75, text
