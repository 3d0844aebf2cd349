"""The solution of a problem in a folder: its own or a shared one, and the modules that it imports."""

import re
from pathlib import Path

from grader.text import decode

_IMPORT = re.compile(
    r"(?:^|;)[ \t]*(?:from[ \t]+\.*(\w+)|(?:from[ \t]+\.+[ \t]+)?import[ \t]+([\w., \t]+))", re.M
)


def solution_for(problem: Path, course: Path) -> Path | None:
    return next(
        filter(Path.is_file, (each / "solution.py" for each in (problem, problem.parent, course))), None
    )


def modules_for(solution: Path, course: Path) -> dict[str, Path]:
    """By file name, the course's modules that the solution imports, directly or through one another."""
    folders = [solution.parent, course / "problems", course]
    found: dict[str, Path] = {}
    unread = [solution]
    while unread:
        for name in sorted(imported_by(decode(unread.pop().read_bytes()))):
            options = (_module_files(folder, name) for folder in folders)
            files = next((each for each in options if each and solution not in each.values()), {})
            unread += [path for file, path in files.items() if file not in found]
            found |= files
    return found


def imported_by(code: str) -> set[str]:
    """The top-level names of the modules that `code` imports."""
    lists = (package or several for package, several in _IMPORT.findall(code))
    return {words[0] for each in lists for part in each.split(",") if (words := re.findall(r"\w+", part))}


def _module_files(folder: Path, name: str) -> dict[str, Path]:
    is_package = (folder / name / "__init__.py").is_file()
    paths = sorted((folder / name).rglob("*.py")) if is_package else [folder / f"{name}.py"]
    return {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}
