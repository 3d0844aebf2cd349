"""Small text and file helpers that every layer shares."""

import difflib
import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_UNSAFE_IN_FILE_NAME = re.compile(r'^\.|[\x00-\x1f<>:"/\\|?*%\ud800-\udfff]')


def decode(data: bytes) -> str:
    """Typed text, with plain newlines."""
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break XML and JSON."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def shorten(text: str, most: int = 200) -> str:
    return printable(text if len(text) <= most else text[: most - 1] + "…")


def number(value: float, decimals: int = 4) -> str:
    """A mark without trailing zeros."""
    return f"{value + 0.0:.{decimals}f}".rstrip("0").rstrip(".")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is probably a misspelling of."""
    by_letters = {name.lower().replace("_", ""): name for name in known}
    matches = difflib.get_close_matches(word.lower().replace("_", ""), by_letters, n=1, cutoff=0.75)
    return by_letters[matches[0]] if matches else None


def digest(*parts: bytes | str) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="backslashreplace") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()[:32]


def file_name(student: str) -> str:
    """A student's id as the stem of a file on any system. Ordinary ids stay as they are."""
    safe = _UNSAFE_IN_FILE_NAME.sub(lambda match: f"%{ord(match[0]):02X}", student)
    return os.fsdecode(safe.encode())  # UTF-8 on disk, whatever the locale


def write_atomically(path: Path, content: bytes | str) -> None:
    """Readers see the old file or the new one, whenever the writer is killed."""
    partial = path.with_name(f".{path.name}.part")
    try:
        partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def write_files(folder: Path, files: Mapping[str, bytes | str]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
