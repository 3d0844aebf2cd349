"""Templates and zips, for the kit and for Gradescope."""

import io
import re
import sys
import zipfile
from pathlib import Path

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def template(name: str, /, **values: str) -> bytes:
    """A file of `files/`, with each @NAME@ filled in."""
    text = (Path(__file__).with_name("files") / name).read_text("utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda match: values[match[1].lower()], text).encode()


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files give the same bytes. Scripts are executable."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if data[:2] == b"#!" else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
