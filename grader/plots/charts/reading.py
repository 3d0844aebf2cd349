"""From an Altair chart to its layers."""

import json
import re
from collections.abc import Iterator
from typing import Any

from grader.plots.description import Channel, FieldType, Layer

_SAME_MARK = {"circle": "point", "square": "point"}
_SAME_CHANNEL = {"fill": "color", "stroke": "color"}
_DECORATION = {"tooltip", "description", "href"}
# The settings that change what a chart says. All others, such as schemes, fonts and padding, are style.
_SETTINGS = {
    "scale": ("type", "zero", "domain", "domainMin", "domainMax", "domainMid", "reverse", "base", "exponent"),
    "bin": ("maxbins", "step", "steps", "extent", "binned", "anchor", "minstep"),
}
_PLAIN_SETTINGS = ("sort", "stack", "datum", "impute", "condition")
_MARK_SETTINGS = ("extent",)
_GENERATED_NAME = re.compile(r"\b(param|view|selector)_?[0-9a-f_]+\b")


def layers_of(chart: Any) -> list[Layer]:
    import altair

    with altair.data_transformers.enable("default", max_rows=None):
        spec = chart.to_dict(validate=False)
    return [_layer(whole) for whole in _views(spec, {"place": ""})]


def _views(spec: dict[str, Any], outer: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each part that has a mark, merged with what it inherits."""
    whole = {**outer, **spec, "encoding": {**outer.get("encoding", {}), **_encoding(spec)}}
    for key in ("transform", "params"):
        whole[key] = [*outer.get(key, []), *spec.get(key, [])]
    whole["titles"] = [*outer.get("titles", []), *_titles(spec.get("title"))]
    for key in ("hconcat", "vconcat", "concat"):
        for position, part in enumerate(spec.get(key, [])):
            yield from _views(part, {**whole, "place": f"{whole['place']}{key} {position + 1} "})
    for part in [*spec.get("layer", []), *([spec["spec"]] if "spec" in spec else [])]:
        yield from _views(part, whole)
    if "mark" in spec:
        yield whole
        if isinstance(spec["mark"], dict) and spec["mark"].get("point") not in (None, False, "transparent"):
            yield {**whole, "mark": "point"}


def _encoding(spec: dict[str, Any]) -> dict[str, Any]:
    """Its own channels. Faceting a chart and encoding `row` or `column` are the same thing."""
    facet = spec.get("facet", {})
    given = {**spec.get("encoding", {}), **({"facet": facet} if "field" in facet else facet)}
    channels = {}
    for name, encoding in given.items():
        for position, part in enumerate(encoding if isinstance(encoding, list) else [encoding]):
            part = _unselected(part)
            if (
                name in ("x", "y")
                and "value" in part
                or not {"field", "aggregate", "datum", "condition"}.isdisjoint(part)
            ):
                channels[_SAME_CHANNEL.get(name, name) + (f" {position + 1}" if position else "")] = part
    return channels


def _unselected(encoding: dict[str, Any]) -> dict[str, Any]:
    """Until the reader selects something, `alt.condition` shows its first branch."""
    branch = encoding.get("condition")
    if isinstance(branch, dict) and "param" in branch and branch.get("empty", True):
        return branch
    if branch:  # which rows meet a test says something, and the colours that they get do not
        tests = [each.get("test") for each in (branch if isinstance(branch, list) else [branch])]
        return {**encoding, "condition": tests}
    return encoding


def _titles(title: Any) -> list[str]:
    parts = [title.get("text"), title.get("subtitle")] if isinstance(title, dict) else [title]
    return [" ".join(map(str, part)) if isinstance(part, list) else str(part) for part in parts if part]


def _json(value: Any) -> str:
    """One text for one setting, whatever its spacing, its quotes and the names that Altair made up."""

    def tidy(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: tidy(item) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [tidy(item) for item in value]
        if isinstance(value, str):
            return _GENERATED_NAME.sub(r"\1", _tidy_expression(value) if "datum" in value else value)
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return json.dumps(tidy(value), sort_keys=True, ensure_ascii=False, default=str)


def _tidy_expression(text: str) -> str:
    text = re.sub(
        r"datum\['(\w+)'\]", r"datum.\1", text.replace('"', "'").replace("===", "==").replace("!==", "!=")
    )
    text = re.sub(r"('[^']*')|\s+", lambda match: match[1] or "", text)
    # Altair puts brackets round every comparison, where a person need not.
    text = re.sub(r"(^|&&|\|\||(?<![\w)])\()\(([^()&|]*[<>=][^()&|]*)\)(?=$|&&|\|\||\))", r"\1\2", text)
    return text[1:-1] if re.fullmatch(r"\([^()]*\)", text) else text


def _channel(encoding: dict[str, Any]) -> Channel:
    settings = {key: encoding[key] for key in _PLAIN_SETTINGS if key in encoding}
    for group, keys in _SETTINGS.items():
        if isinstance(given := encoding.get(group), dict):
            settings |= {f"{group}.{key}": given[key] for key in keys if key in given}
    guides = [encoding, *(encoding.get(key) or {} for key in ("axis", "legend", "header"))]
    for title in (text for guide in guides for text in _titles(guide.get("title"))):
        settings["title"] = title
    field, unit, aggregate = (encoding.get(key, "") for key in ("field", "timeUnit", "aggregate"))
    aggregate = (
        {"average": "mean"}.get(aggregate, aggregate) if isinstance(aggregate, str) else _json(aggregate)
    )
    stated_type = "quantitative" if aggregate in ("count", "distinct", "valid") else encoding.get("type")
    return Channel(
        field="" if aggregate == "count" else field if isinstance(field, str) else _json(field),
        type=next((kind for kind in FieldType if kind.value == stated_type), None),
        aggregate=aggregate,
        time_unit=unit if isinstance(unit, str) else _json(unit),
        binned=bool(encoding.get("bin")) or encoding.get("bin") == {},
        settings={key: _json(value) for key, value in settings.items()},
    )


def _layer(view: dict[str, Any]) -> Layer:
    mark = view["mark"] if isinstance(view["mark"], dict) else {"type": view["mark"]}
    shown = {name: each for name, each in view["encoding"].items() if name.split()[0] not in _DECORATION}
    channels = {name: _channel(encoding) for name, encoding in shown.items()}
    settings = {f"mark.{key}": _json(mark[key]) for key in _MARK_SETTINGS if key in mark}
    if str(mark.get("interpolate")).startswith("step"):  # other ways to join points only smooth the line
        settings["mark.interpolate"] = _json(mark["interpolate"])
    settings |= {key: _json(view[key]) for key in ("transform", "repeat", "projection") if view.get(key)}
    data = view.get("data") or {}
    rows = data.get("values", view.get("datasets", {}).get(data.get("name")))
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        settings["data"], rows = _json(rows if rows is not None else data), []
    # Only the columns that the chart mentions are kept: in an encoding, a sort order, a filter and so on.
    mentioned = " ".join(
        [*settings.values(), *(text for each in channels.values() for text in each.settings.values())]
    )
    fields = {channel.field.replace("\\", "") for channel in channels.values()}
    columns = {
        name: [_cell(row.get(name)) for row in rows]
        for name in dict.fromkeys(str(name) for row in rows for name in row)
        if name in fields or re.search(rf"(?<!\w){re.escape(name)}(?!\w)", mentioned)
    }
    if rows and not columns:  # a chart of nothing but a count
        columns[""] = [None] * len(rows)
    selections = [
        each["select"] for each in view["params"] if "select" in each and each.get("bind") != "scales"
    ]
    return Layer(
        mark=_SAME_MARK.get(mark["type"]) or mark["type"],
        place=view["place"].strip(),
        channels=channels,
        columns=columns,
        titles=view["titles"],
        tooltips=[
            _channel(each).field or "count()"
            for name, each in view["encoding"].items()
            if name.startswith("tooltip")
        ],
        selections=[each if isinstance(each, str) else each["type"] for each in selections],
        settings=settings,
    )


def _cell(value: Any) -> str | float | bool | None:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, (int, float)):
        return float(value)
    return str(value) if isinstance(value, str) else _json(value)
