"""The command line. Each command is imported only when it is used."""

import gc
import importlib
import io
import os
import signal
import sys

import click

from grader.errors import GraderError

COMMANDS = {
    "grade": "Grade a class. `grader PATH` does the same.",
    "show": "Print one student's feedback.",
    "mark": "Mark by hand, in the browser.",
    "export": "Fill in the LMS's gradebook, and pack the feedback.",
    "init": "Write the example course, or an empty one.",
    "import": "Convert an Otter or nbgrader notebook into a course.",
    "new": "Start a problem.",
    "verify": "Test the problems themselves.",
    "release": "Write the student kit.",
    "quiz": "Write each student's quiz sheet.",
    "check": "Check your own work against the visible cases.",
    "gradescope": "Write Gradescope's autograder zip, or run inside it.",
    "classroom50": "Write Classroom 50's result.json.",
}


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return importlib.import_module(f"grader.commands.{name}").command if name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*COMMANDS, "-h", "--help", "--version"):
            if not (args[0].startswith("-") or os.path.exists(args[0])):
                from grader.text import closest

                guess = closest(args[0], COMMANDS)
                fix = f" Did you mean {guess}?" if guess else ""
                ctx.fail(f"{args[0]!r} is neither a path nor a command.{fix}")
            args = ["grade", *args]
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="grader")
def _grader() -> None:
    """Grade data-science homework and quizzes, with students' code in isolation."""


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # the cores are for students' code
    gc.set_threshold(50_000, 20, 100)  # imports and syntax trees make many objects and few cycles
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe or a file gets UTF-8, as a console does. Windows would pick a code page with no ticks.
            stream.reconfigure(
                encoding=None if "PYTHONIOENCODING" in os.environ else "utf-8", errors="replace"
            )
    try:
        _grader(prog_name="grader", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Stopped. Finished work is kept; run the same command to go on.", err=True)
        sys.exit(130)
    except (GraderError, OSError) as error:
        from grader.reports.terminal import say

        advice = ". Put that right and run the same command again: finished work is kept."
        say(f"Error: {error}{advice if isinstance(error, OSError) else ''}", err=True, fg="red")
        sys.exit(getattr(error, "exit_status", GraderError.exit_status))
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(GraderError.exit_status)
    finally:
        gc.freeze()  # spares a last collection over all of pandas
