"""Reading a solved notebook: its problems, its markers and the files that it uses."""

import json
import re
import textwrap

import pytest
from helpers import write
from notebooks import loaded

from grader.assignment.loading import load_assignment
from grader.assignment.notebook.markers import blank_code, blank_markdown
from grader.errors import UsageError
from grader.release.handout import check_handout

BLANKS = {
    "x = f(1)  # SOLUTION": "x = ...",
    "a, b = f(x == 1)  #SOLUTION": "a, b = ...",
    'df["y"] = df.x * 2  # twice # SOLUTION': "df['y'] = ...",
    'df.loc[df.x < 0, "x"] = 0  # SOLUTION': "...",
    "plt.plot(x, color='red')  # SOLUTION\nplt.show()": "...\nplt.show()",
    "x = (df  # SOLUTION\n  .dropna()\n  .sum())": "x = ...",
    "x = (df\n  .dropna()  # SOLUTION\n  .sum())": "x = ...",
    "x = (df\n  .dropna()\n  .sum())  # SOLUTION": "x = ...",
    "plot(\n  x,\n  color='red',  # SOLUTION\n)": "plot(\n  x,\n  color=...,\n)",
    "def f(x):\n    y = 1\n    return x + y  # SOLUTION": "def f(x):\n    y = 1\n    return ...",
    "def f(x, n=2):  # SOLUTION\n    return x * n": "def f(x, n=...):\n    ...",
    "while n > 1:  # SOLUTION\n    n //= 2\nn": "...\nn",
    "%%time\ny = !ls\nf?\nx = f(\n  1)  # SOLUTION": "%%time\ny = !ls\nf?\nx = ...",
    "for x in xs:\n### BEGIN SOLUTION ###\n    f(x)\n### END SOLUTION ###": "for x in xs:\n    ...",
    "# begin solution\nx = 1\n# end solution\ny = 2": "...\ny = 2",
    'q = """\n# BEGIN SOLUTION\nSELECT 1\n# END SOLUTION\n"""': 'q = """\n...\n"""',
    '# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n""" # BEGIN PROMPT\nx = _\n"""; # END PROMPT': "x = _",
    'print("# SOLUTION")  # your solution goes here': 'print("# SOLUTION")  # your solution goes here',
}


@pytest.mark.parametrize("solved", BLANKS)
def test_a_marker_blanks_the_whole_answer_and_nothing_else(solved):
    blanked = blank_code(solved)
    assert (blanked.text, blanked.faults) == (BLANKS[solved], [])


def test_a_heading_is_no_marker():
    assert blank_markdown("# Solution of linear systems").faults == []


@pytest.mark.parametrize(
    "cell, fault",
    [
        ("\nx = 1\n# BEGIN SOLUTION\ny = 2", "line 2: `BEGIN SOLUTION` is not closed"),
        (
            "\n# BEGIN SOLUTION\nx = 1\n# BEGIN SOLUTION\ny = 2\n# END SOLUTION",
            "line 1: `BEGIN SOLUTION` is not",
        ),
        ("\ny = 2\n# END SOLUTION", "line 2: `END SOLUTION` closes nothing"),
        ("\n# SOLUTION\ny = 2", "line 1: `# SOLUTION` hides nothing"),
        ("\ny = 2  # SOLUTION: easy", "line 1: `# SOLUTION: easy` hides nothing"),
        ("\n# BEGIN SOLUTON\ny = 2", "line 1: `# BEGIN SOLUTON` hides nothing"),
        (" markdown\nWhy?\n**SOLUTION:** because", "line 2: `**SOLUTION:** because` hides nothing"),
    ],
)
def test_a_marker_that_is_wrong_stops_the_release(tmp_path, cell, fault):
    assignment = loaded(tmp_path, f"# %%{cell}\n# %%\n%%problem why\nkind: manual")
    with pytest.raises(UsageError, match=re.escape(f"hw.ipynb, cell 1, {fault}")):
        check_handout(assignment, [], sandbox=None)


@pytest.mark.parametrize(
    "cell, error",
    [
        ("%%problem b\npoints: 1\npionts: 2", "cell 2, line 3: unknown key `pionts`. Did you mean `points`?"),
        ("\n%%problem b\ncases:\n  - given: x = 1", "cell 2, line 3: `name` is missing"),
        ("%%problem b\nkind: essay", "cell 2, line 2: `kind` cannot be `essay`"),
        ("%%problem b\nb = 3", "cell 2, line 2: the cell needs lines of the form `key: value`"),
        ("%%problem q1.2", "cell 2, line 1: `call` is missing"),
        ("%%problem", "cell 2, line 1: write one id"),
        ("%%problem b points: 2", "cell 2, line 1: write one id"),
        ("%%problem total", "cell 2, line 1: `total` cannot be a problem's id"),
        ("%%problem a", "cell 2: cell 1 is also `%%problem a`"),
        ("b = 1\n%%problem b", "cell 2, line 2: `%%problem ID` must be the first line"),
        ("# %%problem b\n# cases: hidden ones", "cell 2, line 1: `%%problem ID` must be the first line"),
        ("%problem b", "cell 2, line 1: `%%problem ID` must be the first line"),
    ],
)
def test_an_error_names_the_cell_and_line(tmp_path, cell, error):
    with pytest.raises(UsageError, match=re.escape(f"hw.ipynb, {error}")):
        loaded(tmp_path, f"# %%\n%%problem a\n# %%\n{cell}")


def test_an_edit_changes_only_the_problems_that_it_bears_on(tmp_path):
    solved = "# %% markdown\nFirst\n# %%\na = 1\n# %%\n%%problem a\n# %%\nb = 2\n# %%\n%%problem b\n"

    def references(text):
        notebook = loaded(tmp_path, text).notebook
        return [notebook.reference(id) for id in "ab"]

    before = references(solved)
    assert (
        references(solved.replace("First", "Other").replace("%%problem a", "%%problem a\npoints: 2"))
        == before
    )
    after = references(solved.replace("b = 2", "b = 3"))
    assert after[0] == before[0] and after[1] != before[1]


def test_a_prompt_that_is_written_in_the_problem_reaches_the_handout(tmp_path):
    assignment = loaded(tmp_path, "# %%\n%%problem why\nkind: manual\nprompt: Why so?")
    cells = json.loads(assignment.starter_files()["hw.ipynb"])["cells"]
    assert cells[0]["source"] == ["Why so?"] and "Write your answer here" in cells[1]["source"][-1]


def test_the_data_is_what_the_notebook_reads_less_its_secrets(tmp_path):
    solved = """
        # %%
        import os, pathlib, sqlite3
        from steps import step
        for name in ["config.yaml", "hw.ipynb", "roster.csv", "private/key.csv", "secrets.json", "listed.txt"]:
            if os.path.exists(name):
                pathlib.Path(name).read_text()
        # %%
        from answers import best  # SOLUTION
        more = open(open("listed.txt").read()).read()
        open("log.txt", "a").write("more")
        sqlite3.connect("shop.db").execute("create table t (x)")
        open("https://example.org/far.csv?raw=1").read()
        open("../shared/up.csv").read()
        def later():
            return native.read_parquet("table.parquet")
        a = 1
        # %%
        %%problem a
    """
    names = "roster.csv private/key.csv secrets.json one.txt two.txt log.txt far.csv table.parquet ../shared/up.csv"
    files = dict.fromkeys(names.split(), "text") | {
        "listed.txt": "one.txt",
        "shop.db": b"",
        "answers.py": "best = 42\n",
        "steps.py": "def step():\n    return 42  # SOLUTION\n",
    }
    course = tmp_path / "course"
    assignment = loaded(course, solved, files)
    assert set(assignment.data) == {
        "listed.txt",
        "one.txt",
        "shop.db",
        "far.csv",
        "shared/up.csv",
        "table.parquet",
    }
    assert assignment.starter_files().keys() == {"hw.ipynb", "steps.py"}
    assert assignment.starter_files()["steps.py"] == b"def step():\n    return ...\n"
    assert ((course / "log.txt").read_text(), (course / "shop.db").read_bytes()) == ("text", b"")
    with pytest.raises(UsageError, match="cell 2: ../shared/up.csv is outside the notebook's folder"):
        check_handout(assignment, [], sandbox=None)

    write(course, {"listed.txt": "two.txt", "submissions/ada.py": ""})
    assert {"one.txt", "two.txt"} & load_assignment(course / "config.yaml").data.keys() == {"two.txt"}


def test_the_notebook_is_run_again_only_when_its_code_changes(tmp_path):
    solved = textwrap.dedent(f"""
        # %% markdown
        First
        # %%
        a = open({str(tmp_path / "runs")!r}, "a", buffering=1).write("run\\n")
        # %%
        %%problem a
        cases: [{{name: hidden, given: x = 1, hidden: true}}]
    """)
    for text in (solved, solved.replace("First", "Other"), solved + "points: 2"):
        assert loaded(tmp_path / "course", text).data == {}
    assert (tmp_path / "runs").read_text() == "run\n"


def test_the_handout_of_a_word_problem_shows_no_placeholder_and_no_formula(tmp_path):
    solved = "# %% markdown\nHow many days in $n weeks?\n# %%\n%%problem days\nkind: answer\ncall: $n * 7\nvary: {n: 2..50}"
    assignment = loaded(tmp_path, solved)
    key = assignment.specs["days"].build(assignment.context("days", sandbox=None))
    cells = json.loads(assignment.starter_files([key.for_students()])["hw.ipynb"])["cells"]
    text = "".join(line for cell in cells for line in cell["source"])
    assert "in … weeks" in text and "days = ..." in text and "* 7" not in text
