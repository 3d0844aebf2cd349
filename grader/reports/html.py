"""The Jinja environment behind every page. Values are escaped, so what people typed stays text."""

import hashlib
import re
from base64 import b64encode
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from markupsafe import Markup, escape

from grader import text
from grader.records import Line
from grader.reports import drawing, wording

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")
_pieces: dict[tuple[str, str], Markup] = {}


def render(template_name: str, **values: Any) -> str:
    return text.printable(environment().get_template(template_name).render(values))


@lru_cache(maxsize=1024)
def markdown(source: str) -> Markup:
    """Safe HTML for an author's or a student's Markdown. The libraries load on first use."""
    from grader.reports.markdown import to_html

    return to_html(source)


@cache
def environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(asset=_asset, asset_hash=_asset_hash, once=_once)
    environment.filters.update(
        base64=_base64,
        capital=wording.capital,
        case_label=wording.case_label,
        listing=_listing,
        mark=wording.mark,
        markdown=markdown,
        number=text.number,
        plural=text.plural,
        shorten=text.shorten,
        plot=drawing.plot,
        prose=_prose,
    )
    return environment


@cache
def _asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


@cache
def _asset_hash(name: str) -> str:
    """How a Content-Security-Policy names the one style sheet or script that may run."""
    return "sha256-" + _base64(hashlib.sha256(_asset(name).encode()).digest())


def _once(macro: Any, *values: Any) -> Markup:
    """What many students' pages share is rendered once."""
    known = macro.name, text.digest(msgspec.msgpack.encode(values))
    piece = _pieces.get(known) or macro(*values)
    if len(_pieces) < 2000 and len(piece) < 30_000:
        _pieces[known] = piece
    return piece


def _prose(message: str) -> Markup:
    """Escaped text, with what is `between backticks` set as code."""
    return Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", str(escape(message))))


def _listing(code: list[Line]) -> Markup:
    """Numbered lines under the name of each file or cell. A template would take several times as long."""
    numbered = [(*line.where.rpartition(", line "), line.code) for line in code]
    parts = []
    for place, lines in groupby(numbered, key=lambda line: line[0]):
        rows = "".join(f"<span><i>{escape(n)} </i>{escape(source)}\n</span>" for _, _, n, source in lines)
        parts.append(f'<small>{escape(place)}</small><pre class="listing">{rows}</pre>')
    return Markup("".join(parts))


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
