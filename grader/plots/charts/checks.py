"""Comparing charts. What the reference states is required, and what it leaves out is mostly free."""

from collections import Counter

import numpy as np
import pandas as pd

from grader.compare.rules import Difference, Rules
from grader.plots.charts import tables
from grader.plots.checks.scene import pair_rows, tolerance
from grader.plots.description import Channel, FieldType, Layer
from grader.plots.words import number, plain, quoted
from grader.text import plural, shorten

# These change what the reader sees so much that they must agree even if only the student states them.
_DEFAULTS = {
    "scale.type": '"linear"',
    "scale.reverse": "false",
    "stack": '"zero"',
    "bin.maxbins": "10",
    "bin.step": "null",
    "bin.steps": "null",
    "bin.extent": "null",
}
_SAME_VALUE = {("stack", "true"): '"zero"', ("stack", "false"): "null"}
_IMPLIED = {"scale.zero": "true", "scale.base": "10", "sort": '"ascending"'}
_FACETS = ("row", "column", "facet", "xOffset", "yOffset")


def stated(settings: dict[str, str]) -> dict[str, str]:
    """Without those that only repeat a default."""
    defaults = _DEFAULTS | _IMPLIED
    given = {key: _SAME_VALUE.get((key, value), value) for key, value in settings.items()}
    return {key: value for key, value in given.items() if value != defaults.get(key)}


def same_chart(found: list[Layer], wanted: list[Layer], rules: Rules) -> None:
    # As in matplotlib, a kind of mark that the reference lacks is free: labels on the bars, or a rule.
    kinds, places = {layer.mark for layer in wanted}, {layer.place for layer in wanted}
    needed = [layer for layer in found if layer.mark in kinds or layer.place not in places]
    every, found = found, needed if len(needed) >= len(wanted) else found
    if len(found) != len(wanted):
        kind = "the number of layers is wrong" if found else "the chart has no mark"
        raise Difference(kind, f"{kind}: expected {plural(len(wanted), 'layer')}, got {len(found)}")
    if Counter(layer.place for layer in found) != Counter(layer.place for layer in wanted):
        raise Difference("the parts of the chart are laid out wrongly")
    left = dict(enumerate(found))
    for layer in wanted:
        candidates = [n for n in left if left[n].place == layer.place]
        differences = []
        for position in sorted(candidates, key=lambda n: left[n].mark != layer.mark):
            try:
                _same_layer(left[position], layer, rules)
            except Difference as difference:
                differences.append(difference)
            else:
                del left[position]
                break
        else:
            raise differences[0]
        _same_extras([other for other in every if other.place == layer.place], layer)


def _same_extras(found: list[Layer], wanted: Layer) -> None:
    """Titles, tooltips and selections may be on any layer of the same view."""
    titles = [text for layer in found for text in layer.titles]
    for text in wanted.titles:
        if plain(text) not in map(plain, titles):
            kind = "the title is wrong" if titles else "the chart has no title"
            raise Difference(
                kind, f"{kind}: expected {quoted(text)}" + (f", got {quoted(titles[0])}" if titles else "")
            )
    for field in wanted.tooltips:
        if not any(field in layer.tooltips for layer in found):
            raise Difference("the tooltip lacks a field", f"the tooltip should show {quoted(field)}")
    for selection in wanted.selections:
        if not any(selection in layer.selections for layer in found):
            raise Difference(
                "the chart lacks a selection", f"the chart needs a selection of type {selection}"
            )


def _same_layer(found: Layer, wanted: Layer, rules: Rules) -> None:
    if found.mark != wanted.mark:
        raise Difference(
            "the mark is wrong", f"expected mark_{wanted.mark}, got mark_{shorten(found.mark, 30)}"
        )
    for name in wanted.channels:
        if name not in found.channels:
            raise Difference(f"nothing is encoded as {name}")
    for name in (*_FACETS, "x", "y", "x2", "y2"):
        if name in found.channels and name not in wanted.channels:
            raise Difference(f"nothing should be encoded as {name}")
    for name, channel in wanted.channels.items():
        _same_channel(name, found.channels[name], channel, _in_one_order(name, found, wanted))
    if wanted.mark in ("line", "trail", "area"):
        _same_strands(found, wanted)
    # A table that was summed or renamed in pandas makes the same picture as one that Altair sums.
    if tables.is_exact(found) and tables.is_exact(wanted):
        theirs, ours = tables.shown(found)[list(wanted.channels)], tables.shown(wanted)
        if not _missing_row(theirs, ours, rules) and not _depends_on_other_columns(wanted):
            return
    for name, channel in wanted.channels.items():
        for what, got, right in (
            ("field", found.channels[name].field, channel.field),
            ("aggregate", found.channels[name].aggregate, channel.aggregate),
            ("time unit", found.channels[name].time_unit, channel.time_unit),
        ):
            if got != right:
                message = (
                    f"{name}: expected the {what} {quoted(right or 'none')}, got {quoted(got or 'none')}"
                )
                raise Difference(f"the {what} of {name} is wrong", message)
    for key in dict.fromkeys([*wanted.settings, *found.settings]):
        _same_setting(f"the chart's {key}", found.settings.get(key), wanted.settings.get(key))
    if problem := _missing_row(_source(found, wanted), _source(wanted, wanted), rules):
        raise Difference("the chart's data is wrong", f"the chart's data is wrong: {problem}")
    if tables.is_exact(wanted) and len(tables.shown(found)) != len(tables.shown(wanted)):
        raise Difference("an extra encoding splits the marks")


def _in_one_order(name: str, *layers: Layer) -> bool:
    """There are many ways to write a sort, so where we can, the orders that they give are compared."""
    if not all(tables.is_exact(layer) and tables.is_category(layer.channels[name]) for layer in layers):
        return False
    theirs, ours = (tables.categories(layer, name) for layer in layers)
    return ours is not None and theirs == ours


def _same_strands(found: Layer, wanted: Layer) -> None:
    """Each further field that is encoded breaks a line into several, and `order` joins it up differently."""
    fields = {channel.field for name, channel in wanted.channels.items() if name not in ("x", "y")}
    for name, channel in found.channels.items():
        same_already = {wanted.channels.get("x", channel).field} if name == "order" else fields
        splits = channel.field not in same_already and len(set(found.columns.get(channel.field, "ab"))) > 1
        if name not in wanted.channels and splits:
            raise Difference(f"nothing should be encoded as {shorten(name, 20)}")


def _depends_on_other_columns(layer: Layer) -> bool:
    return not set(layer.columns) <= {"", *(channel.field for channel in layer.channels.values())}


def _same_channel(name: str, found: Channel, wanted: Channel, in_one_order: bool) -> None:
    # Along an axis, nominal and ordinal categories look alike. As colours, they do not.
    alike = name in (*_FACETS, "x", "y") and {found.type, wanted.type} == {
        FieldType.NOMINAL,
        FieldType.ORDINAL,
    }
    if found.type != wanted.type and not alike:
        got, right = (channel.type.value if channel.type else "none" for channel in (found, wanted))
        raise Difference(f"the type of {name} is wrong", f"{name}: expected the type {right!r}, got {got!r}")
    if found.binned != wanted.binned:
        raise Difference(f"{name} should {'' if wanted.binned else 'not '}be binned")
    theirs, ours = stated(found.settings), stated(wanted.settings)
    implied = [key for key in wanted.settings if key in _IMPLIED]
    for key in dict.fromkeys([*ours, *implied, *(key for key in theirs if key in _DEFAULTS)]):
        if key == "sort" and in_one_order:
            continue
        if key != "title" or plain(theirs.get(key, f'"{found.field}"')) != plain(ours[key]):
            _same_setting(f"the {key} of {name}", theirs.get(key), ours.get(key))


def _same_setting(what: str, found: str | None, wanted: str | None) -> None:
    if found != wanted:
        got, right = (shorten(value, 120) if value else "the default" for value in (found, wanted))
        raise Difference(f"{what} is wrong", f"{what} is wrong: expected {right}, got {got}")


def _source(layer: Layer, wanted: Layer) -> pd.DataFrame:
    """The columns that the reference uses, read as it reads them."""
    categories = {channel.field for channel in wanted.channels.values() if tables.is_category(channel)}
    columns = {}
    for name, ours in wanted.columns.items():
        cells = layer.columns.get(name, [None] * tables.row_count(layer))
        is_text = name in categories or np.isnan(tables.as_numbers([c for c in ours if c is not None])).any()
        columns[name] = tables.as_text(cells) if is_text else tables.as_numbers(cells)
    return pd.DataFrame(columns)


def _missing_row(found: pd.DataFrame, wanted: pd.DataFrame, rules: Rules) -> str:
    """What is wrong with the rows, which may come in any order. Empty if nothing is."""
    if len(found) != len(wanted):
        return f"expected {plural(len(wanted), 'row')}, got {len(found):,}"
    if wanted.empty:
        return ""
    both = pd.concat([found, wanted], ignore_index=True)
    is_text = np.array([both[name].dtype != float for name in both])
    codes = [
        pd.factorize(both[name])[0] if text else both[name] for name, text in zip(both, is_text, strict=True)
    ]
    theirs, ours = np.split(np.column_stack(codes).astype(float), 2)
    allowed = np.where(is_text, 0, tolerance(ours, rules))
    if (missing := pair_rows(theirs, ours, allowed).missing) is None:
        return ""
    cells = [
        f"{name} = {quoted(cell) if isinstance(cell, str) else number(cell)}"
        for name, cell in wanted.iloc[missing].items()
    ]
    return f"no row has {', '.join(cells[:5])}"
