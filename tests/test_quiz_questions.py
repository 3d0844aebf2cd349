"""Word problems, select-all questions, and the question that is shown beside a wrong answer."""

import re
from itertools import combinations
from pathlib import Path

import msgspec
import pytest
from quizzes import example, findings, hints, load, typed

from grader.errors import UsageError

SAMPLES = Path(__file__).parent / "samples" / "quiz"
TREES, ROBUST, LOOP = ((SAMPLES / name / "problem.yaml").read_text() for name in ("trees", "robust", "loop"))


def answer(text):
    return load(f"kind: answer\n{text}")[1]


def failed_checks(text):
    return " ".join(remark.message for remark in findings(text) if remark.ok is False)


@pytest.mark.parametrize("student", ["ada", "bo", "cy"])
def test_a_word_problem_has_the_students_numbers_and_no_formula(student):
    key = load(TREES)[1]
    question = key.asked(student)
    trees, leaves = map(int, re.findall(r"\d+", question.prompt))
    assert question.code == ""
    assert typed(key, f"{trees * (leaves - 1)} splits, as each tree has {leaves} leaves", student).earned == 2

    wrong = typed(key, str(trees * leaves), student)
    assert f"Does one with {leaves} leaves" in hints(wrong)
    assert question.prompt in wrong.cases[0].detail.message
    assert f"A tree with {leaves} leaves" in wrong.solution.message
    assert b"- 1" not in msgspec.json.encode(wrong)
    assert key.question(student).worked.call == f"{trees} * ({leaves} - 1)"  # for staff


def test_the_kit_has_no_formula_and_no_unfilled_name():
    kit = load(TREES)[1].for_students()
    assert kit.prompt.startswith("A forest has … trees, each with … leaves.")
    assert not re.search(rb"\$|- 1", msgspec.json.encode(kit))
    practice = answer("prompt: How many splits?\ncall: 10 - 1\nshow: nothing\npractice: true").for_students()
    assert b"10 - 1" not in msgspec.json.encode(practice)
    assert [typed(practice, text).earned for text in ("9", "10")] == [1, 0]


@pytest.mark.parametrize(
    ("prompt", "filled"),
    [
        ("$n and $c, ($n,$n)", "-3 and red, (-3,-3)"),
        ("`f($c)` for ${n}s at $$n", "`f('red')` for -3s at $-3"),
        (
            r"With $n$ = $n, $n + c$ and $x^{${n}}$ in $c for \$n",
            r"With $n$ = -3, $n + c$ and $x^{-3}$ in red for \$n",
        ),
    ],
)
def test_names_are_filled_in_and_maths_is_left_alone(prompt, filled):
    key = answer(
        f"prompt: |\n  {prompt}\nvary: {{n: -3..-3, c: {{among: \"['red']\"}}}}\ncall: $n ** 2 + len($c)"
    )
    assert key.asked("ada").prompt == filled
    assert typed(key, "12").earned == 1


def test_a_table_that_the_prompt_does_not_give_is_shown_without_the_formula():
    key = answer(
        "prompt: Add the first $k.\nvary: {k: 2..2, xs: {among: 5..5, count: 3}}\ngiven: xs = $xs\ncall: sum(xs[:$k])"
    )
    assert (key.asked("ada").prompt, key.asked("ada").code) == ("Add the first 2.", "xs = [5, 5, 5]")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            TREES.replace("has $t trees", "has $t trees on $hills hills"),
            "`$hills` in the prompt is not filled in",
        ),
        (TREES.replace("a forest", "$t trees"), "`$t` in the title"),
        (TREES.replace("Does one with $n", "Does one with $m"), "`$m` in the hints"),
        (
            TREES.replace("has $t trees", "has some trees"),
            "students see `call`, because the prompt does not give them `$t`",
        ),
        ("kind: answer\nprompt: A tree has $n leaves.\nanswer: 9", "`$n` in the prompt"),
        ("kind: kmeans-by-hand\nprompt: Find $k clusters.\nvary: {}", "`$k` in the prompt"),
    ],
)
def test_verify_catches_a_name_that_is_not_filled_in(text, message):
    assert message in failed_checks(text)


@pytest.mark.parametrize(
    "text", [TREES, ROBUST, LOOP, "kind: answer\nprompt: Is `$HOME` worth $5?\nanswer: no"]
)
def test_verify_passes_filled_names_maths_and_prices(text):
    assert failed_checks(text) == ""


def test_a_value_that_students_could_never_see_is_refused():
    with pytest.raises(UsageError, match=r"students never see `\$t`"):
        load(TREES.replace("has $t trees", "has some trees") + "show: nothing")


@pytest.mark.parametrize(
    ("ticked", "score"),
    [
        ("b, d", 2),
        ("b", 1),
        ("b, d, e", 1.3333),
        ("a, b", 0.3333),
        ("a, b, c", 0),
        ("a, b, c, d, e", 0),
        ("a", 0),
    ],
)
def test_select_all_earns_the_right_share_less_the_wrong_share(ticked, score):
    assert typed(load(ROBUST)[1], ticked).earned == score
    assert typed(load(ROBUST + "all_or_nothing: true")[1], ticked).earned == (2 if score == 2 else 0)


@pytest.mark.parametrize("right", ["a", "a, b", "a, b, c", "a, b, c, d"])
def test_ticking_blindly_earns_little_however_many_are_ticked(right):
    key = answer(f"ask: choices\nchoices: {{a: v, b: w, c: x, d: y, e: z}}\nanswer: {right}")
    for count in range(1, 6):
        scores = [typed(key, ", ".join(ticked)).earned for ticked in combinations("abcde", count)]
        assert sum(scores) / len(scores) <= (0 if count == 5 else 0.3001)


def test_a_wrong_answer_shows_the_students_own_question_and_not_its_answer():
    key = example("my_apply")
    detail = typed(key, "[1, 2]").cases[0].detail
    assert detail.message.endswith("\nThe question: Without running the code, say what its last line gives.")
    assert detail.call == key.asked("ada").code != key.asked("bo").code
    assert typed(key, key.solve("ada").typed).cases[0].detail is None

    choices = typed(load(ROBUST)[1], "a").cases[0].detail.message
    assert choices.startswith("this is not the right answer\n\nThe question: Which of these")
    assert choices.endswith("\ne) the variance")
    assert (
        "\nfor weight in [1, 2]:\n    total += weight\n" in typed(load(LOOP)[1], "5").cases[0].detail.message
    )
