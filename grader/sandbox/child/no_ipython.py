"""Stands in for IPython where a student's kit is installed without it. Nothing is displayed."""

import importlib.machinery
from types import ModuleType
from typing import Any

_SHOWN = "display clear_output Audio HTML IFrame Image Latex Markdown Math SVG Video YouTubeVideo"


class StandIn:
    """Comes last among the finders, so a real IPython is never hidden."""

    def __init__(self, harmless: Any) -> None:
        self._harmless = harmless

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        is_wanted = name in ("IPython", "IPython.display", "IPython.core", "IPython.core.display")
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if is_wanted else None  # type: ignore[arg-type]

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # Libraries ask `get_ipython` whether they are in a notebook.
        vars(module).update(__all__=_SHOWN.split(), get_ipython=lambda: None, version_info=(9, 0, 0))
        vars(module).update(__getattr__=self._harmless.__getattr__)
