"""Altair charts, by their layers' marks, encodings and data. Styling and tooltips are free."""

from collections.abc import Iterator
from typing import Any

from grader.compare import values
from grader.compare.describe import brief
from grader.compare.rules import Criteria, Difference
from grader.text import plural

_SAME_MARK = {"circle": "point", "square": "point"}
_SAME_CHANNEL = {"fill": "color", "stroke": "color"}
_DECORATION = {"tooltip", "description", "href"}


def same_chart(actual: Any, expected: dict[str, Any], criteria: Criteria) -> None:
    if not (isinstance(actual, dict) and "<chart>" in actual):
        raise values.wrong_type(actual, expected)
    wanted = list(_layers(expected["<chart>"], {}))
    try:
        found = list(_layers(actual["<chart>"], {}))
        if len(found) != len(wanted):
            kind = "the number of layers is wrong" if found else "the chart has no mark"
            raise Difference(kind, f"{kind}: expected {plural(len(wanted), 'layer')}, got {len(found)}")
        for layer in wanted:
            differences = [_difference(candidate, layer, criteria) for candidate in found]
            if all(differences):
                raise next(filter(None, differences))
            del found[differences.index(None)]
    except (LookupError, TypeError, AttributeError, ValueError):  # not what Altair makes
        raise Difference("the result is not a valid chart") from None


def _layers(spec: dict[str, Any], inherited: dict[str, Any]) -> Iterator[dict[str, Any]]:
    own = {
        _SAME_CHANNEL.get(name, name): _unselected(encoding)
        for name, encoding in spec.get("encoding", {}).items()
        if name not in _SAME_CHANNEL or "value" not in encoding  # a fixed outline is only styling
    }
    layer = {**inherited, **spec, "encoding": {**inherited.get("encoding", {}), **own}}
    layer["transform"] = [*inherited.get("transform", []), *spec.get("transform", [])]
    parts = [part for key in ("layer", "hconcat", "vconcat", "concat") for part in spec.get(key, [])]
    for part in parts + ([spec["spec"]] if "spec" in spec else []):
        yield from _layers(part, layer)
    if "mark" in spec:
        yield layer


def _unselected(encoding: Any) -> Any:
    """Until the reader selects something, `alt.condition` shows its first branch."""
    branch = encoding.get("condition") if isinstance(encoding, dict) else None
    shown = isinstance(branch, dict) and "field" in branch and "param" in branch and branch.get("empty", True)
    return branch if shown else encoding


def _difference(found: dict[str, Any], wanted: dict[str, Any], criteria: Criteria) -> Difference | None:
    if _mark(found) != _mark(wanted):
        return Difference("the mark is wrong", f"expected mark_{_mark(wanted)}, got {brief(_mark(found))}")
    channels = {
        name: e for name, e in wanted["encoding"].items() if name not in _DECORATION and "value" not in e
    }
    for name, encoding in channels.items():
        theirs = found["encoding"].get(name)
        if theirs is None:
            return Difference(f"nothing is encoded as {name}")
        for key in ("field", "type", "aggregate", "timeUnit", "bin"):
            got, expected = (bool(e.get(key)) if key == "bin" else e.get(key) for e in (theirs, encoding))
            if got != expected:
                message = f"{name}: expected the {key} {brief(expected)}, got {brief(got)}"
                return Difference(f"the {key} of {name} is wrong", message)
    if found["transform"] != wanted["transform"] or found.get("facet") != wanted.get("facet"):
        return Difference("the chart's transforms or facets are wrong")
    try:
        values.same_items(_rows(found, channels), _rows(wanted, channels), criteria)
    except Difference as difference:
        difference.within("the chart's data").kind = "the chart's data is wrong"
        return difference
    return None


def _mark(layer: dict[str, Any]) -> str:
    mark = layer["mark"] if isinstance(layer["mark"], str) else layer["mark"]["type"]
    return _SAME_MARK.get(mark, mark)


def _rows(layer: dict[str, Any], channels: dict[str, Any]) -> list[tuple[Any, ...]]:
    """The plotted fields alone. A category is the same as a number or as text."""
    data = layer.get("data", {})
    rows = data["values"] if "values" in data else layer.get("datasets", {}).get(data.get("name"), [])
    fields = [
        (e["field"], e.get("type") in ("nominal", "ordinal")) for e in channels.values() if "field" in e
    ]
    return [
        tuple(str(row.get(name)).removesuffix(".0") if as_text else row.get(name) for name, as_text in fields)
        for row in rows
    ]
