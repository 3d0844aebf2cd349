"""The notebook that students get: the solved one, less its solutions, outputs and problem cells."""

import json
import keyword
import re
import textwrap
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from grader.assignment.notebook.cells import Cell
from grader.assignment.notebook.markers import Blanked, blank_code, blank_markdown
from grader.assignment.notebook.solved import NotebookQuestion, SolvedNotebook
from grader.kinds import answer, base, manual, quiz
from grader.kinds.placeholders import fill_markdown
from grader.submissions import written

# Other metadata may hold anything, such as the state of a widget that showed an answer.
_KEPT_METADATA = ("tags", "editable", "deletable", "slideshow")
_IMPORTS_GRADER = re.compile(r"^import (\w+, *)*grader\b(?! +as\b|\.)", re.MULTILINE)
_LINK = re.compile(
    r"""\]\(\s*<([^>\n]+)>|\]\(\s*([^\s)]+)|^ {0,3}\[[^]\n]+\]:\s*(\S+)|\b(?:src|href)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s>]+))""",  # noqa: E501
    re.MULTILINE,
)


def blanked(cell: Cell) -> Blanked:
    return blank_code(cell.text) if cell.kind == "code" else blank_markdown(cell.text)


def handout_cells(
    notebook: SolvedNotebook, specs: Mapping[str, base.Spec], keys: Mapping[str, base.Key]
) -> list[Cell]:
    """Each cell keeps the number that it has in the solved notebook, for messages."""
    cells: list[Cell] = []
    for id, question in notebook.questions.items():
        cells += _question_cells(question, specs[id], keys.get(id))
    last = max(question.end.number for question in notebook.questions.values())
    cells += filter(None, map(_for_students, notebook.cells[last:]))
    _import_grader(cells)
    for position, cell in enumerate(cells, 1):
        cell.id = cell.id or f"{written.HANDED_OUT}{position}"
        cell.metadata.setdefault(written.METADATA, {"handed_out": True})
    return cells


def links(cells: list[Cell]) -> Iterator[tuple[Cell, str]]:
    """The paths of the images and other files that the text links to."""
    for cell in cells:
        for match in _LINK.finditer(cell.text if cell.kind == "markdown" else ""):
            target = next(filter(None, match.groups()))
            if not re.match(r"[A-Za-z][\w+.-]*:|[/#]", target):
                yield cell, unquote(re.split("[?#]", target)[0])


def _for_students(cell: Cell) -> Cell | None:
    text = blanked(cell).text
    if not text.strip() and text != cell.text:
        return None
    return Cell(
        cell.kind,
        text if text == cell.text else text.strip("\n"),
        cell.number,
        metadata={name: cell.metadata[name] for name in _KEPT_METADATA if name in cell.metadata},
        attachments={n: image for n, image in cell.attachments.items() if f"attachment:{n}" in unquote(text)},
    )


def _question_cells(question: NotebookQuestion, spec: base.Spec, key: base.Key | None) -> list[Cell]:
    cells = list(filter(None, map(_for_students, question.cells)))
    solved = {cell.number for cell in question.cells if cell.kind == "code" and blanked(cell).solution}
    to_fill_in = [cell for cell in cells if cell.number in solved]
    prompt, number = spec.prompt.strip(), question.end.number
    if prompt not in question.prompt:
        position = cells.index(to_fill_in[-1]) if to_fill_in else len(cells)
        cells.insert(position, Cell("markdown", prompt, number))
    if isinstance(spec, manual.Spec):
        return _with_answer_cell(question, cells, to_fill_in)
    if isinstance(spec, answer.Spec) and spec.vary:  # each student's values are on their own sheet
        for cell in cells:
            if cell.kind == "markdown":
                cell.text = fill_markdown(cell.text, dict.fromkeys(spec.vary, "…"))
    if isinstance(spec, quiz.Spec):
        cells = _with_quiz_cells(question, cells, key.question(None) if key else None)
    return [*cells, Cell("code", f"grader.check({json.dumps(question.id, ensure_ascii=False)})", number)]


def _with_answer_cell(question: NotebookQuestion, cells: list[Cell], code: list[Cell]) -> list[Cell]:
    text = written.blank_answer(question.id, has_code=bool(code))
    reply = Cell("markdown", text, question.end.number)
    for position, cell in enumerate([reply, *code]):
        cell.id = f"{written.answer_cell_id(question.id)}-{position}"
        cell.metadata[written.METADATA] = {"answer": question.id}
    reply.metadata["deletable"] = False
    if cells and cells[-1] not in code:  # if the answer cell is deleted, what follows this one is the answer
        cells[-1].id = written.question_cell_id(question.id)
        cells[-1].metadata[written.METADATA] = {"question": question.id}
    return [*cells, reply]


def _with_quiz_cells(
    question: NotebookQuestion, cells: list[Cell], asked: base.Question | None
) -> list[Cell]:
    asked, number = asked or base.Question(), question.end.number
    choices = "\n".join(f"- **{letter}**: {choice}" for letter, choice in asked.choices.items())
    parts = [asked.text, asked.code and f"```python\n{asked.code}\n```", choices]
    text = "\n\n".join(filter(None, parts))
    shown = [Cell("markdown", text, number)] if text else []
    name = re.sub(r"\W", "_", question.id)
    if not name.isidentifier() or keyword.iskeyword(name):
        return [
            *cells,
            *shown,
            Cell("markdown", f"Answer in `answers.yaml`, after `{question.id}:`.", number),
        ]
    for position, cell in enumerate(cells):
        if cell.kind == "code" and re.search(rf"^{name} *=(?!=)", cell.text, re.MULTILINE):
            return [*cells[:position], *shown, *cells[position:]]  # the author wrote the answer cell
    return [*cells, *shown, Cell("code", _quiz_stub(name, asked.blank), number)]


def _quiz_stub(name: str, blank: str) -> str:
    """A problem's lines in a blank answers.yaml, as Python."""
    advice = [line for line in blank.splitlines() if line.startswith("#")]
    skeleton = "\n".join(blank.splitlines()[len(advice) + 1 :])
    if skeleton:
        return "\n".join([*advice, f'{name} = """', textwrap.dedent(skeleton), '"""'])
    return "\n".join([*advice, "# Put letters and words in quotes.", f"{name} = ..."])


def _import_grader(cells: list[Cell]) -> None:
    if not any(cell.kind == "code" and _IMPORTS_GRADER.search(cell.text) for cell in cells):
        first = next((position for position, cell in enumerate(cells) if cell.kind == "code"), None)
        if first is not None:
            cells.insert(first, Cell("code", "import grader"))
