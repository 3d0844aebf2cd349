"""Which statements plainly make a name, read from the syntax.

This explains results, and says where a second look could differ. It never decides what is run.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from grader.submissions.facts import Facts


class Flow:
    """Statements are named by their positions."""

    def __init__(self, statements: list[Facts]) -> None:
        self._statements = statements

    def changers(self, names: Iterable[str]) -> list[int]:
        """The statements that bind one of `names`, or change it in place."""
        wanted = set(names)
        return [position for position, changed in enumerate(self._changes) if not changed.isdisjoint(wanted)]

    def may_change(self, names: Iterable[str]) -> list[int]:
        """Those, and the statements that could do it less plainly: through a list, a view or a library."""
        wanted = set(names)
        holders, origins = wanted | {"exec", "globals"}, wanted | {"*"}
        found = []
        for position, (facts, changed) in enumerate(zip(self._statements, self._changes, strict=True)):
            mentioned = set() if facts.defines else self.reached(facts.mentions)
            if not (holders.isdisjoint(mentioned) and origins.isdisjoint(changed)):
                found.append(position)
            if not holders.isdisjoint(facts.handed_on & mentioned):
                holders |= changed
            if not wanted.isdisjoint(facts.binds):
                origins |= mentioned
        return found

    def reached(self, names: Iterable[str]) -> set[str]:
        """`names`, and the globals that the functions among them look up when they are called."""
        found, pending = set(names), list(names)
        while pending:
            for facts in self._definitions.get(pending.pop(), []):
                pending += facts.mentions - found
                found |= facts.mentions
        return found

    def makers(self, names: Iterable[str], end: int | None = None) -> list[int]:
        """Going back from `end`, as far as the statement that gave each name a wholly new value."""
        wanted, found = self.reached(set(names)), []
        for position in reversed(range(len(self._statements) if end is None else end)):
            facts = self._statements[position]
            if wanted.isdisjoint(self._changes[position]):
                continue
            found.append(position)
            if facts.defines:  # what its body mentions is already wanted, at the time of the call
                wanted -= facts.binds
            else:
                replaced = facts.binds - self._definitions.keys() if facts.replaces else set()
                wanted = wanted - replaced | self.reached(facts.mentions)
        return found[::-1]

    @cached_property
    def _definitions(self) -> dict[str, list[Facts]]:
        found = defaultdict(list)
        for facts in self._statements:
            for name in facts.binds if facts.defines else ():
                found[name].append(facts)
        return dict(found)

    @cached_property
    def _changes(self) -> list[set[str]]:
        modules = {name for facts in self._statements for name in facts.imports.values()}
        aliases: dict[str, set[str]] = {}  # names that hold one object
        changes = []
        for facts in self._statements:
            if facts.defines:
                changes.append(facts.binds)
                continue
            called = [f for name in self.reached(facts.mentions) for f in self._definitions.get(name, [])]
            edited = set(facts.edits).union(*(each.edits for each in called))
            if any(each.edits_own_names for each in called):
                edited |= facts.handed_on & facts.mentions - self._definitions.keys()
            edited = edited.union(*(aliases.get(name, ()) for name in edited)) - modules
            changes.append(edited.union(facts.binds, *(each.rebinds for each in called)))
            for name in facts.binds if facts.replaces else ():
                aliases.pop(name, set()).discard(name)
            if facts.alias_of:
                group = aliases.setdefault(facts.alias_of, {facts.alias_of})
                group |= facts.binds
                aliases.update(dict.fromkeys(facts.binds, group))
        return changes
