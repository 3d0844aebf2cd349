"""Which names in a test are the student's, and which mean the same in any process."""

import ast
import builtins
import itertools
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from grader.submissions.facts import study

_USUAL_NAMES = {"np": "numpy", "pd": "pandas"}
_LIBRARIES = {
    *("numpy", "pandas", "math", "cmath", "numbers", "hashlib", "re", "string"),
    *("datetime", "decimal", "fractions", "itertools", "statistics"),
}
# These give what depends on the process, its files or the moment.
_UNSTEADY_BUILTINS = {
    *("dir", "locals", "globals", "vars", "id", "hash", "eval", "exec", "compile", "__import__"),
    *("open", "input", "print", "display", "get_ipython"),
}
_UNSTEADY_ATTRIBUTES = (
    "random",
    "load",
    "read_",
    "genfromtxt",
    "fromfile",
    "now",
    "today",
    "empty",
    "sample",
)


@dataclass
class Names:
    """As they stand at one point of the notebook."""

    imported: dict[str, str] = field(default_factory=dict)  # name to dotted name
    bound: set[str] = field(default_factory=set)  # by anything but an import

    def after(self, nodes: Iterable[ast.stmt]) -> "Names":
        names = Names(dict(self.imported), set(self.bound))
        for node in nodes:
            facts = study(node)
            for name in facts.binds:
                names.imported.pop(name, None)
                names.bound.add(name)
            for dotted, name in facts.imports.items():
                is_package = name == dotted.partition(".")[0] and isinstance(node, ast.Import)
                names.imported[name if name != "*" else dotted] = name if is_package else dotted
                names.bound.discard(name)
        return names

    def dotted(self, node: ast.expr) -> str:
        """`np.testing.assert_equal` as "numpy.testing.assert_equal". Empty if it is the notebook's own."""
        match node:
            case ast.Attribute(value, attribute) if root := self.dotted(value):
                return f"{root}.{attribute}"
            case ast.Name(name) if name in self.imported:
                return self.imported[name]
            case ast.Name(name) if name not in self.bound:
                if name.startswith(("assert_", "ok_", "eq_")):
                    starred = [
                        each for each in ("numpy.testing", "nose.tools") if f"{each}.*" in self.imported
                    ]
                    return f"{starred[-1]}.{name}" if starred else ""
                return name if hasattr(builtins, name) else _USUAL_NAMES.get(name, "")
        return ""

    def is_fixed(self, node: ast.AST) -> bool:
        """Whether the grader's process can work it out, with nothing from the student's."""
        for part in ast.walk(node):
            if isinstance(part, ast.Attribute) and part.attr.startswith((*_UNSTEADY_ATTRIBUTES, "__")):
                return False
        return all(self._is_fixed_name(name) for name in mentions(node))

    def _is_fixed_name(self, name: str) -> bool:
        root, *rest = self.dotted(ast.Name(name)).split(".")
        if name in self.imported or root in _LIBRARIES:
            return root in _LIBRARIES and not any(part.startswith(_UNSTEADY_ATTRIBUTES) for part in rest)
        return bool(root) and root not in _UNSTEADY_BUILTINS

    def imports_for(self, used: set[str], given: tuple[str, ...] = ("np", "pd", "math")) -> list[str]:
        """The lines that import those of the names that are imported, for code that has `given` already."""
        lines = []
        for name in sorted(used):
            dotted = self.dotted(ast.Name(name))
            is_given = name in given and dotted == _USUAL_NAMES.get(name, name)
            if (name in self.imported or "." in dotted) and not is_given:
                module, _, last = dotted.rpartition(".")
                line = f"from {module} import {last}" if module else f"import {last}"
                lines.append(line if last == name else f"{line} as {name}")
        return lines


def mentions(node: ast.AST) -> set[str]:
    """The global names that it reads or deletes."""
    statement = node if isinstance(node, ast.stmt) else ast.Expr(node)  # type: ignore[arg-type]
    deleted = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del)}
    return study(statement).mentions | deleted


def needed_from(nodes: Iterable[ast.stmt]) -> set[str]:
    """The names that the statements read before they have set them."""
    needed: set[str] = set()
    own: set[str] = set()
    for node in nodes:
        binds = study(node).binds
        # A loop or a `with` sets its own variables before it reads them.
        needed |= mentions(node) - own - (binds if isinstance(node, (ast.For, ast.With)) else set())
        own |= binds
    return needed


def unused_name(stem: str, taken: Container[str]) -> str:
    names = itertools.chain([stem], (f"{stem}_{copies}" for copies in itertools.count(2)))
    return next(name for name in names if name not in taken)
