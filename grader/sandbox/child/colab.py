"""Stands in for `google.colab`. Drive is never mounted, since data files are found by their names."""

import os
from pathlib import Path
from typing import Any

from grader.sandbox.child import data_paths
from grader.sandbox.child.jupyter import Harmless


class _Uploaded(dict[str, bytes]):
    def __missing__(self, name: str) -> bytes:
        if path := data_paths.find(name):
            return Path(path).read_bytes()
        raise KeyError(name)


class _Files(Harmless):
    def upload(self, *arguments: Any, **keywords: Any) -> dict[str, bytes]:
        return _Uploaded({os.path.basename(path): Path(path).read_bytes() for path in data_paths.offered()})


files = _Files()


def __getattr__(name: str) -> Harmless:
    return getattr(Harmless(), name)
