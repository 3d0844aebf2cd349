"""`grader check`."""

import contextlib
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.commands.options import only_option
from grader.errors import GraderError, UsageError
from grader.sandbox.host import Sandbox

if TYPE_CHECKING:
    from grader.grading.self_check import Kit

_LOOK_EVERY = 0.03  # seconds, under --watch
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.option("--config", type=_FILE, help="The kit's config.yaml.  [default: the nearest]")
@only_option
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.option("--junit", type=_FILE, help="Also write JUnit XML to this file.")
def command(path: Path, config: Path | None, only: str | None, watch: bool, junit: Path | None) -> None:
    """Check your own work against the visible cases."""
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}. To check one problem, pass --only ID.")
    with Sandbox() as sandbox:  # it warms up while the rest is imported
        import grader.kinds.code.judging  # noqa: F401
        from grader.grading.kit_layout import find_config, load_kit
        from grader.reports.terminal import say

        kit = load_kit(config or find_config(path), sandbox)
        if not watch:
            raise SystemExit(_check(kit, path, sandbox, only, junit))
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                before = _saves(path)
                click.clear()
                try:
                    _check(kit, path, sandbox, only, junit)
                except (GraderError, FileNotFoundError) as error:  # an editor may be halfway through a save
                    say(str(error), err=True)
                say("Watching for changes. Ctrl-C stops.", dim=True)
                while _saves(path) == before:
                    time.sleep(_LOOK_EVERY)


def _check(kit: "Kit", path: Path, sandbox: Sandbox, only: str | None, junit: Path | None) -> int:
    from grader.records import failures
    from grader.reports import terminal

    result = kit.check(path, sandbox, only)
    if any(problem.status == "fault" for problem in result.problems):
        raise GraderError(f"The grader failed, which says nothing about your work. {result.notes[-1]}")
    terminal.show_check(result)
    if sum(bool(failures(problem)) for problem in result.problems) > 1:
        terminal.say("See any one in full with --only ID.")
    if junit or "GITHUB_ACTIONS" in os.environ:
        from grader.reports import ci

        ci.report(result, kit.title, path, junit)
    return int(any(map(failures, result.problems)))


def _saves(path: Path) -> dict[str, tuple[int, int]]:
    files = [str(path)] if path.is_file() else []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name[0] not in "._" and "pyvenv.cfg" not in names]
        files += [
            os.path.join(folder, name) for name in names if name.lower().endswith((".py", ".ipynb", "ml"))
        ]
    saves = {}
    for file in files:
        with contextlib.suppress(OSError):
            if not file.endswith((".xml", ".html")):
                saves[file] = ((found := os.stat(file)).st_mtime_ns, found.st_size)
    return saves
