"""Where the reference's answer is put in place of a student's wrong one, and what is put there."""

from collections.abc import Callable, Mapping
from functools import partial

from grader.execution.program import Runner
from grader.kinds.code import form
from grader.kinds.code.evidence import Sight
from grader.kinds.code.judging import Judged
from grader.kinds.code.key import Key
from grader.kinds.code.planning import Substitution, export
from grader.kinds.code.solution import Solution

_MOST_POINTS_OF_CHANGE = 5  # an answer is put in after this many of the statements that change it


def substitutions(
    wrong: Judged, sight: Sight, data: Mapping[str, bytes], reference_runner: Callable[[], Runner]
) -> list[Substitution]:
    """Where the wrong answer's question ends or, if it is used before that, wherever it is set."""
    key, source = wrong.evidence.sight.key, sight.source
    end = wrong.evidence.sight.at if wrong.evidence.sight.source is source else source.place_of(key.id)
    start = form.question_start(source, key.id, key.names, end)
    points = [n + 1 for n in source.flow.changers(key.names) if start <= n < end][-_MOST_POINTS_OF_CHANGE:]
    between = source.statements[points[-1] if points else start : end]
    used_before = any(
        each.facts.binds and source.flow.reached(each.facts.mentions) & {*key.names} for each in between
    )
    if key.id in source.places and not used_before:
        points = []
    elif not points:
        points = [start]
    pickled = partial(_reference_answer, key, data, reference_runner)
    return [Substitution(key, point, pickled) for point in dict.fromkeys([*points, end]) if pickled({})]


def _reference_answer(
    key: Key,
    data: Mapping[str, bytes],
    reference_runner: Callable[[], Runner],
    stand_ins: Mapping[str, bytes],
) -> bytes:
    """A case on other data needs the answer that the reference gives on that data."""
    name = ("answer", *sorted(stand_ins.items()))
    if name not in key.remembered and key.reference:
        work, source = Solution(key.reference, key.id).as_work()
        sight = Sight(key, source, len(source.statements))
        key.remembered[name] = export(work, sight, data, stand_ins, reference_runner())
    return key.remembered.get(name, b"")
