"""The script and the notebook that students start from, and the set-up cell of every notebook."""

import json
from pathlib import PurePosixPath

from grader.errors import UsageError
from grader.kinds import code
from grader.kinds.base import Key
from grader.text import decode, number

SET_UP = "tools/set_up.ipy"  # not a .py file, which a check would read as the student's work
_SET_UP_HEADING = "# Run this cell first: it sets up the checks."
_IMPORTS = "import numpy as np\nimport pandas as pd"


def section(key: Key) -> str:
    points = "1 point" if key.points == 1 else f"{number(key.points)} points"
    parts = [f"### {key.title} (`{key.id}`, {points})", key.prompt]
    if question := key.question(None):
        parts += [question.text, question.code and f"```python\n{question.code}\n```"]
        parts += ["\n".join(f"- {letter}: {choice}" for letter, choice in question.choices.items())]
        parts += ["Answer in `answers.yaml`."]
    return "\n\n".join(filter(None, parts))


def _stubs(keys: list[code.Key]) -> list[str]:
    """A name that two problems grade is defined once."""
    seen: set[str] = set()
    stubs = []
    for key in keys:
        stubs.append("\n\n\n".join(stub for name, stub in key.starter.items() if name not in seen))
        seen.update(key.starter)
    return stubs


def script(title: str, keys: list[code.Key]) -> str:
    def comment(text: str) -> str:
        return "\n".join(f"# {line}".rstrip() for line in text.strip().splitlines())

    # With a cell for each problem, a table keeps its mark when a later answer changes it.
    blocks = [
        "# %%\n" + comment(f"{key.title}\n\n{key.prompt}") + f"\n{stub}"
        for key, stub in zip(keys, _stubs(keys), strict=True)
    ]
    return "\n\n\n".join([f"{comment(title)}\n\n{_IMPORTS}", *blocks]) + "\n"


def notebook(title: str, keys: list[code.Key]) -> str:
    cells = [("markdown", f"# {title}"), ("code", _IMPORTS)]
    for key, stub in zip(keys, _stubs(keys), strict=True):
        cells += [("markdown", section(key)), ("code", stub), ("code", f'grader.check("{key.id}")')]
    return json.dumps(
        {
            "cells": [_cell(kind, text) | {"id": f"cell-{n}"} for n, (kind, text) in enumerate(cells)],
            "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
    )


def with_set_up(name: str, content: bytes, zip_name: str) -> bytes:
    """The notebook with the set-up cell on top, in place of one that staff copied from an earlier kit."""
    try:
        document = json.loads(decode(content))
        cells = [cell for cell in document["cells"] if _SET_UP_HEADING not in "".join(cell["source"])]
        has_ids = int(document.get("nbformat_minor", 0)) >= 5  # earlier versions forbid them
    except (ValueError, LookupError, TypeError):
        raise UsageError(f"starter/{name} is not a whole notebook. Open it in Jupyter and save it.") from None
    set_up = _cell("code", _set_up_code(zip_name, depth=len(PurePosixPath(name).parts) - 1))
    if has_ids:
        set_up["id"] = "grader-set-up"
    document["cells"] = [set_up, *cells]
    return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"


def _set_up_code(zip_name: str, depth: int) -> str:
    """Grading skips `%run`, and what is left of this cell does nothing there."""
    quoted = json.dumps(zip_name, ensure_ascii=False)
    missing = f"The kit is missing. Upload {zip_name} beside this notebook, and run this cell again."
    lines = [
        _SET_UP_HEADING,
        f"# On Colab or a JupyterHub, upload {zip_name} beside this notebook before you do.",
        "import os, zipfile",
        f"if os.path.exists({quoted}):",
        f'    zipfile.ZipFile({quoted}).extract("{SET_UP}")',
        f'if os.path.exists("{SET_UP}"):',
        f"    %run {SET_UP}",
    ]
    if depth:
        above = "../" * depth + SET_UP
        lines += [f'elif os.path.exists("{above}"):', f"    %run {above}"]
    return "\n".join(
        [*lines, "else:", f"    print({json.dumps(missing, ensure_ascii=False)})", "import grader"]
    )


def _cell(kind: str, text: str) -> dict[str, object]:
    cell: dict[str, object] = {"cell_type": kind, "metadata": {}, "source": text}
    return cell | {"outputs": [], "execution_count": None} if kind == "code" else cell
