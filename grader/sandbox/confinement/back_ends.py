"""The back ends that confine a child, and what each lets it read."""

import ctypes
import json
import os
import site
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from grader.sandbox.protocol import Isolation

_SYSTEM = (
    "/usr/lib /usr/lib64 /lib /lib64 /usr/local/lib /nix/store /usr/share/zoneinfo /usr/share/fonts"
    " /etc/ld.so.cache /etc/localtime /dev/urandom /sys/devices/system/cpu /proc/cpuinfo /proc/meminfo"
    " /proc/stat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu /etc/mime.types /etc/os-release /dev/random"
    " /System/Library /Library/Fonts /private/var/db/timezone /opt/homebrew/Cellar"
)


# Confines the process that calls it. Gives the descriptor on which its forks are approved, if it may fork.
Enter = Callable[[], int | None]


class BackEnd:
    """No confinement. Each subclass overrides `prepare`."""

    name: Isolation = "none"

    def __init__(self, secrets: list[str]) -> None:
        # An installed wheel carries the example course, solutions included.
        example = [Path(folder, "grader", "example") for folder in _python_folders()]
        example.append(Path(sysconfig.get_path("stdlib"), "site-packages", "grader", "example"))
        # The results folder may not exist yet, since the fork server starts before anything else.
        self.secrets = [path.resolve() for path in [*map(Path, secrets), *filter(Path.exists, example)]]

    def prepare(self, scratch: str, shared: bool) -> Enter:
        """Build the rules once. A `shared` child may only read its scratch folder."""
        return die_with_parent

    def readable(self) -> Iterator[tuple[Path, bool]]:
        """Each path that a child may read, and whether that means all of it or only its listing."""
        pending = {Path(root).resolve() for root in [*_python_folders(), *_data_folders(), *_SYSTEM.split()]}
        while pending:
            path = pending.pop()
            if path in self.secrets or not path.exists():
                continue
            whole = not any(secret.is_relative_to(path) for secret in self.secrets)
            yield path, whole
            if not whole:  # rules can only allow, so allow all that is around the secret
                pending.update(entry for entry in path.iterdir() if not entry.is_symlink())


class Seatbelt(BackEnd):
    """macOS."""

    name = "seatbelt"

    def profile(self, scratch: str) -> str:
        def rules(kind: str, paths: list[Path]) -> str:
            return " ".join(f"({kind} {json.dumps(str(path), ensure_ascii=False)})" for path in paths)

        readable = list(self.readable())
        return f"""(version 1) (deny default)
            (allow file-read-metadata) (allow sysctl-read (sysctl-name-prefix "hw." "machdep." "kern.os"))
            (allow signal (target self)) (allow process-info* (target self))
            (allow file-read* file-map-executable {rules("subpath", [p for p, whole in readable if whole])})
            (allow file-read* {rules("literal", [Path("/"), *(p for p, whole in readable if not whole)])})
            (allow file-read* file-write* {rules("subpath", [Path(scratch).resolve(), Path(os.devnull)])})"""

    def prepare(self, scratch: str, shared: bool) -> Enter:
        profile = self.profile(scratch).encode()

        def enter() -> None:
            error = ctypes.c_char_p()
            library = ctypes.CDLL("/usr/lib/libSystem.dylib")
            if library.sandbox_init(profile, ctypes.c_uint64(0), ctypes.byref(error)):
                raise OSError(f"sandbox_init: {error.value!r}")
            die_with_parent()

        return enter


def _python_folders() -> list[str]:
    """The installation, and not all of sys.path, where .pth files may have put the course."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    folders += [os.path.join(prefix, "lib") for prefix in (sys.base_prefix, sys.base_exec_prefix)]
    folders += os.environ["PYTHONPATH"].split(os.pathsep)  # set by the grader, to where its libraries are
    return list(filter(None, folders))


def _data_folders() -> list[str]:
    """Where packages install what is not code, such as templates. And the grader's own code."""
    prefixes = (sys.prefix, sys.base_prefix)
    folders = [os.path.join(prefix, name) for prefix in prefixes for name in ("share", "nltk_data")]
    return [*folders, str(Path(__file__).parents[2])]


if sys.platform == "linux":
    _prctl = ctypes.CDLL(None).prctl

    def die_with_parent() -> None:
        _prctl(1, 9, 0, 0, 0)  # PR_SET_PDEATHSIG, SIGKILL

else:

    def die_with_parent() -> None:
        def wait(parent: int) -> None:
            while os.getppid() == parent:
                time.sleep(0.5)
            os._exit(1)

        threading.Thread(target=wait, args=(os.getppid(),), daemon=True).start()
