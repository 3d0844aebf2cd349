"""The order in which markers go through answers, and keeping two markers off the same one."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from grader.marking.classroom import Classroom, Place

_SECONDS_AWAY = 120  # after which a marker who has sent nothing no longer holds an answer


@dataclass
class Queue:
    """One question's different answers, or all that is flagged."""

    stops: list[list[Place]]  # each holds everyone who gave one answer
    is_open: Callable[[Place], bool]

    def position(self, place: Place) -> int | None:
        """None once the place has left the queue, as a flagged one does when its flag is cleared."""
        return next((at for at, stop in enumerate(self.stops) if place in stop), None)

    def beside(self, place: Place, step: int) -> Place | None:
        at = self.position(place)
        to = 0 if at is None else at + step
        return self.stops[to][0] if 0 <= to < len(self.stops) else None

    def next_open(self, after: Place | None, taken: set[Place]) -> Place | None:
        """It goes round to the start. The rest of those who gave the same answer come first."""
        start = (self.position(after) if after else None) or 0
        for stop in self.stops[start:] + self.stops[:start]:
            waiting = [place for place in stop if self.is_open(place)]
            if waiting and after not in waiting and taken.isdisjoint(stop):
                return waiting[0]
        return None

    def progress(self) -> tuple[int, int]:
        """How many students' answers are done, and how many there are."""
        places = [place for stop in self.stops for place in stop]
        return len(places) - sum(map(self.is_open, places)), len(places)


def question_queue(room: Classroom, problem: str) -> Queue:
    stops = [[Place(student, problem) for student in group] for group in room.groups(problem)]
    return Queue(stops, room.needs_mark)


def flagged_queue(room: Classroom) -> Queue:
    return Queue([[place] for place in room.flagged()], room.needs_look)


class Whereabouts:
    def __init__(self) -> None:
        self._last: dict[str, tuple[Place, float]] = {}

    def note(self, marker: str, place: Place) -> None:
        self._last[marker] = place, time.monotonic()

    def leave(self, marker: str) -> None:
        self._last.pop(marker, None)

    def others(self, marker: str) -> dict[str, Place]:
        since = time.monotonic() - _SECONDS_AWAY
        return {name: place for name, (place, seen) in self._last.items() if name != marker and seen > since}
