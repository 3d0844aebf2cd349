"""The libraries that an assignment uses, as requirements for the kit and for Gradescope."""

import ast
import contextlib
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import PurePosixPath

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from grader.assignment.loading import Assignment
from grader.kinds import code
from grader.kinds.base import Key
from grader.release.wheel import dependencies
from grader.sandbox.host import Sandbox
from grader.submissions.sources import NotCode, is_code, read_source

# pandas imports these by itself, when code uses one of its methods or options that are named here.
_BEHIND_PANDAS = {
    "matplotlib": {"plot", "hist", "boxplot", "plotting", "background_gradient"},
    "scipy": {"kde", "density", "kendall", "spearman", "interpolate"},
    "openpyxl": {"read_excel", "to_excel", "ExcelFile", "ExcelWriter"},
    "pyarrow": {"read_parquet", "to_parquet", "read_feather", "to_feather"},
    "lxml": {"read_html", "read_xml"},
    "tabulate": {"to_markdown"},
}


def libraries(assignment: Assignment, keys: list[Key], sandbox: Sandbox) -> list[Requirement]:
    """What the author lists, and the installed packages besides numpy and pandas that the code imports."""
    own = {
        PurePosixPath(part).stem
        for name in [*assignment.data, *assignment.gathered.private, *assignment.starter_files()]
        for part in PurePosixPath(name).parts
        if name.endswith(".py")
    }
    modules = {
        module for name, content in _code(assignment, keys, sandbox) for module in _modules(name, content)
    }
    modules |= _modules_in_inputs(assignment, keys)
    modules -= {"grader", "numpy", "pandas", *own, *assignment.config.not_allowed}
    found = [Requirement(name) for module in modules for name in _packages().get(module, [])]
    by_name = {canonicalize_name(need.name): need for need in [*found, *_listed(assignment)]}
    return [by_name[name] for name in sorted(by_name)]


def for_students(needs: list[Requirement]) -> list[str]:
    """No version is fixed unless the author fixed it, so that Colab and a hub keep the ones they have."""
    floors = {name: need for name, need in dependencies().items() if name != "ipython"}
    return [floors.get(str(need).lower(), str(need)) for need in needs]


def pinned(needs: list[Requirement]) -> list[str]:
    """The full grader and `needs` at this machine's versions, so that the marks are the same elsewhere."""
    lines = {}
    for need in [*map(Requirement, dependencies().values()), *needs]:
        line = Requirement(str(need))
        with contextlib.suppress(metadata.PackageNotFoundError):  # not here, so any version will do
            version = metadata.version(need.name).partition("+")[0]
            if not need.url and need.specifier.contains(version, prereleases=True):
                line.specifier = Requirement(f"{need.name}=={version}").specifier
        lines[canonicalize_name(need.name)] = str(line)
    return list(lines.values())


def _listed(assignment: Assignment) -> Iterator[Requirement]:
    for position, text in enumerate(assignment.config.libraries):
        try:
            need = Requirement(text)
        except InvalidRequirement:
            message = f"`{text}` is not a package. List one an item, as in [seaborn, polars>=1]."
            raise assignment.config_file.error(message, "libraries", position) from None
        # Authors also write the name that they import, such as sklearn for scikit-learn.
        if len(packages := set(_packages().get(need.name, []))) == 1:
            need.name = packages.pop()
        yield need


def _code(assignment: Assignment, keys: list[Key], sandbox: Sandbox) -> Iterator[tuple[str, bytes]]:
    """All the code that runs in a right submission or in the check of one, each file once."""
    files = {
        *assignment.starter_files().items(),
        *assignment.data.items(),
        *assignment.gathered.private.items(),
    }
    snippets = {assignment.config.before_each_cell}
    for key in keys:
        if isinstance(key, code.Key):
            if reference := assignment.context(key.id, sandbox).reference:
                files |= {(reference.name, reference.content), *reference.modules.items()}
            snippets |= {key.compare_source, *(case.call for case in key.cases)}
    yield from ((name, content) for name, content in files if is_code(name))
    yield from (("snippet.py", text.encode()) for text in snippets)


def _modules_in_inputs(assignment: Assignment, keys: list[Key]) -> set[str]:
    """A library that `given` imports is needed only if one of its objects is among the visible inputs."""
    found: set[str] = set()
    for key in keys:
        spec = assignment.specs[key.id]
        if isinstance(key, code.Key) and isinstance(spec, code.Spec):
            inputs = b"".join(trial.inputs for trial in key.for_students().trials)
            imported = {module for case in spec.cases for module in _modules("given.py", case.given.encode())}
            found |= {module for module in imported if module.encode() in inputs}
    return found


def _modules(name: str, content: bytes) -> Iterator[str]:
    """The top-level modules that a script or a notebook needs."""
    try:
        statements = read_source(name, content).statements
    except NotCode:
        return
    if b"%matplotlib" in content:  # without the library, the magic fails and the rest of its cell is not run
        yield "matplotlib"
    words = set()
    for node in (node for statement in statements for node in ast.walk(statement.node)):
        match node:
            case ast.Import(names):
                yield from (alias.name.partition(".")[0] for alias in names)
            case ast.ImportFrom(str(module), _, 0):
                yield module.partition(".")[0]
            case ast.Attribute(_, word) | ast.keyword(_, ast.Constant(str(word))):
                words.add(word)
    yield from (module for module, triggers in _BEHIND_PANDAS.items() if triggers & words)


@cache
def _packages() -> dict[str, list[str]]:
    """The installed packages that provide each module."""
    return dict(metadata.packages_distributions())
