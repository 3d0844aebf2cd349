"""The files that a statement names in calls that read.

Libraries such as polars and h5py open files without Python's `open`, so watching that is not enough.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_READS = re.compile(r"(^|_)(im)?(read|load|scan|open)|File$|Dataset$")
_WRITE_MODE = re.compile(r"[wax][bt+]*")


def paths_read_by(statement: ast.AST, names: dict[str, Any]) -> Iterator[str]:
    """The first argument of each call that reads a file, if it can be known without running anything."""
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Name(function) | ast.Attribute(attr=function), [first, *rest], keywords):
                modes = [_known(each, names) for each in [*rest, *(keyword.value for keyword in keywords)]]
                path = _known(first, names)
                if _READS.search(function) and path and not any(map(_WRITE_MODE.fullmatch, modes)):
                    yield path


def _known(node: ast.expr, names: dict[str, Any]) -> str:
    match node:
        case ast.Constant(str(text)):
            return text if len(text) < 250 and text.isprintable() else ""
        case ast.Name(name) if isinstance(names.get(name), str | Path):
            return _known(ast.Constant(str(names[name])), names)
        case ast.FormattedValue(value):
            return _known(value, names)
        case ast.JoinedStr(parts):
            return "".join(_known(part, names) for part in parts)
        case ast.BinOp(left, ast.Add() | ast.Div() as operator, right):
            return ("/" if isinstance(operator, ast.Div) else "").join(
                _known(n, names) for n in (left, right)
            )
    return ""
