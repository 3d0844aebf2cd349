"""Plots: every way of drawing the right picture passes, and no wrong picture does."""

import copy
import random
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn as sns
from drawings import FAMILIES, data, difference, drawn, reference
from matplotlib.figure import Figure

from grader.compare.figures import figures
from grader.figures import Sketch
from grader.plots.reading import drawn_by
from grader.plots.reference import in_words, required
from grader.reports import drawing

draw = cache(drawn)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_same_picture_passes_until_its_data_changes(family):
    first, *_ = ways = FAMILIES[family]["same"]
    right, changed = required(draw(first), first), reference(first, changed=True)
    for code in ways:
        found = difference(draw(code), right)
        assert found is None, f"{code}: {found.message or found.kind}"
        expected, yours, *_ = figures(difference(draw(code), changed), {})
        assert expected.traces or expected.png, code
        assert yours.traces or yours.png, code


@pytest.mark.parametrize("family", [name for name in FAMILIES if "wrong" in FAMILIES[name]])
def test_a_wrong_picture_fails_with_its_cause(family):
    first = FAMILIES[family]["same"][0]
    for code, cause in FAMILIES[family]["wrong"].items():
        found = difference(drawn(code), required(draw(first), first))
        assert found is not None, code
        assert cause in (found.message or found.kind), code
        # A hidden case shows only the kind.
        assert not any(character.isdigit() for character in found.kind) and "north" not in found.kind


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("plt.plot(d.b); plt.table([[1]])", "a Table"),
        ("plt.barbs(d.a, d.b, d.b, d.c)", "a Barbs"),
        ("plt.tripcolor(d.a, d.c, d.b, shading='gouraud')", "a TriMesh"),
        ("plt.plot(d.b); plt.figimage(np.eye(3))", "a FigureImage"),
        ("plt.figimage(np.eye(3))", "draws nothing"),
        ("plt.subplots(); plt.title('Rain')", "draws nothing"),
        ("alt.Chart(d)", "has no mark"),
    ],
)
def test_what_cannot_be_read_is_an_error_for_the_author(code, named):
    with pytest.raises(ValueError, match=named):
        reference(code)


def test_the_author_is_told_what_is_checked_and_not_what_seaborn_added():
    code = "sns.barplot(d, x='g', y='b', hue='h').set(title='Rain', yscale='log')"
    assert in_words(reference(code))[0] == (
        "checks the places and lengths of 6 bars, side by side; the names on the x axis, in any order; "
        "a log scale for y; the title 'Rain'"
    )


def test_the_authors_tolerance_applies():
    rounded, right = drawn("m.round(1).plot.bar()"), reference("m.plot.bar()")
    assert difference(rounded, right) and not difference(rounded, right, atol=0.05)


@pytest.mark.parametrize("fails", [False, True])
def test_reading_leaves_pyplot_as_it_was(fails):
    def call():
        plt.plot([1, 5, 2])
        plt.show()
        plt.close("all")
        plt.figure()
        assert not fails

    mine, current = plt.figure(), plt.figure()
    plt.plot([9, 9])
    before = plt.get_fignums(), plt.show, Figure.savefig
    if fails:
        pytest.raises(AssertionError, drawn_by, call)
    else:
        assert not difference(drawn_by(call), reference("plt.plot([1, 5, 2])"))
    assert (plt.get_fignums(), plt.show, Figure.savefig) == before
    assert plt.gcf() is current and len(current.axes[0].lines) == 1 and not mine.axes
    plt.close("all")


def test_an_open_figure_counts_once_the_call_draws_on_it():
    axes = plt.figure().subplots()
    assert not difference(drawn_by(lambda: axes.plot([1, 5, 2]) and None), reference("plt.plot([1, 5, 2])"))
    plt.close("all")


def test_a_closed_figure_is_read_from_a_variable():
    d = data()["d"]
    figure, both = plt.subplots(1, 2)
    both[0].plot(d.a, d.b)
    lines = both[1].plot(d.a, d.c)
    grid = sns.relplot(d.melt("a", ["b", "c"]), x="a", y="value", col="variable", kind="line")
    plt.close("all")
    code = FAMILIES["panels"]["same"][0]
    for held in figure, both, (figure, both), grid:
        assert not difference(drawn_by(lambda held=held: held), required(draw(code), code))
    for held in both[1], lines:
        assert not difference(drawn_by(lambda held=held: held), reference("plt.plot(d.a, d.c)"))


ODD_VALUES = [None, "", "<b>", "1e999", "2024-99", "9999999Y", -1, 2**70, 1e308, np.nan, [], [[]], {}, True]


def damaged(value, rng):
    """A copy with one part replaced, as only code written to cheat would send."""
    if isinstance(value, np.ndarray) and rng.random() < 0.8:
        value = value.copy()
        if value.size and value.dtype == float and rng.random() < 0.8:
            part = rng.choice([slice(None), slice(0, 1), slice(None, None, 2)])
            value[part] = rng.choice([np.nan, np.inf, -np.inf, 0, -1, 1e308, -1e308, 1e-320])
            return value
        return rng.choice([value[:0], value[:1], value[None], value.astype(object), np.ones(3)])
    if isinstance(value, (dict, list, tuple)) and len(value) and rng.random() < 0.97:
        value = list(value) if isinstance(value, tuple) else copy.copy(value)
        keys = list(value) if isinstance(value, dict) else range(len(value))
        key = max(
            rng.choices(keys, k=3),
            key=lambda key: isinstance(value[key], (dict, list, np.ndarray)) and len(value[key]) > 0,
        )
        value[key] = damaged(value[key], rng)
        return value
    return rng.choice(ODD_VALUES)


@pytest.mark.parametrize("family", FAMILIES)
def test_whatever_a_students_process_sends_is_judged_and_drawn(family, rounds=8):
    rng, first = random.Random(family), FAMILIES[family]["same"][0]
    right = required(draw(first), first)
    for _ in range(rounds):
        if found := difference(damaged(draw(rng.choice(FAMILIES[family]["same"])), rng), right):
            for figure in figures(found, {}):
                assert not isinstance(figure, Sketch) or drawing.plot(figure).height < 500
