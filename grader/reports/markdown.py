"""Markdown as HTML that can run nothing and fetches nothing, whoever wrote it."""

import re
from collections.abc import Sequence
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Notebooks often use these two. They are dropped, and the text inside them is kept.
_KNOWN_TAGS = nh3.ALLOWED_TAGS | {"font", "tfoot"}
_ATTRIBUTES = {
    "a": {"href", "title"},
    "img": {"src", "alt", "title", "width", "height"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}


def to_html(source: str) -> Markup:
    return clean(_PARSER.render(source))


def clean(html: str) -> Markup:
    return Markup(_CLEANER.clean(html))


def _is_embedded(address: str) -> bool:
    return address.startswith("data:image/")


def _allowed_value(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _is_embedded(value) else None
    if attribute == "href":
        return value if value.lower().startswith(("https://", "http://", "mailto:")) else None
    return value


def _maths(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Maths stays as it was typed, so its `_`, `*` and `\\` are not taken for Markdown."""
    token = tokens[at]
    typed = escape(f"{token.markup}{token.content}{token.markup}")
    return f"<pre>{typed}</pre>\n" if token.block else str(typed)


def _raw_html(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """An unknown tag, as in `list<int>`, is shown as text. The sanitiser would drop it unseen."""
    html = tokens[at].content
    tag = re.match(r"</?([\w-]+)", html)
    return str(escape(html)) if tag and tag[1].lower() not in _KNOWN_TAGS else html


def _image(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    """An image that would have to be fetched is named instead."""
    address = str(tokens[at].attrs["src"])
    if _is_embedded(address):
        return renderer.image(tokens, at, *rest)
    return str(escape(f"[image: {tokens[at].content or address}]"))


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark")
        self.enable(["table", "strikethrough"])
        self.disable("html_block")  # so that every tag goes through `_raw_html`
        self.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
        for rule in ("math_inline", "math_inline_double", "math_block"):
            self.add_render_rule(rule, _maths)
        self.add_render_rule("html_inline", _raw_html)
        self.add_render_rule("image", _image)

    def validateLink(self, url: str) -> bool:
        """The library's own list leaves out SVG, which can run nothing inside an `img`."""
        return _is_embedded(url) or super().validateLink(url)


_PARSER = _Parser()
_CLEANER = nh3.Cleaner(
    attributes=_ATTRIBUTES, attribute_filter=_allowed_value, url_schemes={"https", "http", "mailto", "data"}
)
