"""A written answer is found by its cell, whatever the student or their editor did to the notebook."""

import json

import pytest
from notebooks import loaded

from grader.submissions.answers import written_under
from grader.submissions.work import Work

SOLVED = """
    # %% markdown
    Why is it so?
    # %%
    %%problem q1.1
    kind: manual
    # %% markdown
    Draw it.
    # %%
    draw(1)  # SOLUTION
    # %%
    %%problem drawing
    kind: manual
"""


def markdown(source, **metadata):
    return {"cell_type": "markdown", "source": source, "metadata": metadata}


def found(cells, id, prompt="Why is it so?"):
    work = Work("ada", {"hw.ipynb": json.dumps({"cells": cells}).encode()}, ["q1.1", "drawing"])
    return [" ".join(answer.text.split()) for answer in written_under(work, id, prompt)]


@pytest.fixture
def cells(tmp_path):
    """The question, its answer cell, `import grader`, and so on."""
    return json.loads(loaded(tmp_path, SOLVED).starter_files()["hw.ipynb"])["cells"]


def untouched(cell):
    pass


def ids_renewed(cell):
    cell["id"] = "x"


def metadata_dropped(cell):
    cell["metadata"] = {}


def id_moved_to_metadata(cell):
    cell["metadata"] = {"id": cell.pop("id")}


@pytest.mark.parametrize("editor", [untouched, ids_renewed, metadata_dropped, id_moved_to_metadata])
def test_the_answer_survives_editors_and_edits(cells, editor):
    for cell in cells:
        editor(cell)
    question, answer, *rest = cells
    rewritten = {**answer, "source": "# My heading\nBecause."}
    assert found(cells, "q1.1") == [""]
    assert found([rewritten, *rest], "q1.1") == ["# My heading Because."]
    assert found([question, answer, markdown("Because."), markdown("And so."), *rest], "q1.1") == [
        "Because. And so."
    ]
    assert found([question, markdown("Because."), *rest], "q1.1") == ["Because."]
    assert found([{**question, "source": "Why is it so?\nBecause."}, answer, *rest], "q1.1") == ["Because."]


def test_with_neither_ids_nor_metadata_the_comment_in_the_cell_finds_it(cells):
    bare = [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in cells]
    bare[1]["source"][-1] = "Because."
    assert found(bare, "q1.1") == ["Because."]


def test_code_that_staff_mark_is_part_of_the_answer(cells):
    assert found(cells, "drawing", "Draw it.") == [""]
    cells[-2]["source"], cells[-1]["source"] = "draw(2)", "It rises."
    assert found(cells, "drawing", "Draw it.") == ["```python draw(2) ``` It rises."]


def test_in_otters_handout_it_lies_between_the_markers_round_the_prompt():
    cells = [
        markdown("<!-- BEGIN QUESTION -->\n\n**Question 1.** Draw it.\nBe brief."),
        markdown("_Type your answer here, replacing this text._"),
        markdown("<!-- END QUESTION -->\n\nA story.\n\n<!-- BEGIN QUESTION -->\n\nWhy is it so?\nBe brief."),
        markdown("Because."),
        markdown("<!-- END QUESTION -->\n\nThe end."),
    ]
    assert found(cells, "q1.1", "A story.\n\nWhy is it so?\nBe brief.") == ["Because."]
    assert found(cells, "drawing", "**Question 1.** Draw it.\nBe brief.") == [""]


def test_in_nbgraders_handout_it_has_the_grade_id():
    cells = [
        markdown("Because.", nbgrader={"grade_id": "q1.1", "solution": True}),
        markdown("YOUR ANSWER HERE", nbgrader={"grade_id": "q11", "solution": True}),
        markdown("Draw it.", nbgrader={"grade_id": "drawing", "task": True}),
        markdown("It rises."),
        markdown("The end.", nbgrader={"grade_id": "end", "locked": True}),
    ]
    assert [found(cells, id) for id in ("q1.1", "q11", "drawing")] == [["Because."], [""], ["It rises."]]
