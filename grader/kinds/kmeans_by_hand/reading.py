"""Reading a hand-run. The words `clusters` and `centers` divide it, so its indentation hardly matters."""

import re
from dataclasses import dataclass
from fractions import Fraction

from grader.kinds.kmeans_by_hand.lloyd import Point, Round
from grader.submissions.typed import Atom, Group, Mapping, Unreadable, Value, merged, parse, unquote
from grader.text import plural, shorten

MAX_STEPS = 60
MAX_POINTS = 60
MAX_COORDINATE = 10**9

_HEADING = re.compile(
    r"""["']?\b(?:(?:new|final|initial|starting)[ _])?(?:(clusters|groups)|(?:cluster[ _])?"""
    r"""(?:cent(?:er|re|roid)s|means))["']? *[:=]""",
    re.IGNORECASE,
)
_ROUND_NUMBER = re.compile(
    r"""["']?\b(?:round|iteration|iter|step|pass)["']?[ _:=]{0,3}\d+["']?:?|^[ -]{0,20}\d+[:.]$""",
    re.IGNORECASE | re.MULTILINE,
)
_SAME = re.compile(r"(the )?same( as (before|above))?|unchanged|no changes?", re.IGNORECASE)
_DONE = re.compile(r"^[ -]{0,20}(no changes?|converged|done|stop)\W*\Z", re.IGNORECASE | re.MULTILINE)
_NOTHING = ("empty", "none", "∅")


@dataclass
class WrittenStep:
    """The clusters of one round, or its centres, which are then one to a group."""

    is_clusters: bool
    groups: list[list[Point]]
    names: list[str]  # what the student called each group, if anything


def read_steps(text: str, dimensions: int) -> list[WrittenStep]:
    text = _DONE.sub("", _ROUND_NUMBER.sub("", unquote(text)))
    headings = list(_HEADING.finditer(text))
    if len(headings) > MAX_STEPS:
        raise Unreadable(f"An answer may have {MAX_STEPS // 2} rounds.")
    steps: list[WrittenStep] = []
    for heading, end in zip(headings, [*(later.start() for later in headings[1:]), None], strict=False):
        section, is_clusters = _trim(text[heading.end() : end]), bool(heading[1])
        if _SAME.fullmatch(unquote(section)):
            steps += [step for step in steps if step.is_clusters == is_clusters][-1:]
        elif (step := _step(parse(section), is_clusters, dimensions)).groups:
            steps.append(step)
    if not steps:
        raise Unreadable("No `clusters:` or `centers:` with points was found.")
    return steps


def as_rounds(steps: list[WrittenStep]) -> list[Round]:
    """Pair clusters with centres, in whichever order they were written."""
    pairs: list[dict[bool, WrittenStep]] = []  # each round's steps, by `is_clusters`
    for step in steps:
        if not pairs or step.is_clusters in pairs[-1]:
            pairs.append({})
        pairs[-1][step.is_clusters] = step
    rounds = []
    for pair in pairs:
        clusters = pair.get(True, WrittenStep(True, [], []))
        centers = pair.get(False, WrittenStep(False, [], []))
        groups = centers.groups
        if centers.names and sorted(centers.names) == sorted(set(clusters.names)):
            groups = [groups[centers.names.index(name)] for name in clusters.names]
        rounds.append(Round(clusters.groups, [center for group in groups for center in group]))
    return rounds


def _trim(section: str) -> str:
    """Without the brackets, commas and dashes that belong to the list of rounds."""
    depth = 0
    for position, character in enumerate(section):
        if character in "([{":
            depth += 1
        elif character in ")]}":
            depth -= 1
        if depth < 0:
            if re.search(r"\d *[,)]", section[position:]):
                raise Unreadable(f"The `{character}` has no bracket to match it.")
            section = section[:position]
            break
    return re.sub(r"\A *[|>]-?\n", "", section.rstrip(" \n,;-{"))


def _step(value: Value, is_clusters: bool, dimensions: int) -> WrittenStep:
    if isinstance(value, Atom) and value.quoted:
        value = parse(value.text)
    value = merged(value)
    names, parts = [], [value]
    if isinstance(value, Mapping):
        names = [key.text.lower() if isinstance(key, Atom) else "" for key, _ in value.pairs]
        parts = [part for _, part in value.pairs]
    elif isinstance(value, Group) and is_clusters:
        parts = value.items
    groups = [_points(part, dimensions) for part in parts]
    if sum(map(len, groups)) > MAX_POINTS:
        raise Unreadable(f"A round may list {MAX_POINTS} points.")
    return WrittenStep(is_clusters, groups if any(groups) else [], names)


def read_points(text: str) -> list[Point]:
    """An author's list of points, which sets the number of coordinates."""
    value = parse(text)
    first = value.items[0] if isinstance(value, Group) and value.items else value
    return _points(value, len(first.items) if isinstance(first, Group) else 1)


def _points(value: Value, dimensions: int, unquoted: bool = False) -> list[Point]:
    if isinstance(value, Atom):
        if value.text.lower() in _NOTHING:
            return []
        if value.quoted and not unquoted:
            return _points(parse(value.text), dimensions, unquoted=True)
        parts: list[Value] = [value]
    else:
        parts = value.items if isinstance(value, Group) else [part for _, part in value.pairs]
    if isinstance(value, Atom) or (dimensions > 1 and any(map(_is_number, parts))):
        point = tuple(map(_coordinate, parts))
        if len(point) != dimensions:
            raise Unreadable(
                f"A point has {plural(dimensions, 'coordinate')}, and one here has {len(point)}. "
                "Put each point in brackets, and write decimals with a point."
            )
        return [point]
    return [point for part in parts for point in _points(part, dimensions, unquoted)]


def _is_number(value: Value) -> bool:
    return isinstance(value, Atom) and Atom(value.text).number is not None


def _coordinate(value: Value) -> Fraction:
    if not isinstance(value, Atom):
        raise Unreadable("A number stands outside a point. Put each point in brackets.")
    number = Atom(value.text).number
    if number is None or abs(number) > MAX_COORDINATE or number.denominator > 10**30:
        raise Unreadable(f"`{shorten(value.text, 40)}` is not a point or a coordinate.")
    return number
