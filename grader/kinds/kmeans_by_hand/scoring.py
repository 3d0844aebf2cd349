"""The mark for a hand-run. A step earns its share if it is right, or follows from an honest slip."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from grader.kinds.kmeans_by_hand.following import AFTER_A_SLIP, HandRun, Slip, same_points
from grader.kinds.kmeans_by_hand.lloyd import Round, Task, partition

STOPPING = "stopping"


@dataclass
class Verdict:
    round: int  # from 0
    step: str
    credit: float
    slip: Slip | None = None
    followed: bool = False  # right only given an earlier slip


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
    """Each true round has two steps of equal worth. A wrong step past the end counts as one more."""
    verdicts = list(_verdicts(task, truth, rounds))
    if not any(verdict.slip for verdict in verdicts):
        return 1, verdicts
    steps = 2 * len(truth)
    possible = steps + sum(bool(late.slip) for late in verdicts[steps:] if late.step != STOPPING)
    # A run that rightly ends sooner than the true one has shown half a step: that no point moves.
    earned = sum(verdict.credit / (2 if verdict.step == STOPPING else 1) for verdict in verdicts[:steps])
    return min(earned, possible - 1) / possible, verdicts


def _verdicts(task: Task, truth: list[Round], rounds: list[Round]) -> Iterator[Verdict]:
    run, astray, worth = HandRun(task), False, AFTER_A_SLIP
    for position, step in enumerate(rounds):
        true = truth[position] if position < len(truth) else Round([], [])
        for name, slip, is_true in [
            ("clusters", run.assign(step), _same_clusters(step, true)),
            ("centres", run.move(step), _same_centers_anyway(step, true, task.decimals)),
        ]:
            if astray and is_true:
                slip, astray, worth = None, False, AFTER_A_SLIP
            if slip:
                astray, worth = True, min(worth, slip.worth)
            yield Verdict(position, name, 0 if slip else worth, slip, followed=astray and not slip)
    if len(rounds) != task.rounds:
        slip = run.unfinished()
        yield Verdict(len(rounds) - 1, STOPPING, 0 if slip else worth, slip, followed=astray and not slip)


def _same_clusters(step: Round, other: Round) -> bool:
    return bool(step.clusters) and partition(step.clusters) == partition(other.clusters)


def _same_centers_anyway(step: Round, true: Round, decimals: int) -> bool:
    """The true centres, in a round that lists wrong clusters or none. Otherwise their order matters."""
    if _same_clusters(step, true) or not step.centers or len(step.centers) != len(true.centers):
        return False
    return any(same_points(step.centers, list(order), decimals) for order in permutations(true.centers))
