"""Finding a data file by its name, whatever laptop path, Colab path or URL the student wrote."""

import builtins
import bz2
import contextlib
import functools
import importlib
import io
import os
import sys
import tarfile
import urllib.request
import urllib.response
from collections.abc import Callable
from email.message import Message
from types import ModuleType
from typing import Any

from grader.sandbox.protocol import plain_name

_paths: dict[str, list[str]] = {}  # by plain name
# threadpoolctl reads this to count threads. It is another file in each process, so no rule can allow it.
_OWN_MAPS = "/proc/self/maps"


def offer(names: list[str], folder: str) -> None:
    """The first of several with one name is preferred."""
    for name in names:
        _paths.setdefault(plain_name(name), []).append(os.path.join(folder, name))


def offered() -> list[str]:
    return [paths[0] for paths in _paths.values()]


def find(wanted: Any) -> str | None:
    """Of the files with that name, the one whose path ends most like the wanted one."""
    if not isinstance(wanted, (str, os.PathLike)):
        return None
    typed = os.fsdecode(wanted).replace("\\", "/")
    if typed == _OWN_MAPS:
        return os.devnull
    candidates = _paths.get(plain_name(typed), [])
    return max(
        candidates, key=lambda path: len(os.path.commonprefix([path[::-1], typed[::-1]])), default=None
    )


@functools.cache  # so it is done once
def redirect() -> None:
    urlopen = urllib.request.urlopen

    def open_url(request: Any, *arguments: Any, **keywords: Any) -> Any:
        url = getattr(request, "full_url", request)
        if found := find(url):
            return urllib.response.addinfourl(open(found, "rb"), Message(), url)  # noqa: SIM115
        return urlopen(request, *arguments, **keywords)

    builtins.open = io.open = _redirected(io.open)
    stat, os.stat = os.stat, _redirected(os.stat)
    for abilities in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        abilities.update([os.stat] if stat in abilities else [])  # shutil asks what os.stat can do
    numpy_files = importlib.import_module("numpy.lib._datasource")  # np.loadtxt has its own opener
    vars(numpy_files).update(open=_redirected(numpy_files.open))
    urllib.request.urlopen = open_url  # type: ignore[assignment]
    vars(bz2).update(_builtin_open=io.open)  # these two took `open` as they were imported
    vars(tarfile).update(bltn_open=io.open)


def redirect_new_libraries() -> None:
    """Those that open files without Python's help, once the student's code has imported them."""
    for name in _LIBRARIES.keys() & sys.modules.keys():
        with contextlib.suppress(AttributeError):  # it is the student's own module of that name
            _LIBRARIES.pop(name)(sys.modules[name])


def _redirect_readers(module: ModuleType) -> None:
    def found_first(read: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(read)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            if arguments and (found := find(arguments[0])) and not os.path.lexists(arguments[0]):
                return read(found, *arguments[1:], **keywords)
            return read(*arguments, **keywords)

        return wrapper

    for name, read in list(vars(module).items()):
        if name.startswith(("read_", "scan_", "connect")):
            setattr(module, name, found_first(read))


def _redirect_requests(requests: ModuleType) -> None:
    send = requests.adapters.HTTPAdapter.send

    def send_or_find(adapter: Any, request: Any, *arguments: Any, **keywords: Any) -> Any:
        if not (found := find(request.url)):
            return send(adapter, request, *arguments, **keywords)
        response = requests.Response()
        response.status_code, response.url, response.request = 200, request.url, request
        with open(found, "rb") as file:
            response.raw, response.encoding = io.BytesIO(file.read()), "utf-8"
        return response

    requests.adapters.HTTPAdapter.send = send_or_find


_LIBRARIES = {"polars": _redirect_readers, "sqlite3": _redirect_readers, "requests": _redirect_requests}


def _redirected(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except OSError:
            mode = keywords.get("mode", arguments[1] if arguments[1:] else "r")
            found = find(arguments[0]) if arguments and str(mode).startswith("r") else None
            if found is None:
                raise
        return function(found, *arguments[1:], **keywords)

    return wrapper
