"""Finding a data file by its name, whatever laptop path, Colab path or URL the student wrote."""

import builtins
import functools
import importlib
import io
import os
import re
import urllib.request
import urllib.response
from collections.abc import Callable
from email.message import Message
from typing import Any


def redirect(names: list[str], folder: str) -> None:
    paths = {os.path.basename(name).lower(): os.path.join(folder, name) for name in names}
    stat, urlopen = os.stat, urllib.request.urlopen

    def ours(path: Any) -> str | None:
        if not isinstance(path, (str, os.PathLike)):
            return None
        return paths.get(re.split(r"[/\\]", os.fsdecode(path).partition("?")[0])[-1].lower())

    def redirected(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def wrapper(file: Any, *arguments: Any, **keywords: Any) -> Any:
            mode = keywords.get("mode", arguments[0] if arguments else "r")
            if (found := ours(file)) and str(mode).startswith("r"):
                try:
                    return function(file, *arguments, **keywords)
                except OSError:
                    file = found
            return function(file, *arguments, **keywords)

        return wrapper

    def open_url(request: Any, *arguments: Any, **keywords: Any) -> Any:
        url = getattr(request, "full_url", request)
        if found := ours(url):
            return urllib.response.addinfourl(open(found, "rb"), Message(), url)  # noqa: SIM115
        return urlopen(request, *arguments, **keywords)

    builtins.open = io.open = redirected(io.open)
    os.stat = redirected(stat)
    numpy_files = importlib.import_module("numpy.lib._datasource")  # np.loadtxt has its own opener
    vars(numpy_files).update(open=redirected(numpy_files.open))
    urllib.request.urlopen = open_url  # type: ignore[assignment]
