"""`grader verify`."""

from pathlib import Path

import click

from grader.assignment.key_cache import load_keys
from grader.assignment.loading import load_assignment
from grader.commands.options import config_option, only_option
from grader.errors import UsageError
from grader.release.handout import check_handout
from grader.reports.terminal import say
from grader.sandbox.host import Sandbox
from grader.text import plural

_LOOKS = {True: ("✓", None), False: ("✗", "red"), None: ("?", "yellow")}


@click.command()
@config_option
@only_option
def command(config: Path, only: str | None) -> None:
    """Test the problems: references, alternatives, known mistakes, oracles, limits and mutants."""
    failed = []
    with Sandbox() as sandbox:
        assignment = load_assignment(config)
        keys = load_keys(assignment, sandbox, assignment.select(only))
        for key in keys:
            say(key.id, bold=True)
            for remark in assignment.specs[key.id].verify(key, assignment.context(key.id, sandbox)):
                symbol, color = _LOOKS[remark.ok]
                say(f"{symbol} {remark.message}", 2, fg=color)
                if remark.ok is False:
                    failed.append(key.id)
        if assignment.notebook and not only:
            try:
                check_handout(assignment, keys, sandbox)
            except UsageError as error:
                say("the handout", bold=True)
                for line in str(error).splitlines()[1:]:
                    say(f"✗ {line}", 2, fg="red")
                    failed.append("the handout")
    if failed:
        say(
            f"\n{plural(len(failed), 'failure')}, in {', '.join(dict.fromkeys(failed))}.", fg="red", bold=True
        )
        raise SystemExit(1)
    say(f"\n{plural(len(keys), 'problem')} verified.", fg="green", bold=True)
