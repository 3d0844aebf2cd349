"""The files of a student kit. All that it knows of a problem comes from `Key.for_students`."""

import json
import sys
from pathlib import Path

import msgspec

from grader.assignment.loading import KIT_KEY, Assignment
from grader.grading.kit_layout import KitKey
from grader.kinds import code
from grader.kinds.base import Key
from grader.records import FORMAT
from grader.release.wheel import build_wheel, template
from grader.text import number

_IMPORTS = "import numpy as np\nimport pandas as pd"


def kit_files(assignment: Assignment, secret_keys: list[Key], git_url: str | None) -> dict[str, bytes]:
    keys = [key.for_students() for key in secret_keys]
    title, python = assignment.config.title, ".".join(map(str, sys.version_info[:2]))
    files = dict(assignment.data)
    if git_url:
        requirement = f"grader @ git+{git_url.removeprefix('git+')}"
    else:
        name, wheel = build_wheel()
        files[f"tools/{name}"], requirement = wheel, f"./tools/{name}"
    for position, key in enumerate(keys):
        files[f"problems/{key.id}/{KIT_KEY}"] = msgspec.msgpack.encode(KitKey(FORMAT, position, key))
        for name in (Path(path).name for path in assignment.specs[key.id].data_files()):
            files[f"problems/{key.id}/data/{name}"] = assignment.data[name]
    if blanks := [question.blank for key in keys if (question := key.question(None))]:
        files["answers.yaml"] = "\n".join(blanks).encode()
    if functions := [key for key in keys if isinstance(key, code.Key)]:
        files["homework.py"] = _script(title, functions).encode()
        files["homework.ipynb"] = _notebook(title, functions).encode()
    files |= {
        "README.md": template("kit-README.md", title=title, problems="\n\n".join(map(_section, keys))),
        "config.yaml": f"title: {json.dumps(title, ensure_ascii=False)}\n".encode(),
        "requirements.txt": f"{requirement}\npytest\n".encode(),
        "test_checks.py": template("test_checks.py.txt"),
        ".github/workflows/check.yml": template("github.yml", python=python),
        ".gitlab-ci.yml": template("gitlab.yml", python=python),
        ".gitignore": b".venv/\n__pycache__/\n.ipynb_checkpoints/\n",
        ".gitattributes": b"*.msgpack binary\n*.whl binary\n",
    }
    return files | assignment.starter_files()


def _section(key: Key) -> str:
    points = f"{number(key.points)} point{'s' * (key.points != 1)}"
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


def _script(title: str, keys: list[code.Key]) -> str:
    def comment(text: str) -> str:
        return "\n".join(f"# {line}".rstrip() for line in text.strip().splitlines())

    blocks = [
        comment(f"{key.title}\n\n{key.prompt}") + f"\n{stub}"
        for key, stub in zip(keys, _stubs(keys), strict=True)
    ]
    return "\n\n\n".join([f"{comment(title)}\n\n{_IMPORTS}", *blocks]) + "\n"


def _notebook(title: str, keys: list[code.Key]) -> str:
    cells = [("markdown", f"# {title}"), ("code", f"import grader\n{_IMPORTS}")]
    for key, stub in zip(keys, _stubs(keys), strict=True):
        cells += [("markdown", _section(key)), ("code", stub), ("code", f'grader.check("{key.id}")')]
    unrun: dict[str, object] = {"outputs": [], "execution_count": None}
    notebook = {
        "cells": [
            {
                "id": f"cell-{n}",
                "cell_type": kind,
                "metadata": {},
                "source": text,
                **(unrun if kind == "code" else {}),
            }
            for n, (kind, text) in enumerate(cells)
        ],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
