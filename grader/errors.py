"""The errors that end a command with a message instead of a traceback."""


class GraderError(Exception):
    """A fault of the grader or the machine."""

    exit_status = 3


class UsageError(GraderError):
    """A bad command, spec or staff file. The message says where, and how to fix it."""

    exit_status = 2
