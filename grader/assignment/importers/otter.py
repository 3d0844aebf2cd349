"""Reading an Otter source: one for `otter assign`, or a solved notebook that has its tests beside it."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from grader.assignment.importers import otter_tests
from grader.assignment.importers.original import Original, OriginalQuestion, SavedNotebook, as_model_answer
from grader.assignment.importers.otter_cells import BOUNDARY, IGNORED_CELL, in_current_form, without_otter
from grader.assignment.notebook.cells import Cell
from grader.errors import UsageError
from grader.text import decode

_CHECK = re.compile(r"""^(?:_ *= *)?\w+\.(?:check|grade)\(\s*["'](?:.*/)?(.+?)(?:\.py)?["']""", re.MULTILINE)
_CLOSING_STEP = re.compile(r"^\w+\.(check_all|export|to_pdf)\(", re.MULTILINE)
_CLOSING_CELLS = ("check_all_cell", "export_cell")  # the settings that have Otter add them
_BAD_INPUT = (SyntaxError, ValueError, TypeError, KeyError, yaml.YAMLError)
# Settings that change a mark in Otter. The others say how it builds PDFs, images and zips.
_NOT_CARRIED_OVER = {
    "points_possible": "Otter scales the total to {}; here the total is the sum of the points",
    "score_threshold": "Otter gives all or nothing at a share of {}; here each point counts",
    "plugins": "Otter's plugins are not run: {}",
}


@dataclass
class _OpenQuestion:
    start: Cell
    config: dict[str, Any]
    tests: list[otter_tests.OtterTest] = field(default_factory=list)


def recognises(saved: SavedNotebook) -> bool:
    return _has_blocks(in_current_form(saved.cells)) or bool(_stored_tests(saved))


def read(saved: SavedNotebook) -> Original:
    cells = in_current_form(saved.cells)
    config = _assignment_config(saved, cells)
    if _has_blocks(cells):
        are_functions = _section(config, "tests").get("ok_format") is False
        parts = _parts_from_blocks(saved, cells, are_functions)
        if not any(isinstance(part, OriginalQuestion) and part.tests for part in parts):
            stored = _stored_questions(saved)  # old versions left the blocks in the notebook that they wrote
            parts = [
                stored.get(part.id, part) if isinstance(part, OriginalQuestion) else part for part in parts
            ]
    else:
        parts = _parts_from_checks(saved, cells)
    original = Original("Otter", saved.path, parts)
    original.files = [*(config.get("files") or []), *(config.get("student_files") or [])]
    original.secret_files = config.get("autograder_files") or []
    _add_seed(original, config)
    settings = config | _section(config, "generate")
    if settings.get("points_possible") == sum(
        part.points for part in parts if isinstance(part, OriginalQuestion)
    ):
        del settings["points_possible"]
    original.notes = [
        note.format(settings[key]) for key, note in _NOT_CARRIED_OVER.items() if settings.get(key)
    ]
    if any(_CLOSING_STEP.search(cell.text) for cell in cells) or any(map(config.get, _CLOSING_CELLS)):
        original.notes.append("Otter's check_all and export cells are left out; edit any text about them")
    if ignored := [str(cell.number) for cell in saved.cells if IGNORED_CELL.match(cell.text)]:
        original.notes.append(f"cells that start with `# IGNORE` are left out: {', '.join(ignored)}")
    return original


def _boundary(cell: Cell) -> re.Match[str] | None:
    return BOUNDARY.match(cell.text) if cell.kind == "raw" else None


def _has_blocks(cells: list[Cell]) -> bool:
    return any(boundary and boundary["block"] for boundary in map(_boundary, cells))


def _section(config: dict[str, Any], name: str) -> dict[str, Any]:
    """Otter takes `true` for a section with nothing set."""
    return config[name] if isinstance(config.get(name), dict) else {}


def _settings(saved: SavedNotebook, cell: Cell, text: str) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(text) or {})
    except _BAD_INPUT as error:
        raise saved.error(cell, f"Otter's settings here are not YAML keys and values ({error}).") from None


def _assignment_config(saved: SavedNotebook, cells: list[Cell]) -> dict[str, Any]:
    config: dict[str, Any] = {}
    if (generated := saved.path.with_name("otter_config.json")).is_file():
        config["generate"] = _settings(saved, cells[0], decode(generated.read_bytes()))
    for cell in cells:
        if (boundary := _boundary(cell)) and not boundary["block"]:
            own = _settings(saved, cell, cell.text)
            if own.get("config_file"):
                path = saved.path.parent / own["config_file"]
                if not path.is_file():
                    raise saved.error(cell, f"its config_file, {path}, is missing. Put it there.")
                config |= _settings(saved, cell, decode(path.read_bytes()))
            config |= own
    return config


def _parts_from_blocks(
    saved: SavedNotebook, cells: list[Cell], are_functions: bool
) -> list[Cell | OriginalQuestion]:
    parts: list[Cell | OriginalQuestion] = []
    blocks: list[str] = []  # those that are open, the innermost last
    question = None
    for cell in cells:
        boundary = _boundary(cell)
        if boundary and boundary["block"]:
            _open_or_close(saved, cell, boundary, blocks)
            if blocks and question is None:
                question = _OpenQuestion(cell, _settings(saved, cell, cell.text))
            elif question and not blocks:
                parts += _closed(saved, question)
                question = None
        elif question and blocks[-1] == "TESTS":
            if cell.text.strip():
                question.tests.append(_test_in(saved, cell, are_functions))
        elif not boundary and (kept := without_otter(cell)):
            is_answer = blocks[-1:] == ["SOLUTION"] and "otter_include" not in cell.metadata.get("tags", [])
            parts.append(_model_answer(kept) if is_answer and cell.kind != "code" else kept)
    if question:
        raise saved.error(question.start, "this question is not closed. Add `# END QUESTION` after it.")
    return parts


def _open_or_close(saved: SavedNotebook, cell: Cell, boundary: re.Match[str], blocks: list[str]) -> None:
    edge, block = boundary["edge"].upper(), boundary["block"].upper()
    if edge == "END" and blocks[-1:] == [block]:
        blocks.pop()
    elif edge == "BEGIN" and blocks == ([] if block == "QUESTION" else ["QUESTION"]):
        blocks.append(block)
    else:
        fix = f"Add `# END {blocks[-1]}` before it." if blocks else "Add `# BEGIN QUESTION` before it."
        raise saved.error(cell, f"`# {edge} {block}` is out of place. {fix}")


def _model_answer(cell: Cell) -> Cell:
    return replace(cell, kind="markdown", text=as_model_answer(cell.text))


def _test_in(saved: SavedNotebook, cell: Cell, are_functions: bool) -> otter_tests.OtterTest:
    if cell.kind != "code":
        raise saved.error(cell, "only code may stand between `# BEGIN TESTS` and `# END TESTS`. Move it.")
    try:
        return otter_tests.from_cell(cell.text, saved.outputs[cell.number], are_functions)
    except _BAD_INPUT as error:
        raise saved.error(cell, f"this test cannot be read ({error}). Fix it.") from None


def _closed(saved: SavedNotebook, found: _OpenQuestion) -> list[OriginalQuestion]:
    if found.config.get("name") is None:
        raise saved.error(found.start, "this question has no `name`. Give it one.")
    id, points, is_manual = str(found.config["name"]), found.config.get("points"), found.config.get("manual")
    try:
        if found.tests:
            tested = otter_tests.question_of(id, found.config, found.tests)
            note = f"it is both tested and manual, and its points are with `{id}`"
            return [tested, OriginalQuestion(f"{id}_manual", 0, notes=[note])] if is_manual else [tested]
        question = OriginalQuestion(id, float(sum(points) if isinstance(points, list) else points or 0))
    except _BAD_INPUT as error:
        raise saved.error(found.start, f"the points of `{id}` cannot be worked out: {error}.") from None
    if not is_manual:
        question.notes.append("it has no tests, so Otter gave it no mark; here staff mark it")
    if points is None:
        question.notes.append("it states no points, so it is worth 0")
    return [question]


def _stored_tests(saved: SavedNotebook) -> dict[str, Any]:
    """By question: the text of its file in tests/, or its entry in the notebook's metadata."""
    stored = dict(saved.metadata.get("otter", {}).get("tests") or {})
    if any(_CHECK.search(cell.text) for cell in saved.cells):
        files = sorted((saved.path.parent / "tests").glob("[!_]*.py"))
        stored |= {path.stem: decode(path.read_bytes()) for path in files}
    return stored


def _stored_questions(saved: SavedNotebook) -> dict[str, OriginalQuestion]:
    questions = {}
    for id, stored in _stored_tests(saved).items():
        try:
            questions[id] = otter_tests.from_file(id, stored)
        except _BAD_INPUT as error:
            raise UsageError(f"{saved.path}: the tests of `{id}` cannot be read ({error}).") from None
    return questions


def _parts_from_checks(saved: SavedNotebook, cells: list[Cell]) -> list[Cell | OriginalQuestion]:
    """A question ends at its last check. Otter runs the tests that have none at the end of the notebook."""
    questions = _stored_questions(saved)
    # Otter also stores a written question as a test with no cases, which must not be listed a second time.
    has_written = any(map(_ends_written_question, cells))
    places = {id: cells[-1].number for id in questions if questions[id].tests or not has_written}
    for cell in cells:
        checked = _CHECK.findall(cell.text) if cell.kind == "code" else []
        for id in [*checked, *cell.metadata.get("otter", {}).get("tests", [])]:
            if id not in questions:
                raise saved.error(
                    cell, f"`{id}` is checked here, but tests/{id}.py is missing. Put it there."
                )
            places[id] = cell.number
    parts: list[Cell | OriginalQuestion] = []
    for cell in cells:
        if _ends_written_question(cell):
            note = "this notebook holds neither its name nor its points, so it is worth 0"
            parts.append(OriginalQuestion(f"written_{cell.number}", 0, notes=[note]))
        if kept := without_otter(cell):
            tagged = "otter_assign_solution_cell" in cell.metadata.get("tags", [])
            parts.append(_model_answer(kept) if tagged and cell.kind != "code" else kept)
        parts += [questions[id] for id, number in places.items() if number == cell.number]
    return parts


def _ends_written_question(cell: Cell) -> bool:
    return cell.kind == "markdown" and "<!-- END QUESTION -->" in cell.text


def _add_seed(original: Original, config: dict[str, Any]) -> None:
    seed, generate = _section(config, "seed"), _section(config, "generate")
    variable = seed.get("variable") or generate.get("seed_variable")
    value = seed.get("autograder_value", generate.get("seed"))
    if value is None:
        return
    if not variable:  # it binds no name, since `random` may be numpy's in the notebook
        original.before_each_cell = (
            f'__import__("numpy").random.seed({value})\n__import__("random").seed({value})'
        )
        return
    original.before_each_cell = f"{variable} = {value}"
    assignment = re.compile(rf"^([ \t]*){re.escape(variable)}\s*=(?!=).*", re.MULTILINE)
    for cell in original.parts:
        if isinstance(cell, Cell) and cell.kind == "code" and "student_value" in seed:
            cell.text = assignment.sub(rf"\1{variable} = {seed['student_value']}", cell.text)
