"""Strict reading of YAML specs into typed records, with the line of every mistake.

The field's type decides what a scalar means, so `no`, `1e-6` and `[1, 2]` are what the author meant.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import msgspec
import yaml

from grader.errors import UsageError
from grader.text import closest, decode, shorten

MAX_BYTES = 1_000_000
MAX_NODES = 100_000
MAX_NESTING = 50
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TABS = re.compile(r"^\t+|(?<=[:-])\t+|\t+$", re.MULTILINE)
_CUT_SHORT = re.compile(r" #\S")  # "Question #3", unlike a comment
T = TypeVar("T")


class Section(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A mapping in a spec. A lone scalar stands for its first field, as in `compare: labels`.

    A ValueError from `__post_init__` is reported at the mapping's line. A field whose encoded name starts
    with `_` is filled in by the grader, and is no part of the spec.
    """


class SpecCell(NamedTuple):
    """YAML in a notebook. Unlike a file, it may be empty."""

    number: int
    text: str


class SpecFile:
    """One YAML file, or one cell of a notebook. `read` types it, and `error` points into it."""

    def __init__(self, path: Path, cell: SpecCell | None = None) -> None:
        self.path, self._cell = path, cell
        self.place = f"{path}, cell {cell.number}" if cell else str(path)
        self._whole = "the cell" if cell else "the file"
        self._visited = 0
        if (len(cell.text) if cell else path.stat().st_size) > MAX_BYTES:
            limit = f"a spec may have {MAX_BYTES:,} bytes"
            raise UsageError(f"{self.place}: {limit}. Move data to a file of its own.")
        typed = cell.text if cell else decode(path.read_bytes())
        typed = typed.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
        if (tab := re.search(r"(?m)^\t+[^\s#]", typed)) and re.search(r"(?m)^ +[^\s#]", typed):
            message = "this line is indented with a tab, and others with spaces. Use spaces throughout."
            raise self._at(typed.count("\n", 0, tab.start()), message)
        self._text = _TABS.sub(lambda tabs: "    " * len(tabs[0]), typed)
        self._root = self._compose()

    def read(self, shape: type[T]) -> T:
        return self._convert(self._root, shape, self._whole)

    def read_tagged(self, shapes: Mapping[str, type[T]], tag: str) -> T:
        """Read as the shape that the file's `tag` key names."""
        entries = self._entries(self._root, self._whole)
        if tag not in entries:
            raise self.error(f"`{tag}` is missing. Add `{tag}:` with one of {', '.join(shapes)}.")
        return self.read(shapes[self._choose(entries[tag][1], list(shapes), tag)])

    def set_default(self, key: str, value: str) -> str:
        """Read as if `key: value` were written, unless the key is. Gives the key's value as typed."""
        entries = self._entries(self._root, self._whole)
        if key in entries:
            return self._scalar(entries[key][1], key)
        mark = self._root.start_mark
        name, text = (yaml.ScalarNode("", each, mark, mark, style='"') for each in (key, value))
        self._root.value.append((name, text))
        return value

    def error(self, message: str, *keys: str | int) -> UsageError:
        """An error at the line of `keys`, such as "cases", 2, "given", or as near as the file goes."""
        node = self._root
        for key in keys:
            if isinstance(node, yaml.MappingNode):
                node = next((value for name, value in node.value if name.value.lower() == key), node)
            elif isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
        return self._at(node.start_mark.line, message)

    def _at(self, line: int, message: str) -> UsageError:
        return UsageError(f"{self.place}, line {line + 1}: {message}")

    def _compose(self) -> yaml.Node:
        try:
            root = yaml.compose(self._text, _Loader)
        except yaml.MarkedYAMLError as error:
            # An unclosed quote or a key with no colon is noticed later than it starts.
            started = (error.context or "").startswith(("while scanning", "while parsing a flow"))
            mark = (started and error.context_mark) or error.problem_mark
            line = mark.line if mark else 0
            fix = _syntax_fix(self._text.split("\n")[min(line, self._text.count("\n"))])
            raise self._at(line, f"this is not valid YAML ({error.problem}). {fix}") from None
        except yaml.YAMLError:
            raise UsageError(f"{self.place}: this is not UTF-8 text. Save it as UTF-8.") from None
        if root is None and self._cell:
            root = yaml.compose("{}", _Loader)
        if root is None:
            raise self._at(0, "the file is empty. Start it with `title:`.")
        return root

    def _convert(self, node: yaml.Node, shape: Any, name: str) -> Any:
        self._visited += 1
        if self._visited > MAX_NODES:
            raise self._at(node.start_mark.line, f"a spec may expand to {MAX_NODES:,} values.")
        if get_origin(shape) in (Union, UnionType):
            (shape,) = (option for option in get_args(shape) if option is not NoneType)
        bare = get_args(shape)[0] if get_origin(shape) is Annotated else shape
        if get_origin(bare) is list:
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            value: Any = [self._convert(item, get_args(bare)[0], name) for item in items]
        elif get_origin(bare) is dict:
            entries = self._entries(node, name, fold=False).items()
            value = {key: self._convert(item, get_args(bare)[1], key) for key, (_, item) in entries}
        elif get_origin(bare) is Literal:
            return self._choose(node, get_args(bare), name)
        elif issubclass(bare, Section):
            return self._section(node, bare, name)
        elif bare is bool:
            return _BOOLEANS[self._choose(node, list(_BOOLEANS), name)]
        else:
            value = self._scalar(node, name)
        try:
            return msgspec.convert(_python_number(value, bare), shape, strict=False)
        except ValueError as error:
            wanted = {int: "a whole number", float: "a number"}.get(bare, "a valid value")
            raise self._at(
                node.start_mark.line, f"`{name}` needs {wanted}, not `{shorten(str(value), 40)}` ({error})."
            ) from None

    def _section(self, node: yaml.Node, shape: type[Section], name: str) -> Section:
        fields = _fields(shape)
        if isinstance(node, yaml.ScalarNode) and node is not self._root:
            entries = {next(iter(fields)): (node, node)}
        else:
            entries = self._entries(node, name)
            entries.pop(shape.__struct_config__.tag_field or "", None)
        values = {}
        for key, (key_node, item) in entries.items():
            if key not in fields:
                guess = closest(key, fields)
                fix = (
                    f"Did you mean `{guess}`?"
                    if guess
                    else f"Check its indentation. Here go {', '.join(fields)}."
                )
                raise self._at(key_node.start_mark.line, f"unknown key `{shorten(key, 40)}`. {fix}")
            if item.value != "" or getattr(item, "style", None):
                values[fields[key].name] = self._convert(item, fields[key].type, key)
            elif isinstance(fields[key].default, (int, float)):
                raise self._at(
                    key_node.start_mark.line, f"`{key}` has no value. Give one, or remove the line."
                )
        for key, field in fields.items():
            if field.required and field.name not in values:
                raise self._at(node.start_mark.line, f"`{key}` is missing from {name}. Add `{key}: ...`.")
        try:
            return shape(**values)
        except ValueError as error:
            raise self._at(node.start_mark.line, str(error)) from None

    def _entries(self, node: yaml.Node, name: str, fold: bool = True) -> dict[str, tuple[Any, Any]]:
        if not isinstance(node, yaml.MappingNode):
            raise self._at(node.start_mark.line, f"{name} needs lines of the form `key: value`.")
        entries: dict[str, tuple[Any, Any]] = {}
        for key_node, item in node.value:
            key = self._scalar(key_node, "a key")
            key = key.lower() if fold else key
            if key in entries:
                first = entries[key][0].start_mark.line + 1
                raise self._at(key_node.start_mark.line, f"duplicate key `{key}`. Keep this or line {first}.")
            entries[key] = (key_node, item)
        return entries

    def _scalar(self, node: yaml.Node, name: str) -> str:
        if isinstance(node, yaml.ScalarNode):
            if not node.style and _CUT_SHORT.match(self._text, node.end_mark.index):
                raise self._at(
                    node.end_mark.line, f"YAML drops the text from `#` on. Write it under `{name}: |`."
                )
            return node.value
        if getattr(node, "flow_style", False):  # `expect: [1, 2]` is Python, not a YAML list
            return self._text[node.start_mark.index : node.end_mark.index]
        raise self._at(
            node.start_mark.line, f"`{name}` needs one value. For several lines of text, write `{name}: |`."
        )

    def _choose(self, node: yaml.Node, options: Any, name: str) -> str:
        typed = self._scalar(node, name)
        if typed.lower() not in options:
            message = f"`{name}` cannot be `{shorten(typed, 40)}`. Write one of {', '.join(options)}."
            raise self._at(node.start_mark.line, message)
        return typed.lower()


class _Loader(yaml.BaseLoader):
    """Leaves every scalar as text, and bounds nesting."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise yaml.MarkedYAMLError(problem=f"over {MAX_NESTING} levels", problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


@cache
def _fields(shape: type[Section]) -> dict[str, msgspec.structs.FieldInfo]:
    fields = msgspec.structs.fields(shape)
    return {field.encode_name: field for field in fields if not field.encode_name.startswith("_")}


def _python_number(value: Any, shape: Any) -> Any:
    """`.5`, `08` and `1_000` are numbers too."""
    if shape not in (int, float):
        return value
    try:
        parsed = float(value)
    except ValueError:
        raise ValueError("use digits, with a point for decimals") from None
    if parsed - parsed != 0:
        raise ValueError("it must be finite")
    return parsed


def _syntax_fix(line: str) -> str:
    if match := re.match(r"\s*(?:- )?(\w+):\s+([^\w\s].*|.*:(\s.*)?)$", line):
        return f"Put the text on its own line, indented, under `{match[1]}: |`, or quote all of it."
    return "Check the indentation, and that each key has a colon and a space after it."
