"""Cluster labels up to renumbering, and labels with centres under one matching."""

from collections import Counter
from itertools import combinations, count
from typing import Any

import numpy as np

from grader.compare import values
from grader.compare.describe import brief, ordinal
from grader.compare.numbers import as_array, is_missing, is_number
from grader.compare.rules import Criteria, Difference
from grader.text import plural


def same_labels(actual: Any, expected: Any, criteria: Criteria) -> dict[Any, Any]:
    """Gives the reference's label for each of the student's."""
    wanted = as_array(np.asarray(expected))
    found = values.to_array(actual, wanted)
    values.same_shape(found, wanted, criteria)
    theirs, ours = found.ravel().tolist(), wanted.ravel().tolist()
    if not all(
        isinstance(label, str) or (is_number(label) and not is_missing(label)) for label in _distinct(theirs)
    ):
        raise Difference("a label is missing, or is not a number", expected=wanted, actual=found)
    matching: dict[Any, Any] = {}
    pairs, taken = Counter(zip(theirs, ours, strict=True)), set()
    for (their, our), _ in pairs.most_common():
        if their not in matching and our not in taken:
            matching[their] = our
            taken.add(our)
    if len(pairs) == len(matching):
        return matching
    spare = [their for their in dict.fromkeys(theirs) if their not in matching]
    matching.update(zip(spare, set(ours) - taken, strict=False))
    for a, b in combinations(list(dict.fromkeys(theirs))[:50], 2):  # so as to blame as few points as we can
        for_a, for_b = matching.get(a), matching.get(b)
        if pairs[a, for_b] + pairs[b, for_a] > pairs[a, for_a] + pairs[b, for_b]:
            matching[a], matching[b] = for_b, for_a
    renumbered = _renumbered(ours, theirs, matching)
    marked = np.array([their != our for their, our in zip(theirs, renumbered, strict=True)])
    kind, blind = "a point is in the wrong cluster", f"point {marked.argmax()} is in the wrong cluster"
    message = f"{blind} ({marked.sum():,} of {marked.size:,} are)"
    if len(set(theirs)) != len(set(ours)):
        kind = "the number of clusters is wrong"
        message = f"expected {plural(len(set(ours)), 'cluster')}, got {len(set(theirs))}"
        blind = f"{kind}: got {len(set(theirs))}"
    shown = np.array(renumbered, None if all(type(label) is int for label in renumbered) else object)
    raise Difference(
        kind, message, shown.reshape(wanted.shape), found, marked.reshape(wanted.shape), blind=blind
    )


def _renumbered(ours: list[Any], theirs: list[Any], matching: dict[Any, Any]) -> list[Any]:
    """The expected labels in the student's numbering, so that they differ only at misplaced points."""
    names = {
        our: int(their) if isinstance(their, float) and their.is_integer() else their
        for their, our in matching.items()
    }
    used = set(theirs)
    unused = (number for number in count() if number not in used)
    for our in dict.fromkeys(ours):
        if our not in names:
            names[our] = next(unused)
    return [names[our] for our in ours]


def _distinct(labels: list[Any]) -> set[Any]:
    try:
        return set(labels)
    except TypeError:
        return {None}


def same_clustering(actual: Any, expected: Any, criteria: Criteria) -> None:
    """A tuple that holds centres (2-D), labels (1-D) and anything else, such as a count."""
    if not isinstance(actual, (tuple, list)):
        raise values.wrong_type(actual, expected)
    values.same_length(actual, expected)
    dimensions = [np.ndim(item) for item in expected]
    centers_at, labels_at = dimensions.index(2), dimensions.index(1)
    wanted = np.asarray(expected[centers_at])
    part = "centres"
    try:
        found = values.to_array(actual[centers_at], wanted)
        values.same_shape(found, wanted, criteria)
        part = "labels"
        matching = same_labels(actual[labels_at], expected[labels_at], criteria)
        _number_the_centers(matching, len(wanted))
        part = "centres"
        _same_centers(found, wanted, {int(our): int(their) for their, our in matching.items()}, criteria)
        for position in sorted(set(range(len(expected))) - {centers_at, labels_at}):
            part = f"the clusters are right, but not the {ordinal(position + 1)} thing that you return"
            values.same_value(actual[position], expected[position], criteria)
    except Difference as difference:
        difference.within(part).kind = f"{part}: {difference.kind}"
        raise


def _number_the_centers(matching: dict[Any, Any], centers: int) -> None:
    for label in matching:
        if isinstance(label, complex) or label not in range(centers):
            from_one = all(other in range(1, centers + 1) for other in matching)
            kind = "they count from 1, not from 0" if from_one else "one is not the position of a centre"
            raise Difference(kind, f"{kind} (got {brief(label)}, with {centers} centres)")


def _same_centers(found: np.ndarray, wanted: np.ndarray, theirs: dict[int, int], criteria: Criteria) -> None:
    spare = [row for row in range(len(wanted)) if row not in theirs.values()]
    for our in sorted(set(range(len(wanted))) - theirs.keys()):  # centres that no point belongs to
        theirs[our] = next(
            (row for row in spare if values.agree(found[row], wanted[our], criteria)), spare[0]
        )
        spare.remove(theirs[our])
    in_their_order = wanted[sorted(theirs, key=theirs.__getitem__)]
    try:
        values.same_array(found, in_their_order, criteria)
    except Difference as difference:
        if all(any(values.agree(row, center, criteria) for row in found) for center in wanted):
            difference.kind = "they are numbered differently from the labels"
            difference.within(difference.kind)
        raise
