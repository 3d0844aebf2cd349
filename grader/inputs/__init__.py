"""A case's inputs as bytes. They only ever travel from the trusted side to a student's process.

The bytes are one line that names libraries, then a pickle. It holds no bytecode and none of pandas'
internals, so that a kit opens under other versions of Python and pandas.
"""

import importlib
import pickle
from collections.abc import Collection
from typing import Any

from grader.inputs import rebuilding


class CannotOpen(Exception):
    """This machine cannot make the inputs again. That is never the student's doing."""


def pack(
    inputs: dict[str, Any], *, given: str = "", solution: str = "", graded: Collection[str] = ()
) -> bytes:
    """Raises ValueError, with a message for the author, if an input cannot arrive as it is.

    `given` and `solution` are the sources of the functions and classes that the inputs may hold.
    `graded` are the names that students define, whose code and values must not travel.
    """
    from grader.inputs.packing import packed
    from grader.inputs.sources import Sources

    return packed(inputs, Sources(given, solution, frozenset(graded)))


def unpack(packed: bytes) -> dict[str, Any]:
    """Fresh objects for each call. Never give this bytes that a student's process made."""
    try:
        for module, version in libraries(packed).items():
            importlib.import_module(module)
            library = module.partition(".")[0]
            # An object from another version often opens, and then gives wrong answers.
            if version and (here := rebuilding.version_of(library)) != version:
                raise CannotOpen(
                    f"the inputs were made with {library} {version}, and this is {library} {here}"
                )
        return pickle.loads(memoryview(packed)[packed.index(b"\n") + 1 :])
    except (CannotOpen, MemoryError):
        raise
    except ModuleNotFoundError as error:
        raise CannotOpen(
            f"the inputs need {str(error.name).partition('.')[0]}, which is not installed"
        ) from error
    except Exception as error:
        advice = "Use the versions of Python and its libraries that the course uses"
        raise CannotOpen(f"the inputs cannot be opened here ({type(error).__name__}). {advice}") from error


def libraries(packed: bytes) -> dict[str, str]:
    """The modules that unpacking imports, each with the version that its library must have, or ""."""
    entries = packed[: packed.index(b"\n")].decode().split()
    return {module: version for module, _, version in (entry.partition("=") for entry in entries)}
