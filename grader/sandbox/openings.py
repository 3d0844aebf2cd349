"""Running once the statements that many submissions open with, and forking each student from there.

An opening's process has seen only files and code that all its students have, word for word. They can only
read the folder that they share. One who writes a file, opens a pipe or sends a signal is ended by the
kernel, and is run again alone.
"""

import contextlib
import hashlib
import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.sandbox import scratch
from grader.sandbox.connection import Connection, Died, Request, Stopped
from grader.sandbox.meter import Lost
from grader.sandbox.protocol import Outcome, Setup, Trim, frame

_MOST_KEPT = 48  # processes
_TRUSTED_STARTS = 8  # past this many different sets of files, only code that was seen twice is shared
_MOST_GUESSES = 4  # for one start: the same statements under other limits are another opening
_GUESS_SECONDS = 5  # for a statement that nobody has run yet, since a handout may loop for ever on purpose
_WORTH_KEEPING = 0.01  # CPU seconds saved for each student
_SHARE_OF_CLASS = 1 / 3  # so that two friends cannot get code of their own run in a shared process
StartChild = Callable[[Setup], contextlib.AbstractContextManager[Connection] | None]


class Start(NamedTuple):
    """All that a child has been given before its first statement."""

    setup: Setup
    files: Mapping[str, bytes]
    data_names: list[str]
    most_memory: int
    digest: bytes  # of all the above

    def give_to(self, child: Connection) -> None:
        scratch.fill(child.folder, self.files)
        child.begin(self.data_names, self.most_memory)


@dataclass
class _Opening:
    process: Connection
    outcomes: list[Outcome]
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass
class _Family:
    """The openings that grew from one start, by the digest of their statements."""

    kept: dict[bytes, _Opening] = field(default_factory=dict)
    refused: set[bytes] = field(default_factory=set)
    stack: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    lock: threading.Lock = field(default_factory=threading.Lock)
    guessed: set[bytes] = field(default_factory=set)  # to be common, since they are the handout's
    uses: int = 0
    deaths: int = 0  # of students' copies, each of which costs a second run
    is_broken: bool = False

    @property
    def is_worth_using(self) -> bool:
        return not self.is_broken and self.deaths <= 3 + self.uses / 3


def digests(start: Start, requests: Sequence[Request]) -> list[bytes]:
    """One for each length of opening, from none of the statements to all of them."""
    hasher, found = hashlib.blake2b(start.digest, digest_size=16), []
    for request in requests:
        found.append(hasher.digest())
        hasher.update(request.message + repr(request[1:]).encode())
    return [*found, hasher.digest()]


def _longest_kept(family: _Family, names: list[bytes]) -> int:
    return max((length for length, name in enumerate(names) if name in family.kept), default=0)


class Openings:
    def __init__(self, start_child: StartChild) -> None:
        self.students = 0  # that have been run so far
        self._start_child = start_child
        self._families: dict[bytes, _Family] = {}
        self._seen: Counter[bytes] = Counter()
        self._seconds: dict[bytes, float] = {}

    def close(self) -> None:
        for family in list(self._families.values()):
            family.stack.close()

    def record(self, names: Sequence[bytes], outcomes: Sequence[Outcome], counted: set[bytes]) -> None:
        """Note that a submission ran these statements, and what they cost. It counts once for each."""
        seconds = 0.0
        for name, outcome in zip(names, [Outcome(), *outcomes], strict=False):
            seconds += outcome.seconds
            self._seconds[name] = min(seconds, self._seconds.get(name, seconds))
            self._seen[name] += name not in counted
            counted.add(name)

    @contextlib.contextmanager
    def child(
        self, start: Start, requests: Sequence[Request], names: list[bytes], handed_out: int, by_staff: bool
    ) -> Iterator[tuple[Connection, list[Outcome]] | None]:
        """A process that has run some of `requests`, with their outcomes, if sharing is worth it here.

        The first `handed_out` are the handout's, so they are shared before they are seen to be common.
        """
        handed_out = handed_out if len(self._families) < _TRUSTED_STARTS else 0
        is_common = handed_out or self._seen[names[0]]
        family = self._families.setdefault(names[0], _Family()) if is_common else None
        found = None
        if family and family.is_worth_using:
            try:
                with family.lock:
                    want = self._worth_sharing(family, names, handed_out, by_staff)
                    opening = (
                        self._opening(family, start, requests[:want], names[: want + 1]) if want else None
                    )
                found = opening and (self._fork(opening), opening.outcomes)
            except (Died, Lost):  # it may have made a process that we do not know of, so all of them go
                family.is_broken = True
                family.stack.close()
        if not (family and found):
            yield None
            return
        family.uses += 1
        try:
            yield found
        except Died:
            family.deaths += 1
            raise
        finally:
            found[0].close()

    def _worth_sharing(self, family: _Family, names: list[bytes], handed_out: int, by_staff: bool) -> int:
        """The length of the longest opening that is kept already, or is common and slow enough to keep."""
        want = have = _longest_kept(family, names)
        least = 1 if by_staff else max(2, self.students * _SHARE_OF_CLASS)
        guess = min(handed_out, len(names) - 1)
        if names[guess] in family.guessed or len(family.guessed) >= _MOST_GUESSES:
            guess = 0
        elif guess:
            family.guessed.add(names[guess])
        for name in names[have + 1 :]:
            if name in family.refused or (self._seen[name] < least and want >= guess):
                break
            want += 1
        saved = self._seconds.get(names[want], math.inf) - self._seconds.get(names[have], 0)
        has_room = sum(len(each.kept) for each in list(self._families.values())) < _MOST_KEPT
        return want if has_room and saved >= _WORTH_KEEPING else have

    def _opening(
        self, family: _Family, start: Start, requests: Sequence[Request], names: list[bytes]
    ) -> _Opening | None:
        """One that has run all of `requests`, or else as many of them as could be shared."""
        if not family.kept:
            if not (starting := self._start_child(start.setup)):
                return None
            first = family.stack.enter_context(starting)
            start.give_to(first)
            family.kept[names[0]] = _Opening(first, [])
        parent = family.kept[names[have := _longest_kept(family, names)]]
        if have == len(requests):
            return parent
        opening = _Opening(self._fork(parent), list(parent.outcomes))
        family.stack.callback(opening.process.close)
        if is_guess := names[-1] not in self._seconds:
            requests = [each._replace(cpu_seconds=min(each.cpu_seconds, _GUESS_SECONDS)) for each in requests]
        trim = requests[-1]._replace(message=frame(Trim()))
        with contextlib.suppress(Died, Stopped):
            for outcome in opening.process.exchange([*requests[have:], trim]):
                if outcome.status not in ("returned", "raised"):
                    break
                opening.outcomes.append(outcome)
        if len(opening.outcomes) > len(requests) and opening.process.is_alone():
            opening.outcomes.pop()  # the trim's
            family.kept[names[-1]] = opening
            return opening
        if not is_guess:
            family.refused.add(names[min(len(opening.outcomes) + 1, len(requests))])
        opening.process.close()
        return parent if have else None

    def _fork(self, opening: _Opening) -> Connection:
        """Afterwards neither process may hold the other's channel, or it could hear a classmate's inputs."""
        with opening.lock:
            copy = opening.process.fork()
            if not (copy and copy.is_alone() and opening.process.is_alone()):
                raise Died
            opening.process.copies.remove(copy)
        return copy
