"""A wheel of this very grader without the example course, whose solutions must not reach students."""

import base64
import hashlib
import io
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def release() -> tuple[str, list[str]]:
    """The version and the dependencies, from the checkout or else from the installed package."""
    if (PACKAGE / "example").is_dir():
        return metadata.version("grader"), [
            need for need in metadata.requires("grader") or [] if "extra ==" not in need
        ]
    project = PACKAGE.parent / "pyproject.toml"
    if not project.is_file():
        raise FileNotFoundError("This is a student's copy of the grader. Install the full one.")
    table = tomllib.loads(project.read_text("utf-8"))["project"]
    return table["version"], table["dependencies"]


def build_wheel() -> tuple[str, bytes]:
    """Its file name and content."""
    version, dependencies = release()
    info = f"grader-{version}.dist-info"
    files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE.rglob("*"))
        if path.is_file() and {"example", "__pycache__"}.isdisjoint(path.relative_to(PACKAGE).parts)
    }
    headers = [
        "Metadata-Version: 2.1",
        "Name: grader",
        f"Version: {version}",
        "License: MIT",
        "Requires-Python: >=3.11",
    ]
    files[f"{info}/METADATA"] = "\n".join(
        [*headers, *(f"Requires-Dist: {need}" for need in dependencies), ""]
    ).encode()
    files[f"{info}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    files[f"{info}/entry_points.txt"] = b"[console_scripts]\ngrader = grader.cli:main\n"
    record = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}"
        for name, data in files.items()
    ]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()
    return f"grader-{version}-py3-none-any.whl", zipped(files)


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files give the same bytes. Scripts are executable."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if data[:2] == b"#!" else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def template(name: str, **values: str) -> bytes:
    """A file of `files/`, with each @NAME@ filled in."""
    text = (Path(__file__).with_name("files") / name).read_text("utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key.upper()}@", value)
    return text.encode()
