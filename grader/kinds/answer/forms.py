"""Reading each sort of answer. No reader knows the right answer, so the kit can use them too."""

import builtins
import re
from typing import Literal

from grader.submissions.typed import Atom, Group, Mapping, Unreadable, Value, parse, series, unquote
from grader.text import shorten

Ask = Literal["value", "type", "exception", "number", "word", "choice", "choices"]

FORMS: dict[Ask, str] = {
    "value": 'Type the result, such as 2.5, "text", [7, 8, 9] or {a: 7, b: 8}. A result with labels needs '
    "them, unless they are 0, 1, 2 and so on. If the code fails, name the exception.",
    "type": "Type the name of one type, such as dict.",
    "exception": "Type the name of one exception, such as OSError.",
    "number": "Type one number, such as 17, -0.25 or 9/7.",
    "word": "Type one word or short phrase.",
    "choice": "Type the label of one choice.",
    "choices": "Type the labels of all the right choices, with commas between them.",
}

_HEDGE = "This gives more than one answer, or denies one. Give just the one that you mean."
_LEAD_IN = re.compile(
    r"(?:(?:it|it's|its|is|will|be|the|an?|type|result|returns?|raises?|throws?|class|pandas|numpy"
    r"|python)[ :]+){0,8}",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"\b(?:\w+(?: ?error|exception)|stopiteration)\b", re.IGNORECASE)
_EXCEPTIONS = {name.lower() for name in dir(builtins) if _EXCEPTION.fullmatch(name)}
_CONTAINERS = {"series", "dataframe", "ndarray", "list", "tuple", "dict", "set"}
_SYNONYMS = {
    "array": "ndarray",
    "boolean": "bool",
    "bool_": "bool",
    "dictionary": "dict",
    "integer": "int",
    "none": "nonetype",
    "string": "str",
}
_NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SAYS_SERIES = re.compile(
    r"\A *(?:an? )?(?:pandas )?series(?::| of| with)? (?=[\[{\d])| \((?:an? )?series\)\Z"
    r"|,?\s(?:(?:Name|Length|Freq): [^,\n]{0,100}, ){0,3}dtype: ?[\w\[\], ]{1,40}\Z",
    re.IGNORECASE,
)


def readings(text: str) -> list[Value]:
    """A predicted value as typed, and then as if its outer quotes were YAML's, or had been left out."""
    inner = unquote(text)
    if inner == text.strip():
        return [*_values(text), Atom(inner, quoted=True)]
    try:
        return [Atom(inner, quoted=True), *_values(inner)]
    except Unreadable:
        return [Atom(inner, quoted=True)]


def _values(text: str) -> list[Value]:
    name = _EXCEPTION.match(_without_lead_in(text))
    if name and (" " not in name[0] or name[0].replace(" ", "").lower() in _EXCEPTIONS):
        return [exception(text)]
    body, said = _SAYS_SERIES.subn("", text)
    if table := _printed(body, is_series=bool(said)):
        is_matrix = not said and re.fullmatch(r"[-\d.\s]+", body)
        return [table, parse(body)] if is_matrix else [table]
    return [series(parse(body)) if said else parse(body)]


def _printed(body: str, is_series: bool) -> Mapping | None:
    """A Series or a DataFrame as pandas prints it."""
    if re.fullmatch(r"( *[^\W\d]\w* +[-\d./]+(,| |$)){2,}", body):  # `x 4, y 0`
        body, is_series = body.replace(",", " "), True
    lines = [line.strip() for line in body.split("\n") if line.strip()]
    if (
        not lines
        or re.match(r"- |[^ ]+:|[\[({]", lines[0])
        or (len(lines) == 1 and ("," in body or not is_series))
    ):
        return None
    wide = all("  " in line for line in lines[1:] or lines) and len(lines) > 1
    rows = [
        [Atom(cell, quoted=None) for cell in re.split(r" {2,}" if wide else " +", line)] for line in lines
    ]
    if len(rows) == 1:  # YAML folds lines into one
        first = rows[0][0]
        if len(rows[0]) % 2 or (first.number is not None and first.text != "0"):
            return None
        return Mapping(list(zip(rows[0][::2], rows[0][1::2], strict=True)), "Series")
    if is_series and len(rows[0]) == 1:
        del rows[0]  # the name of the index
    if all(len(row) == 2 for row in rows):
        return Mapping([(row[0], row[1]) for row in rows], "Series")
    header, *table = rows or [[]]
    table = table[1:] if len(table) > 1 and len(table[0]) == 1 else table
    if is_series or not all(len(row) == len(header) + 1 for row in table):
        return None
    columns = [Mapping([(row[0], row[at + 1]) for row in table], "Series") for at in range(len(header))]
    return Mapping(list(zip(header, columns, strict=True)), "DataFrame")


def exception(text: str) -> Atom:
    text = _without_lead_in(unquote(text))
    match = re.fullmatch(r"(?:\w+\.)*(\w+(?: error)?)(?: exception)?\.?(\s*[:(].*)?", text, re.I | re.DOTALL)
    if not match:
        raise Unreadable(
            _HEDGE if re.search(r"\b(or|not)\b|[,/]", text) else "This is not an exception's name."
        )
    name = match[1].replace(" ", "").lower()
    if {other.lower() for other in _EXCEPTION.findall(match[2] or "") if " " not in other} - {name}:
        raise Unreadable(_HEDGE)
    return Atom(f"raises {name}")


def type_name(text: str) -> Atom:
    text = re.sub(r"data[ -]frame", "dataframe", unquote(text).lower().strip("`*.![]- "))
    text = _without_lead_in(re.sub(r"""<class ['"]([\w.]+)['"]>""", r"\1", text))
    match = re.fullmatch(r"(?:\w+\.)*(\w+)(?: object)?(?:\(\))?((?: of | with | ?\().*)?", text)
    words = {_SYNONYMS.get(word, word) for word in re.findall(r"\w+", text)}
    if len(words & _CONTAINERS) > 1 or words & {"or", "not", "maybe", "either"}:
        raise Unreadable(_HEDGE)
    if not match or (match[2] and _SYNONYMS.get(match[1], match[1]) not in _CONTAINERS):
        raise Unreadable("This is not the name of a type.")
    return Atom(_SYNONYMS.get(match[1], match[1]))


def number(text: str, prompt: str) -> Atom:
    """`k = 2` is 2. So is `2 clusters`, if the prompt has that word."""
    text = re.sub(r"\A(?:[a-z_]\w* ?=|[~≈]|-(?= *\n)) *", "", unquote(text).lower()).strip()
    size, _, unit = text.removesuffix(".").rpartition(" ")
    if size and unit.isalpha() and re.search(rf"\b{unit.removesuffix('s')}s?\b", prompt.lower()):
        text = size
    if text in _NUMBER_WORDS:
        return Atom(str(_NUMBER_WORDS.index(text)))
    value = parse(text)
    if isinstance(value, Group) and len(value.items) == 1:
        value = value.items[0]
    if (
        isinstance(value, Atom)
        and (value := Atom(re.sub(r"(?<=\d)_(?=\d)|\.$", "", value.text))).number is not None
    ):
        return value
    if re.fullmatch(r"-?[\d.]+(,[\d.]+)+", text):
        raise Unreadable("A comma in a number can be read in two ways. Use only a point, for decimals.")
    raise Unreadable(f"`{shorten(text, 40)}` is not one number.")


def word(text: str) -> Atom:
    return Atom(re.sub(r"^(an?|the) ", "", _folded(text)))


def chosen(text: str, choices: dict[str, str], several: bool) -> Group:
    """Choices by their labels, their texts or both. A label wins over another choice's text."""
    spellings = {form: label for label, body in choices.items() for form in (word(body).text, _folded(body))}
    for label, body in choices.items():
        forms = (label, f"({label})", f"{label})", f"{label}.", f"{label}:")
        spellings |= {_folded(f"{form} {tail}"): label for form in forms for tail in (body, "")}
    pieces = [text]
    if _folded(text) not in spellings:
        pieces = re.split(r"^ *- |[,;\n\[\]{}&]|\band\b", unquote(text), flags=re.MULTILINE)
    labels = set()
    for piece in filter(str.strip, pieces):
        for part in [piece] if _folded(piece) in spellings else piece.split():
            if _folded(part) not in spellings:
                raise Unreadable(f"`{shorten(piece.strip(), 40)}` is not one of {', '.join(choices)}.")
            labels.add(spellings[_folded(part)])
    if len(labels) != 1 and not several:
        raise Unreadable(_HEDGE)
    return Group([Atom(label, quoted=True) for label in sorted(labels)])


def _folded(text: str) -> str:
    """Without letter case, hyphens, extra spaces or a full stop."""
    text = re.sub(r"(?<=\w)[-_](?=\w)", " ", unquote(text).casefold().replace("’", "'"))
    return " ".join(text.strip("`* \n").rstrip(".!").split())


def _without_lead_in(text: str) -> str:
    return _LEAD_IN.sub("", text.strip(), count=1)
