"""`kind: answer` and `kind: manual`, with answers as students type and save them."""

import json
import random

import msgspec
import pytest
import yaml
from quizzes import IDS, SIX_POINTS, SPECS, example, example_text, findings, hand_in, hints, load, typed

from grader.errors import UsageError

ROWS = "0     1\n1    11\n2     2\n3    12\n4     8\n5    16\ndtype: int64"
FRAME = 'given: |\n  df = pd.DataFrame({"a": [2, 1], "b c": ["u", "New York"]})\n'
QUESTIONS = {
    "thirds": "call: np.array([7, 8, -1.5]) / 3",
    "matrix": "call: np.arange(4).reshape(2, 2)",
    "tiny": "answer: 1e-6",
    "dash": "call: chr(45)",
    "text": 'call: str(1) + "2"',
    "texts": "call: list('12')",
    "twelve": "call: int('12')\nmistakes: [{call: str(12), hint: quotes}]",
    "flags": "call: pd.Series([1, None]).isna()",
    "gap": "call: pd.Series([1, None])",
    "set": "call: set([3, 1, 3])",
    "empty": "call: list()",
    "big": "call: 2**62",
    "frame": FRAME + "call: df",
    "sorted": FRAME + "call: df.a.sort_values()",
    "raises": FRAME + "call: df['z']\nask: exception",
    "trick": FRAME + "call: df['z']\nanswer: KeyError",
    "scalar": FRAME + "call: df.a.sum()\nask: type",
    "number": "answer: 7/3",
    "rounded": "answer: 0.33",
    "word": "answer: k-means\naccept: [Lloyd's algorithm]",
    "no": "answer: no",
    "choice": "choices: {a: the mean, b: the median, c: the mode}\nanswer: b",
    "choices": "choices: {a: the mean, b: the median, c: the mode}\nanswer: [a, c]",
}
RIGHT = {
    "cluster_count": [
        "2",
        "2.0",
        "2.",
        "two",
        '"2"',
        "k = 2",
        "2 clusters",
        "2  # one each",
        "\n  2",
        "4/2",
        "02",
    ],
    "apply_rows": [
        *["[1, 11, 2, 12, 8, 16]", "1, 11, 2, 12, 8, 16", "[1 11 2 12 8 16]", "(1.0,11,2,12,8,16,)"],
        *["{0:1, 1:11, 2:2, 3:12, 4:8, 5:16}", "pd.Series([1, 11, 2, 12, 8, 16])", "1; 11; 2; 12; 8; 16"],
        *["A Series: [1, 11, 2, 12, 8, 16]", "1, 11, 2, 12, 8, 16, dtype: int64", "[1,11,2,12,8,16]\nBye"],
        *['"[1, 11, 2, 12, 8, 16]"', "[1, 11, 2,\n12, 8, 16]", "\n- 1\n- 11\n- 2\n- 12\n- 8\n- 16"],
        *["|\n  " + ROWS.replace("\n", "\n  "), "\n" + ROWS, ROWS, " ".join(ROWS.split())],
        *["\n\t" + ROWS.replace("    ", "\t").replace("\n", "\n\t"), "\n" + ROWS.rpartition("\n")[0]],
    ],
    "apply_columns": [
        *["{x: 4, y: 0}", "{x:4,y:0}", "{“x”: 4, ‘y’: −0}", "{y: 0, x: 4}", "x: 4, y: 0", "x=4, y=0"],
        *["\n  x: 4\n  y: 0", "\nx: 4\ny: 0", "\n  x: 4\n   y: 0", "\n  - x: 4\n  - y: 0"],
        *["|\n  x    4\n  y    0\n  dtype: int64", "x    4\ny    0\ndtype: int64", "x 4, y 0"],
        *["[(x, 4), (y, 0)]", "x 4 y 0", "\n  x: 4\n  y: 0\n  dtype: int64", "{x: 4, y: 0} (a Series)"],
        *["pd.Series([4, 0], index=['x', 'y'])", "pd.Series({'x': np.int64(4), 'y': 0})", "dict(x=4, y=0)"],
    ],
    "apply_type": [
        *["Series", "series", "SERIES.", "pd.Series", "a pandas Series", "“Series”", "Series of integers"],
        *["<class 'pandas.core.series.Series'>", "It is a Series", "`Series`", "Series (int64)"],
    ],
    "thirds": ["[7/3, 8/3, -1/2]", "[2.33, 2.67, -.5]", "[2.333, 2.66, −5e-1]", "[2 1/3, 2⅔, -0.50]"],
    "matrix": ["[[0 1]\n [2 3]]", "\n  0 1\n  2 3", "\n  - [0, 1]\n  - [2, 3]", "[0 1; 2 3]"],
    "tiny": ["0.000001", "1e-6"],
    "dash": ['"-"'],
    "text": ["'12'", "12"],
    "texts": ['["1", "2"]'],
    "twelve": ["12"],
    "flags": ["[False, True]", "[false, TRUE]", "[False True]", "\n0 False\n1 True"],
    "gap": ["[1, NaN]", "[1.0, np.nan]", "[1, .nan]", "[1, float('nan')]"],
    "set": ["{3, 1}", "[1, 3]"],
    "empty": ["[]"],
    "big": ["4611686018427387904"],
    "frame": ["{a: [2, 1], b c: [u, New York]}", "|\n     a       b c\n  0  2         u\n  1  1  New York"],
    "sorted": ["{1: 1, 0: 2}", "\n1    1\n0    2\nName: a, dtype: int64"],
    "raises": ["KeyError", "keyerror", "Key Error", "raises a KeyError", "KeyError: 'z'", "KeyError('z')"],
    "trick": ["KeyError", "It raises KeyError"],
    "scalar": ["int64", "numpy.int64", "integer"],
    "number": ["7/3", "7 / 3", "2.33", "2.3333", "2 1/3", "≈2.33"],
    "rounded": ["0.33", "1/3", ".333"],
    "word": ["K-Means", "k means", "lloyd’s algorithm."],
    "no": ["no", "No"],
    "choice": ["b", "B", "(b)", "b)", "median", "b) the median", "[b]"],
    "choices": ["a, c", "[c, a]", "A and C", "\n  - a\n  - c", "a c", "the mean, the mode"],
}
WRONG = {
    "cluster_count": [
        "3",
        "2 or 3",
        "2, 3",
        "not 2",
        "2 thousand",
        "2.004",
        "-2",
        "1+1",
        "2,0",
        "True",
        "2\nor 3",
    ],
    "apply_rows": [
        *["[1, 11, 2, 12, 8]", "[1, 2, 8, 11, 12, 16]", "[[1, 11, 2, 12, 8, 16]]"],
        *['df.apply(lambda f: f["y"] + 2**f["x"], axis=1)', "[1, 11, 2, 12, 8, 16] or [4, 0]"],
        *["{1:1, 2:11, 3:2, 4:12, 5:8, 6:16}", "[True, 11, 2, 12, 8, 16]", "[1, 11, 2, 12, 8, nan]"],
    ],
    "apply_columns": [
        "[4, 0]",
        "{x: 0, y: 4}",
        "{x: 4}",
        "{x: 4, x: 3, y: 0}",
        "{x: 4, y: 0 or 10}",
        "{x: 4, y}",
    ],
    "apply_type": [
        *["DataFrame", "Series or DataFrame", "Series/DataFrame", "not a Series", "Series (or a list)"],
        *["[Series, DataFrame]", "type(df.apply(lambda g: g[0] + g[5], axis=0))", "Series (DataFrame)"],
    ],
    "thirds": ["[2.3, 2.7, -0.5]", "[2.34, 2.67, -0.5]", "[2.33, 2.67, 0.5]", "[2,33; 2,67; -0,5]"],
    "matrix": ["[0, 1, 2, 3]", "[[0, 2], [1, 3]]"],
    "tiny": ["0", "0.00", "2e-6"],
    "text": ["3"],
    "texts": ["[1, 2]"],
    "twelve": ["'12'"],
    "flags": ["[0, 1]"],
    "gap": ["[1, 0]", "[1]"],
    "set": ["{3, 1, 3}"],
    "big": ["4611686018427387905"],
    "frame": ["{a: [2, 1]}", "{a: [1, 2], b c: [u, New York]}"],
    "sorted": ["{0: 2, 1: 1}", "[1, 2]", "[2, 1]"],
    "raises": ["IndexError", "KeyError or IndexError", "KeyError (IndexError)", "error", "Exception"],
    "scalar": ["float", "int (float)"],
    "number": ["2.3", "7/0", "2,33"],
    "rounded": ["0.34", "0.3"],
    "word": ["k-means or k-medoids", "not k-means"],
    "no": ["yes"],
    "choice": ["a", "a, b", "a or b", "a b", "b) the mean"],
    "choices": ["b", "a, b, c", "a or c"],
}
FILLED = f"""kmeans_by_hand:{SIX_POINTS}cluster_count: 2
apply_rows: [1, 11, 2, 12, 8, 16]
apply_columns: {{x: 4, y: 0}}
apply_type: Series
"""


def key_of(name):
    return example(name) if name in IDS else load(f"kind: answer\n{QUESTIONS[name]}")[1]


def statuses(files):
    return [hand_in(example(problem), files).status for problem in IDS[:5]]


@pytest.mark.parametrize("name", RIGHT)
def test_every_spelling_of_the_right_answer_earns_the_points(name):
    key = key_of(name)
    assert [text for text in RIGHT[name] if typed(key, text).earned != key.points] == []
    assert {typed(key.for_students(), text).status for text in RIGHT[name]} == {"unchecked"}


@pytest.mark.parametrize("name", WRONG)
def test_wrong_answers_hedges_and_code_earn_nothing(name):
    assert [text for text in WRONG[name] if typed(key_of(name), text).earned != 0] == []


def test_a_known_mistake_gets_its_hint_and_only_the_solution_has_the_answer():
    assert "one column at a time" in hints(typed(example("apply_columns"), "[0, 10, 1, 11, 3, 4]"))
    result = typed(example("apply_rows"), "KeyError: 'y'")
    assert "axis=0" in hints(result)
    assert "16" in result.solution.message
    assert b"16" not in msgspec.json.encode(result.cases)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FILLED.replace("\n", "\r\n"),
        FILLED.replace("      ", "\t\t").replace("    ", "\t").replace(": ", ":\t"),
        FILLED.replace(" ", "\u00a0"),
        FILLED.upper().replace("X:", "x:").replace("Y:", "y:"),
        FILLED.replace("\n", "\n\n"),
        FILLED.replace("\napply_r", "\n apply_r").replace("count: ", "count = ").replace("type: ", "type:"),
        "Quiz 3\nname: Ada\n---\n" + FILLED.replace("\napply", "\n\nNext question\napply") + "notes: fun\n",
        "```yaml\n" + FILLED + "```\n",
        "answers:\n  " + FILLED.replace("\n", "\n  "),
        "cluster_count: 5\n" + FILLED + "apply_type:\n",
        json.dumps(yaml.safe_load(FILLED)),
        yaml.dump(yaml.safe_load(FILLED)),
    ],
)
def test_an_answers_file_as_people_save_it(text):
    assert statuses({"answers.yaml": text}) == ["passed"] * 5


@pytest.mark.parametrize(
    "name", ["answers.yml", "Answers (2).yaml", "answers.yaml.txt", "erin.yaml", "a/b.yml"]
)
def test_an_answers_file_by_another_name(name):
    assert statuses({name: FILLED, ".github/workflows/ci.yml": "cluster_count: 9"}) == ["passed"] * 5


def test_an_unreadable_answer_loses_only_itself_and_shows_its_line_and_the_form():
    files = {"answers.yaml": FILLED.replace("8, 16]", "8, 16")}
    assert statuses(files) == ["passed", "passed", "unreadable", "passed", "passed"]
    message = hand_in(example("apply_rows"), files).cases[0].detail.message
    assert "answers.yaml, line 11: A closing `]` is missing" in message
    assert "[7, 8, 9]" in message


def test_literals_in_a_script_are_read_and_never_run(tmp_path):
    script = f'''
open({str(tmp_path / "ran")!r}, "w")
kmeans_by_hand = """{SIX_POINTS}"""
cluster_count = 3
cluster_count: int = 2
apply_rows = np.array([1, 11, 2, 12, 8, 16])
apply_columns = {{“x”: 4,
                 “y”: −0}}
apply_type = pd.Series
'''
    assert statuses({"hw.py": script}) == ["passed"] * 5
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"answers.yaml": "clustr_count: 2"}, "line 1 has `clustr_count`"),
        ({"answers.yaml": "cluster_count:  # a number\n# next"}, "still blank"),
        ({"hw.py": "cluster_count = ..."}, "still blank"),
        ({"hw.py": "clusterCount = 2"}, "`clusterCount`"),
        ({"answers.yaml": "cluster_count: 2".encode("utf-16")}, "UTF-8"),
        ({"answers.yaml": "#" * 200_001}, "200,000 bytes"),
        ({"a.ipynb": '{"cells": [{"cell_type": "markdown", "source": "cluster_count = 2"}]}'}, "Markdown"),
    ],
)
def test_a_missing_answer_names_its_cause(files, cause):
    result = hand_in(example("cluster_count"), files)
    assert (result.status, result.earned) == ("missing", 0)
    assert cause in result.cases[0].detail.message


def test_different_answers_in_two_files_are_flagged_and_equal_or_blank_ones_are_not():
    key = example("cluster_count")
    result = hand_in(key, {"answers.yaml": "cluster_count: 3", "hw.py": "cluster_count = 2"})
    assert result.earned == 0
    assert "Marked answers.yaml, line 1, and not hw.py, line 1" in result.flags[0].message
    for other in ("cluster_count: 2.0", key.question(None).blank):
        result = hand_in(key, {"answers.yaml": other, "hw.py": "cluster_count = 2"})
        assert (result.earned, result.flags) == (1, [])


def test_a_variant_is_right_for_its_own_student_and_recognisable_in_a_classmates_file():
    key = example("my_apply")
    for student in map(str, range(20)):
        names = {}
        code, _, call = key.question(student).code.rpartition("\n")
        exec(f"import pandas as pd\n{code}\nvalue = {call}", names)
        own, copied = (typed(key, f"\n{names['value']}", who) for who in (student, "copier"))
        assert (own.earned, copied.earned) == (2, 0)
        assert copied.signature == own.variant_signature != copied.variant_signature


def test_variants_never_change():
    assert (
        example("my_apply")
        .question("ada")
        .code.startswith('df = pd.DataFrame({"a": [1, 4, 7, 2], "b": [16, 15, 11, 12]})')
    )
    assert (
        example("my_kmeans")
        .question("ada")
        .text.startswith(
            "Points: (0, 6), (0, 9), (2, 3), (4, 8), (8, 4), (9, 2)\n\nStarting centres: (2, 3), (4, 8)"
        )
    )


def test_the_signatures_in_records_of_printed_quizzes_never_change():
    text = load("kind: answer\nvary: {n: -9..9}\ncall: str($n)+' splits'")[1]
    signatures = [
        key.right_signature(key.solve("1")) for key in (example("my_apply"), example("my_kmeans"), text)
    ]
    assert signatures == [
        "a876c8680364b6a26c85ad3fa6d9f8e8",
        "6d8848d71a2079ccb88762688fe0c030",
        "d84e710f9cf1bb7b919232ae1af39941",
    ]


def test_a_sheet_printed_for_another_id_gets_no_mark_unless_it_is_right():
    key = example("my_apply")

    def marked(whose):
        return hand_in(key, {"answers.yaml": f"student: 007\nmy_apply: {key.solve(whose).typed}"}, "7")

    assert (marked("007").status, marked("007").earned) == ("ungraded", None)
    assert "would earn 100%" in marked("007").flags[0].message
    assert (marked("7").earned, marked("7").flags) == (2, [])


@pytest.mark.parametrize("problem", IDS)
def test_the_kit_key_holds_no_secret(problem):
    key = example(problem)
    kit = key.for_students()
    fields = msgspec.to_builtins(kit)
    assert not any(fields.get(name) for name in ("seed", "right", "mistakes", "explanation", "rubric"))
    assert kit.question("ada").worked is None
    assert kit.question(None) == key.question(None)
    result = hand_in(kit, {"answers.yaml": FILLED})
    assert (result.solution, result.variant_signature) == (None, "")
    assert result.status == {"my": "missing", "axis": "ungraded"}.get(problem.split("_")[0], "unchecked")


def test_a_practice_question_is_marked_in_the_kit():
    kit = load("kind: answer\nanswer: 5\npractice: true")[1].for_students()
    assert [typed(kit, text).earned for text in "56"] == [1, 0]


@pytest.mark.parametrize(
    "text", [*map(example_text, IDS), *(spec.template["problem.yaml"] for spec in SPECS.values())]
)
def test_the_examples_and_templates_verify(text):
    assert [finding.message for finding in findings(text) if finding.ok is False] == []


def test_verify_fails_a_mistake_that_earns_the_points():
    found = findings("kind: answer\ncall: 2 + 2\nmistakes: [{call: 2 * 2, hint: Add.}]")
    assert [finding.message for finding in found if not finding.ok] == [
        "the mistake `2 * 2` earns the points"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("call: df.sum()", "line 2: this raises NameError"),
        ("call: 1 +", "line 2: SyntaxError"),
        ("call: 1 + 1\nanswer: 3", "line 3: the code gives 2"),
        ("call: 1\nask: exception", "raises none"),
        ("call: np.arange(1000)", "too many to type"),
        ("call: len", "cannot type"),
        ("choices: {a: x, b: y}\nanswer: c", "line 3: this answer cannot be read"),
        ("answer: 1\nmistakes:\n  - {call: nme, hint: h}", "line 4: .*NameError"),
        ("call: $n\nvary: {n: 9..1}", "too few values"),
        ("call: $m\nvary: {n: 1..9}", "is not in `prompt`, `given` or `call`"),
        ("call: $n\nvary: {n: 1..9}\npractice: true", "line 4: `practice` would put the secret seed"),
    ],
)
def test_a_bad_spec_is_refused_at_its_line(text, message):
    with pytest.raises(UsageError, match=message):
        load(f"kind: answer\n{text}")


@pytest.mark.parametrize("problem", ["my_apply", "my_kmeans"])
def test_a_course_with_no_seed_still_gives_each_student_a_variant(problem):
    key = load(example_text(problem), seed="")[1]
    assert key.solve("ann").typed != key.solve("bo").typed


def notebook_of(*markdown):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text} for text in markdown]})


def test_a_manual_answer_is_collected_from_anywhere_and_never_marked():
    key, essay = example("axis_scales"), "It's [stretched: see #2.\n\nkmeans: no."
    for files in [
        {"answers.yaml": "axis_scales: |\n  " + essay.replace("\n", "\n  ") + "\n# next\ncluster_count: 2"},
        {"answers.yaml": f"axis_scales: {essay}\ncluster_count: 2"},
        {"hw.py": f'axis_scales = """\n{essay}\n"""'},
        {"hw.ipynb": notebook_of("# Homework", f"### axis_scales\n{essay}", "## Thanks")},
        {"hw.ipynb": notebook_of(f"## 8. {key.title} (`axis_scales`)\n\n{key.prompt}", essay, "## my_apply")},
    ]:
        result = hand_in(key, files)
        assert (result.status, result.earned, result.manual, result.work) == ("ungraded", None, True, essay)
    blank = hand_in(key, {"answers.yaml": key.question(None).blank})
    assert (blank.status, blank.earned, blank.work) == ("ungraded", None, "")


PAST_LIMITS = ["[" * 5000, "- " * 5000, "9" * 5000, "1e999999999", "&a [*a]", "x" * 30_000, "'" * 9999, "1/0"]
PIECES = [
    *"[](){},:;-|#'\"\n\t /=.\\",
    "\n  - ",
    "clusters:",
    "centers:",
    "(3,0)",
    "1e999",
    "٣",
    "²",
    "dtype: x",
]
PIECES += ["pd.Series(", "pd.DataFrame(", "index=", "KeyError", "same", "\ud800", "\x0c", *PAST_LIMITS[:4]]


def damaged(rng, text):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PIECES) * rng.randint(0, 2) + text[at + rng.choice([0, 0, 1, 3, 9]) :]
    return text


@pytest.mark.slow
def test_damaged_answers_always_get_a_verdict():
    rng = random.Random(3)
    samples = [*RIGHT.items(), *[("kmeans_by_hand", [SIX_POINTS])] * 8]
    for name, texts in samples:
        key = key_of(name)
        for text in [*PAST_LIMITS, *(damaged(rng, rng.choice(texts)) for _ in range(40))]:
            result = hand_in(key, {"answers.yaml": f"{key.id}: {text}".encode(errors="replace")})
            assert 0 <= result.earned <= key.points, text
            assert result.earned == 0 or text not in PAST_LIMITS
