"""From the places where answers are to be looked at, to programs, and from their runs to evidence.

Problems share a program only if everything that could change how the notebook runs is the same for them.
So a problem's limits, rules and data never bear on another's mark.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from grader.execution.layout import Layout
from grader.execution.program import Look, Program, Question, Run, Runner, Step
from grader.kinds.code.evidence import Evidence, Sight, Trace
from grader.kinds.code.files import scratch_files
from grader.kinds.code.key import Key
from grader.kinds.code.questions import MB, Part, parts_of, presence
from grader.sandbox.connection import Request
from grader.sandbox.protocol import MAX_VALUE_BYTES, Export, Outcome, Replace, Setup, frame, in_import_order
from grader.submissions.sources import Source
from grader.submissions.work import Work


class Substitution(NamedTuple):
    """The reference's answer to a problem, to be put in after some of the student's statements."""

    key: Key
    after: int
    pickled: Callable[[Mapping[str, bytes]], bytes]  # given the files that stand in for the data in a run


class Plan(NamedTuple):
    program: Program
    parts: list[tuple[int, Part]]  # for each look: the position of its sight, and what it asks


def observe(
    work: Work,
    sights: Sequence[Sight],
    data: Mapping[str, bytes],
    runner: Runner,
    substitutions: Sequence[Substitution] = (),
    may_skip: bool = False,
) -> list[Evidence]:
    """One for each sight. `may_skip` allows leaving out slow statements that no answer seems to need."""
    found = [
        Evidence(sight, [Outcome()] * len(sight.key.trials), [Trace()] * len(sight.key.trials))
        for sight in sights
    ]
    for evidence in found:
        evidence.replaced = {
            name for each in _put_in_before(work, evidence.sight, substitutions) for name in each.key.names
        }
    for program, parts in plan(work, sights, data, substitutions, may_skip):
        run = runner.run(program)
        trace = _trace(program, run)
        for (position, part), answers in zip(parts, run.answers, strict=True):
            evidence = found[position]
            evidence.is_whole &= answers is not None
            if answers and not part.trials:
                evidence.presence = answers[0], trace
            for trial, outcome in zip(part.trials, answers or [], strict=False):
                evidence.outcomes[trial], evidence.traces[trial] = outcome, trace
    return found


def export(
    work: Work, sight: Sight, data: Mapping[str, bytes], stand_ins: Mapping[str, bytes], runner: Runner
) -> bytes:
    """The values of a problem's names in the reference, pickled. Empty if they cannot be."""
    part = presence(sight.key)._replace(data=dict(stand_ins))
    program = plan(work, [sight], data, (), may_skip=True, only=part)[0].program
    private = [each.name for each in work.sources if each is not sight.source and each.name not in data]
    message = Export(tuple(sight.key.names), tuple(private))
    request = Request(
        frame(message), sight.key.cell_seconds, 2 * sight.key.cell_memory_mb * MB, MAX_VALUE_BYTES
    )
    program.looks = [Look(program.looks[0].after, [Question(message, request)])]
    answers = runner.run(program).answers[0]
    return answers[0].value if answers else b""


def plan(
    work: Work,
    sights: Sequence[Sight],
    data: Mapping[str, bytes],
    substitutions: Sequence[Substitution],
    may_skip: bool,
    only: Part | None = None,
) -> list[Plan]:
    graded = {name for sight in sights for name in sight.key.names}
    if not all(sight.key.names for sight in sights):  # such a problem may ask what has been imported
        graded.update(*(each.facts.imports.values() for sight in sights for each in sight.source.statements))
    layouts = cache(lambda source, *limits: Layout(work, source, graded, *limits))
    plans: dict[tuple[object, ...], Plan] = {}
    # The most generous limits go first, so that a statement that they stop is not tried again.
    for position, (key, source, at) in sorted(enumerate(sights), key=lambda pair: -pair[1].key.cell_seconds):
        layout = layouts(source, key.cell_seconds, key.cell_memory_mb * MB, key.before_each_cell)
        before = len(_put_in_before(work, Sight(key, source, at), substitutions))
        for part in [only] if only else parts_of(key):
            libraries = in_import_order(layout.libraries | part.libraries)
            setup = Setup(libraries, tuple(sorted({*key.require, *key.forbid})))
            setting = (layout, setup, part.is_secret, *sorted(part.data.items()))
            if setting not in plans:
                program = Program(_with(substitutions, layout, part), [], setup, cells=layout.cells)
                program.files, program.data_names, program.files_digest = scratch_files(
                    work, source, data, part.data
                )
                program.handed_out = min(
                    [layout.handed_out(key.handed_out), *(each.after for each in substitutions)]
                )
                program.altered = bool(part.data or substitutions)
                program.stateless = not program.altered and layout.is_stateless
                program.spare = _spare(program, layout, sights, source) if may_skip else None
                plans[setting] = Plan(program, [])
            program, parts = plans[setting]
            program.looks.append(Look(layout.boundaries[at] + before, part.questions))
            program.stateless &= part.is_stateless
            parts.append((position, part))
    return list(plans.values())


def _put_in_before(work: Work, sight: Sight, substitutions: Sequence[Substitution]) -> list[Substitution]:
    """At a sight's own point, the answers to earlier problems are put in before the look."""
    earlier = work.ids[: work.ids.index(sight.key.id)] if substitutions else []
    return [
        each
        for each in substitutions
        if each.after < sight.at or (each.after == sight.at and each.key.id in earlier)
    ]


def _with(substitutions: Sequence[Substitution], layout: Layout, part: Part) -> list[Step]:
    steps = list(layout.steps)
    for each in sorted(substitutions, key=lambda each: each.after)[::-1]:
        pickled = each.pickled(part.data)
        request = Request(frame(Replace(pickled)), 60, layout.memory + 4 * len(pickled))
        steps.insert(layout.boundaries[each.after], Step(request))
    return steps


def _spare(
    program: Program, layout: Layout, sights: Sequence[Sight], source: Source
) -> Callable[[], set[int]]:
    @cache
    def positions() -> set[int]:
        keys = [sight.key for sight in sights if sight.source is source]
        if not all(key.names for key in keys):  # it is graded on a file that it writes
            return set()
        spare = layout.spare({name for key in keys for name in key.names})
        return {position for position, step in enumerate(program.steps) if step.statement in spare}

    return positions


def _trace(program: Program, run: Run) -> Trace:
    steps = program.steps
    return Trace(
        {
            each: outcome
            for n, outcome in sorted(run.steps.items())
            if (each := steps[n].statement) and n not in run.skipped
        },
        [each for n in sorted(run.skipped) if (each := steps[n].statement)],
        run.cells,
        run.disk_is_full,
        not program.altered,
    )
