"""Which top-level statements the graded names need. In doubt, a statement is needed.

This only saves time: a slow statement that is not needed is skipped, and any mark that is then lost is
confirmed by a run that skips nothing.

A statement is needed if it binds a needed name, or touches a needed name whose value can change. All
that it touches or binds is then needed too, which covers aliases and changes in place. State that has
no name gets one in angle brackets.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from grader.submissions.sources import Statement

_FILES, _HELPERS, _CHANCE, _SETTINGS, _ANYTHING = "<files>", "<helpers>", "<chance>", "<settings>", "<any>"

_FIGURE, _CLASSES = "<figure>", "<classes>"

_DYNAMIC_NAMES = {"exec", "eval", "globals", "locals", "vars", "__import__", "__builtins__"}
_DYNAMIC_ATTRIBUTES = {"modules", "__globals__", "__dict__", "__defaults__", "f_globals", "import_module"}
_DYNAMIC_MODULES = {"builtins", "__main__", "inspect", "gc"}
_SETTING_ATTRIBUTES = {"options", "rcParams", "environ", "getcontext"}
_SETTER = re.compile(r"set(?!diff|xor)|reset|enable|disable|register|use$|rc$|chdir$|.*filter(warnings)?$")
_MUTATORS = {"append", "extend", "insert", "update", "add", "pop", "remove", "clear"}
_READER = re.compile(r"read|load|open$|imread|fromfile|genfromtxt|i?glob$|listdir|exists|is_?file|connect")
_WRITER = re.compile(
    r"to_(?!numpy|list|dict|frame|datetime|numeric|string)|save|imsave|dump|write|open$|tofile|extract"
    r"|mkdir|makedirs|copyfile|move$|unlink|touch|connect"
)
_RANDOM_ATTRIBUTES = {"random", "sample"}
_NEVER_RANDOM = re.compile(
    r"(numpy|pandas|math|itertools|collections|functools|operator|fractions|re|typing|dataclasses|copy"
    r"|matplotlib|altair|warnings|time|datetime|os|sys|pathlib|json|csv|statistics)\b(?!.*(random|\*))"
)


def needed(
    statements: list[Statement], names: Iterable[str], is_helper: Callable[[str], bool] = lambda _: False
) -> list[Statement]:
    """The statements to run, in order, for `names` to end up as if all had run."""
    module = _Module(statements, is_helper)
    wanted = {*names, _SETTINGS}
    chosen: set[Statement] = set()
    last = -1  # the position of the last needed statement that does something
    while True:
        before = len(chosen)
        for position, statement in reversed(list(enumerate(statements))):
            if statement in chosen or not module.affects(statement, wanted, position < last):
                continue
            chosen.add(statement)
            touched, changed = module.reach(statement)
            wanted |= touched | changed - {_FILES}
            if statement.facts.inert:
                continue
            last = max(last, position)
            wanted |= {"<drawn>"} if _CHANCE in touched else set()
            wanted |= {"<plotted>"} if _FIGURE in touched and statement.facts.binds else set()
        if _ANYTHING in wanted:
            return statements
        if len(chosen) == before:
            return [statement for statement in statements if statement in chosen]


class _Module:
    def __init__(self, statements: list[Statement], is_helper: Callable[[str], bool]) -> None:
        self._is_helper = is_helper
        self._definitions: dict[str, list[Statement]] = defaultdict(list)
        self._imported: dict[str, list[str]] = defaultdict(list)
        self._direct: dict[Statement, tuple[set[str], set[str]]] = {}
        self._reach: dict[Statement, tuple[set[str], set[str]]] = {}
        self._changeable = {_HELPERS}
        self._bound = set(vars(builtins))
        patches = any(s.facts.sets_attributes or "setattr" in s.facts.mentions for s in statements)
        for statement in statements:
            facts = statement.facts
            self._bound |= facts.binds | facts.rebinds
            self._changeable |= facts.rebinds
            for dotted, name in facts.imports.items():
                self._imported[name].append(dotted)
            for name in facts.binds if facts.inert else ():
                self._definitions[name].append(statement)
            if not facts.inert or (patches and isinstance(statement.node, ast.ClassDef)):
                self._changeable |= facts.binds
            if patches:  # then even a function or a module may carry state
                self._changeable |= facts.handed_on & facts.mentions | facts.stored_into

    def affects(self, statement: Statement, wanted: set[str], precedes_needed: bool) -> bool:
        facts = statement.facts
        if not wanted.isdisjoint(facts.binds) or self._imports_for_effect(statement):
            return True
        if facts.inert:  # a pickle names the classes that it needs in its data
            return _CLASSES in wanted and not facts.imports
        touched, changed = self.reach(statement)
        return (
            _ANYTHING in touched
            or not wanted.isdisjoint(changed)
            or not wanted.isdisjoint(touched & self._changeable)
            or (_FIGURE in touched and "<plotted>" in wanted)
            # Graded calls are seeded afresh, so only draws at top level depend on earlier ones.
            or (_CHANCE in touched and "<drawn>" in wanted and precedes_needed)
        )

    def reach(self, statement: Statement) -> tuple[set[str], set[str]]:
        """What running it may touch and may rebind, through every function that it may call."""
        if statement not in self._reach:
            touched, changed = set[str](), set(statement.facts.binds)
            pending, seen = [statement], {statement}
            while pending:
                more_touched, more_changed = self._own_reach(pending.pop())
                changed |= more_changed
                for name in more_touched - touched:
                    touched.add(name)
                    fresh = set(self._definitions.get(name, ())) - seen
                    seen |= fresh
                    pending += fresh
            self._reach[statement] = touched, changed
        return self._reach[statement]

    def _imports_for_effect(self, statement: Statement) -> bool:
        return any(
            name == "*" or "experimental" in dotted or self._is_helper(dotted)
            for dotted, name in statement.facts.imports.items()
        )

    def _own_reach(self, statement: Statement) -> tuple[set[str], set[str]]:
        if statement in self._direct:
            return self._direct[statement]
        facts = statement.facts
        touched, changed = set(facts.mentions), set(facts.rebinds)
        modules = list(facts.imports)
        for name in facts.mentions:
            modules += self._imported.get(name if name in self._bound else "*", ())
        calls = {chain[-1] for chain in facts.called} | {dotted.rpartition(".")[2] for dotted in modules}
        if (
            facts.mentions & _DYNAMIC_NAMES
            or facts.attributes & _DYNAMIC_ATTRIBUTES
            or any(chain[1:] == ("eval",) and chain[0] in self._imported for chain in facts.called)
            or any(dotted.partition(".")[0] in _DYNAMIC_MODULES for dotted in modules)
        ):
            touched.add(_ANYTHING)
        if facts.attributes & _RANDOM_ATTRIBUTES or not all(map(_NEVER_RANDOM.match, modules)):
            touched.add(_CHANCE)
        if facts.mentions and any(map(self._is_helper, modules)):
            touched |= {_HELPERS, _FILES}
        if any(map(_READER.match, calls)):
            touched.add(_FILES)
        packages = {dotted.partition(".")[0] for dotted in modules if facts.called}
        if packages & {"matplotlib", "seaborn"} or facts.attributes & {"plot", "hist", "boxplot"}:
            touched.add(_FIGURE)
        if packages & {"pickle", "joblib", "dill"} or "read_pickle" in calls:
            touched.add(_CLASSES)
        moves = packages & {"os", "pathlib"} and calls & {"rename", "replace", "remove"}
        if moves or packages & {"shutil", "tarfile"} or any(map(_WRITER.match, calls)):
            changed.add(_FILES)
        if self._changes_a_library(statement):
            changed.add(_SETTINGS)
        self._direct[statement] = touched, changed
        return touched, changed

    def _changes_a_library(self, statement: Statement) -> bool:
        facts = statement.facts
        if facts.attributes & _SETTING_ATTRIBUTES or not facts.stored_into.isdisjoint(self._imported):
            return True
        for root, *path in facts.called:
            for dotted in self._imported.get(root, ()):
                *owner, last = [*dotted.split("."), *path]
                if _SETTER.match(last) or last in _SETTING_ATTRIBUTES or (last in _MUTATORS and owner[1:]):
                    return True
        return False
