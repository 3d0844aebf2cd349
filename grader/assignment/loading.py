"""Reading an assignment's folder: its config, its problems and their data files."""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.config import Config
from grader.errors import UsageError
from grader.kinds import KINDS
from grader.kinds.base import Context, Reference, Spec
from grader.sandbox.host import Sandbox
from grader.specs import SpecFile
from grader.text import closest

KIT_KEY = "checks.msgpack"  # takes the place of problem.yaml in a student kit
RESERVED_IDS = {"student", "name", "total", "possible", "penalty", "status", "flags"}


@dataclass
class Assignment:
    folder: Path
    config: Config
    config_file: SpecFile
    specs: dict[str, Spec]
    files: dict[str, SpecFile]
    data: dict[str, bytes]  # every problem's data files, by name

    def starter_files(self) -> dict[str, bytes]:
        """What staff put in starter/. It goes in the kit, and is no sign of copying."""
        folder = self.folder / "starter"
        names = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
        return {
            name.as_posix(): (folder / name).read_bytes()
            for name in names
            if not any(part.startswith((".", "__pycache__")) for part in name.parts)
        }

    def select(self, only: str | None) -> list[str]:
        """The ids that `--only` names, in the course's order."""
        return select(list(self.specs), only)

    def context(self, id: str, sandbox: Sandbox) -> Context:
        folder = self.folder / "problems" / id
        path = folder / "solution.py"
        return Context(
            id=id,
            folder=folder,
            file=self.files[id],
            config=self.config,
            data=self.data,
            sandbox=sandbox,
            reference=Reference(path.name, path.read_bytes()) if path.is_file() else None,
            handout=self.starter_files(),
        )

    def files_of(self, id: str) -> list[Path]:
        """The files that state the problem. Its code may read others."""
        folder = self.folder / "problems" / id
        inside = [
            path
            for path in sorted(folder.rglob("*"))
            if not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
        ]
        data = [folder / name for name in self.specs[id].data_files()]
        return [path for path in [*inside, *data] if path.is_file()]


def read_config(path: Path) -> tuple[Config, SpecFile]:
    if not path.is_file():
        raise UsageError(
            f"{path} was not found. Run this in the course's folder, pass --config FILE, "
            "or start a course with `grader init DIR`."
        )
    file = SpecFile(path)
    return file.read(Config), file


def load_assignment(config_path: Path) -> Assignment:
    config, config_file = read_config(config_path)
    problems = config_path.parent / "problems"
    specs: dict[str, Spec] = {}
    files: dict[str, SpecFile] = {}
    for folder in sorted(problems.glob("[!._]*/")):
        if (folder / KIT_KEY).exists():
            raise UsageError(f"{config_path} belongs to a student kit. Use `grader check` here.")
        if not (folder / "problem.yaml").is_file():
            raise UsageError(f"{folder} has no problem.yaml. Add one, or start the folder's name with `_`.")
        check_id(folder.name)
        file = files[folder.name] = SpecFile(folder / "problem.yaml")
        specs[folder.name] = file.read_tagged({name: kind.Spec for name, kind in KINDS.items()}, "kind")
    if not specs:
        raise UsageError(f"{problems} holds no problem. Add one with `grader new ID`.")
    specs = dict(sorted(specs.items(), key=lambda item: item[1].order))
    return Assignment(
        config_path.absolute().parent, config, config_file, specs, files, _read_data(specs, files)
    )


def check_id(id: str) -> None:
    if id.lower() in RESERVED_IDS or not re.fullmatch(r"[^\W_][\w.-]*", id):
        taken = ", ".join(sorted(RESERVED_IDS))
        raise UsageError(f"`{id}` cannot be a problem's id. Use letters, digits and _, and none of {taken}.")


def select(ids: list[str], only: str | None) -> list[str]:
    chosen = re.findall(r"[^,\s]+", only or "") or ids
    for id in sorted(set(chosen) - set(ids)):
        guess = closest(id, ids)
        fix = f"Did you mean `{guess}`?" if guess else f"The problems are {', '.join(ids)}."
        raise UsageError(f"There is no problem `{id}`. {fix}")
    return [id for id in ids if id in chosen]


def _read_data(specs: dict[str, Spec], files: dict[str, SpecFile]) -> dict[str, bytes]:
    data: dict[str, bytes] = {}
    for id, spec in specs.items():
        for position, name in enumerate(spec.data_files()):
            path = files[id].path.parent / name
            if not path.is_file():
                raise files[id].error(f"the data file {path} is missing. Put it there.", "data", position)
            if path.name in ("solution.py", "problem.yaml", "config.yaml"):
                raise files[id].error(f"students could read {path.name}. Remove it.", "data", position)
            if data.setdefault(path.name, content := path.read_bytes()) != content:
                raise files[id].error(
                    f"another data file is also named {path.name}. Rename one.", "data", position
                )
    return data
