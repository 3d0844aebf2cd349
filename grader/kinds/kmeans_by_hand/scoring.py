"""The mark for a hand-run. A step earns its points if it is right, or follows from a small error."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

from grader.kinds.kmeans_by_hand.following import FULL_CREDIT, HandRun, StepError, same_points
from grader.kinds.kmeans_by_hand.lloyd import Round, Task, partition

StepName = Literal["clusters", "centres", "stopping"]


@dataclass
class Verdict:
    round: int  # from 0
    step: StepName
    credit: float  # the share of the step's points that it earns
    error: StepError | None = None
    followed: bool = False  # right only given an earlier error
    weight: float = 0  # how many ordinary steps it counts as


def without_repeats(rounds: list[Round], decimals: int) -> list[Round]:
    """Leave out each round that only confirms the one before it."""
    kept = rounds[:1]
    for step in rounds[1:]:
        new, old = sorted(step.centers), sorted(kept[-1].centers)
        unmoved = not new or same_points(new, old, decimals) or same_points(old, new, decimals)
        if not unmoved or (step.clusters and not _same_clusters(step, kept[-1])):
            kept.append(step)
    return kept


def mark(task: Task, truth: list[Round], rounds: list[Round]) -> tuple[float, list[Verdict]]:
    """The share of the problem's points, and the verdict on each step."""
    verdicts = list(_verdicts(task, truth, rounds))
    _weigh(verdicts, true_steps=2 * len(truth))
    earned = sum(verdict.weight * verdict.credit for verdict in verdicts)
    return earned / sum(verdict.weight for verdict in verdicts), verdicts


def step_points(verdicts: list[Verdict], points: float, share: float) -> list[tuple[float, float]]:
    """What each step is worth and what it earned. They add up to the problem's points and to its mark."""
    score = round(points * share, 4)
    earned = _divide(score, [verdict.weight * verdict.credit for verdict in verdicts])
    lost = _divide(points - score, [verdict.weight * (1 - verdict.credit) for verdict in verdicts])
    return [(round(won + missed, 4), won) for won, missed in zip(earned, lost, strict=True)]


def _divide(total: float, weights: list[float]) -> list[float]:
    """Parts in proportion to the weights. Pages show two decimals, so only the last part has more."""
    parts, given = [], 0.0
    for at in range(len(weights)):
        is_last = not any(weights[at + 1 :])
        so_far = total if is_last else min(total, round(total * sum(weights[: at + 1]) / sum(weights), 2))
        parts.append(round(so_far - given, 4) if any(weights) else 0.0)
        given = so_far
    return parts


def _weigh(verdicts: list[Verdict], true_steps: int) -> None:
    """Each true round has two steps of equal weight. A wrong step past the true end counts as one more."""
    steps = [verdict for verdict in verdicts if verdict.step != "stopping"]
    stopping = verdicts[-1] if verdicts[-1].step == "stopping" else None
    for position, verdict in enumerate(steps):
        verdict.weight = 1 if position < true_steps or verdict.error else 0
    if stopping is None or not any(verdict.error for verdict in verdicts):
        return
    if len(steps) < true_steps:
        # Stopping stands for the steps that were never reached. If the student's own run does end here,
        # they have shown half a step: that no point moves.
        stopping.weight = true_steps - len(steps)
        stopping.credit /= 2 * stopping.weight
    elif not any(verdict.error for verdict in steps):
        # A tie can lead to a longer run than the true one. Leaving that unfinished costs one step.
        stopping.weight = 1
        for verdict in steps:
            verdict.weight = (true_steps - 1) / len(steps)


def _verdicts(task: Task, truth: list[Round], rounds: list[Round]) -> Iterator[Verdict]:
    run, is_off_track, credit = HandRun(task), False, FULL_CREDIT
    for position, step in enumerate(rounds):
        true = truth[position] if position < len(truth) else Round([], [])
        checks: list[tuple[StepName, StepError | None, bool]] = [
            ("clusters", run.assign(step), _same_clusters(step, true)),
            ("centres", run.move(step), _same_centers_anyway(step, true, task.decimals)),
        ]
        for name, error, is_true in checks:
            if is_off_track and is_true:
                error, is_off_track, credit = None, False, FULL_CREDIT
            if error:
                is_off_track, credit = True, min(credit, error.later_credit)
            yield Verdict(position, name, 0 if error else credit, error, is_off_track and not error)
    if len(rounds) != task.rounds:
        error = run.unfinished()
        yield Verdict(len(rounds) - 1, "stopping", 0 if error else credit, error, is_off_track and not error)


def _same_clusters(step: Round, other: Round) -> bool:
    return bool(step.clusters) and partition(step.clusters) == partition(other.clusters)


def _same_centers_anyway(step: Round, true: Round, decimals: int) -> bool:
    """The true centres, in a round that lists wrong clusters or none. Otherwise their order matters."""
    if _same_clusters(step, true) or not step.centers or len(step.centers) != len(true.centers):
        return False
    return any(same_points(step.centers, list(order), decimals) for order in permutations(true.centers))
