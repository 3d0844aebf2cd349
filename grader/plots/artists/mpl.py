"""Matplotlib's modules, imported when first used: `mpl.lines` is `matplotlib.lines`.

A confined process cannot read the grader's own files, so this package is imported before any student's
code runs. Most problems draw nothing, and should not wait for matplotlib.
"""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    globals()[name] = module = importlib.import_module(f"matplotlib.{name}")
    return module
