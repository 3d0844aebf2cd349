"""Reading each sort of answer. No reader knows the right answer, so the kit can use them too."""

import builtins
import re
from contextlib import suppress
from typing import Literal

from grader.kinds.answer.printed_tables import read_table
from grader.kinds.answer.sentences import NUMBER, Hedged, check_reason, single_answer, split_reason
from grader.kinds.answer.vocabulary import NUMBER_WORDS
from grader.submissions.typed import Atom, Group, Unreadable, Value, parse, series, unquote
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

_LEAD_IN = re.compile(
    r"(?:(?:it|it's|its|is|will|be|the|an?|type|result|returns?|raises?|throws?|class|pandas|numpy"
    r"|python)[ :]+){0,8}",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"\b(?:\w+(?: ?error|exception)|stopiteration)\b", re.IGNORECASE)
_EXCEPTIONS = {name.lower() for name in dir(builtins) if _EXCEPTION.fullmatch(name)}
_RETRACTION = re.compile(
    r"\A\W*(?:not?|never|wrong)(?: raised)?\W*\Z|\A\W*(?:or|maybe|perhaps|probably|possibly)\b"
    r"|\bor (?:maybe|perhaps|else|it)\b",
    re.IGNORECASE,
)
_ANSWER_IS = re.compile(
    r"\A(?:i think )?(?:(?:the |my )?(?:right |correct )?(?:answer|choice)s?(?: is| are|:)|it is|it's) +",
    re.IGNORECASE,
)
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
_SAYS_SERIES = re.compile(
    r"\A *(?:an? )?(?:pandas )?series(?::| of| with)? (?=[\[{\d])| \((?:an? )?series\)\Z"
    r"|,?\s(?:(?:Name|Length|Freq): [^,\n]{0,100}, ){0,3}dtype: ?[\w\[\], ]{1,40}\Z",
    re.IGNORECASE,
)


# What each sort of answer looks like inside a sentence.
_SPACED_EXCEPTIONS = "|".join(sorted(name.replace("error", " error") for name in _EXCEPTIONS))
_AN_EXCEPTION = rf"\b(?:\w+\.){{0,5}}(?:\w+(?:error|exception)|{_SPACED_EXCEPTIONS})\b"
_TYPE_NAMES = "|".join(sorted({*_CONTAINERS, *_SYNONYMS, *_SYNONYMS.values(), "float"}))
_A_TYPE = rf"\b(?:\w+\.){{0,5}}(?:{_TYPE_NAMES})\d*\b"
_BRACKETS = r"[\[({](?:[^][(){}]|INNER)*[])}]"
_THREE_DEEP = _BRACKETS.replace("INNER", _BRACKETS).replace("INNER", _BRACKETS.replace("|INNER", ""))
_BRACKETED = rf"(?:series(?::| of| with)? |(?:pd|np)\.\w+)?{_THREE_DEEP}"
_A_STRING = r"""(?<!\w)(?:"[^"]*"|'[^']*')"""
_A_CONSTANT = r"\b(?:true|false|none|nan)\b"


def readings(text: str, prompt: str) -> list[Value]:
    """Each way to take a predicted value, with the most literal first.

    Outer quotes may be Python's or YAML's, and a string's quotes may have been left out.
    """
    inner = unquote(text)
    as_text, is_quoted = Atom(inner, quoted=True), inner != text.strip()
    said = _value_in_sentence(inner, prompt)
    try:
        literal = _values(inner)
    except Unreadable:
        if not said and not is_quoted:
            raise
        literal = [Atom(inner, quoted=None)]
    said = [value for value in said if value not in literal]
    if is_quoted:  # a right string is signed by its first unquoted reading, so that must be the whole of it
        return [as_text, *literal, *said]
    return [as_text, *said, *literal] if said else [*literal, as_text]


def _value_in_sentence(text: str, prompt: str) -> list[Value]:
    """Each sort of value is sought alone, so that the reason for a list may mention numbers."""
    for sort in (_AN_EXCEPTION, _BRACKETED, _A_STRING, _A_CONSTANT, NUMBER):
        with suppress(Unreadable):
            if (found := single_answer(text, f"{_AN_EXCEPTION}|{sort}", prompt)) and found != text:
                return [_bare_number(found)] if found.lower() in NUMBER_WORDS else _values(found)
    return []


def _values(text: str) -> list[Value]:
    name = _EXCEPTION.match(_without_lead_in(text))
    if name and (" " not in name[0] or name[0].replace(" ", "").lower() in _EXCEPTIONS):
        return [exception(text)]
    body, says_series = _SAYS_SERIES.subn("", text)
    if table := read_table(body, is_series=bool(says_series)):
        may_be_matrix = not says_series and re.fullmatch(r"[-\d.\s]+", body)
        return [table, parse(body)] if may_be_matrix else [table]
    return [series(parse(body)) if says_series else parse(body)]


def exception(text: str, prompt: str = "") -> Atom:
    """An exception's name: alone, with its message, or in a sentence."""
    text = unquote(text)
    named = r"(?:\w+\.)*(\w+(?: error)?)(?: exception)?\.?(\s*[:(].*)?"
    match = re.fullmatch(named, _without_lead_in(text), re.IGNORECASE | re.DOTALL)
    if not match or match[1].lower() == "answer":
        if not (found := single_answer(text, _AN_EXCEPTION, prompt)):
            raise Unreadable("This is not an exception's name.")
        return exception(found)
    name, message = match[1].replace(" ", "").lower(), match[2] or ""
    if {other.lower() for other in _EXCEPTION.findall(message) if " " not in other} - {name}:
        raise Hedged
    if not message.startswith((":", "('", '("')):
        check_reason(message)
    # A pasted message is Python's own, and may hold "or" and "not", so only a plain retraction counts.
    if _RETRACTION.search(message):
        raise Hedged
    return Atom(f"raises {name}")


def type_name(text: str, prompt: str) -> Atom:
    """A type's name: alone, with what it holds, or in a sentence."""
    text = re.sub(r"data[ -]frame", "dataframe", unquote(text).lower().strip("`*.![]- "))
    text = re.sub(r"""<class ['"]([\w.]+)['"]>""", r"\1", text)
    claim, reason = split_reason(text)
    named = r"(?:\w+\.)*(\w+)(?: object)?(?:\(\))?((?: of | with | ?\().*)?"
    match = re.fullmatch(named, _without_lead_in(claim))
    words = {_SYNONYMS.get(word, word) for word in re.findall(r"\w+", claim)}
    if len(words & _CONTAINERS) > 1 or words & {"or", "not", "maybe", "either"}:
        raise Hedged
    if match and (not match[2] or _SYNONYMS.get(match[1], match[1]) in _CONTAINERS):
        name = _SYNONYMS.get(match[1], match[1])
        # The reason for a container may name the type of its items.
        rivals = rf"\b(?:{'|'.join(sorted(_CONTAINERS))})\b" if name in _CONTAINERS else _A_TYPE
        check_reason(f"{match[2] or ''} {reason}", rivals, name)
        return Atom(name)
    if (found := single_answer(text, _A_TYPE, prompt)) and found != text:
        return type_name(found, prompt)
    raise Unreadable("This is not the name of a type.")


def number(text: str, prompt: str) -> Atom:
    """A number: alone, after a name as in `k = 2`, or in a sentence."""
    text = re.sub(r"\A(?:[a-z_]\w* ?=|[~≈]|-(?= *\n)) *", "", unquote(text).lower()).strip()
    try:
        return _bare_number(text)
    except Unreadable:
        if found := single_answer(text, NUMBER, prompt):
            return _bare_number(found)
        raise


def _bare_number(text: str) -> Atom:
    if text.lower() in NUMBER_WORDS:
        return Atom(str(NUMBER_WORDS.index(text.lower())))
    value = parse(text)
    if isinstance(value, Group) and len(value.items) == 1:
        value = value.items[0]
    if isinstance(value, Atom):
        plain = Atom(re.sub(r"(?<=\d)_(?=\d)|\.$", "", value.text))
        if plain.number is not None:
            return plain
    if re.fullmatch(r"-?[\d.]+(,[\d.]+)+", text):
        raise Unreadable("A comma in a number can be read in two ways. Use only a point, for decimals.")
    raise Unreadable(f"`{shorten(text, 40)}` is not one number.")


def words(text: str) -> list[Value]:
    """A word or phrase as typed, and then without "the answer is" and without its reason."""
    claim, reason = split_reason(unquote(text))
    try:
        check_reason(reason)
    except Unreadable:
        return [_word(text)]
    return [_word(text), _word(_ANSWER_IS.sub("", claim))]


def _word(text: str) -> Atom:
    return Atom(re.sub(r"^(an?|the) ", "", _folded(text)))


def chosen(text: str, choices: dict[str, str], several: bool) -> Group:
    """Choices by their labels, their texts or both. A label wins over another choice's text."""
    spellings = {form: label for label, body in choices.items() for form in (_word(body).text, _folded(body))}
    for label, body in choices.items():
        forms = (label, f"({label})", f"{label})", f"{label}.", f"{label}:")
        spellings |= {_folded(f"{form} {tail}"): label for form in forms for tail in (body, "")}
    if _folded(text) not in spellings:
        claim, reason = split_reason(unquote(text))
        text = _ANSWER_IS.sub("", claim)
    else:
        reason = ""
    pieces = [text]
    if _folded(text) not in spellings:
        pieces = re.split(r"^ *- |[,;\n\[\]{}]|&(?!\w)|(?<=\w)&|\band\b", unquote(text), flags=re.MULTILINE)
    labels = set()
    for piece in filter(str.strip, pieces):
        for part in [piece] if _folded(piece) in spellings else piece.split():
            if _folded(part) not in spellings:
                raise Unreadable(f"`{shorten(piece.strip(), 40)}` is not one of {', '.join(choices)}.")
            labels.add(spellings[_folded(part)])
    if len(labels) != 1 and not several:
        raise Hedged
    # "a" is also an English word, so a label counts in the reason only where it is called right.
    others = "|".join(re.escape(label) for label in choices if label not in labels)
    check_reason(reason, rf"\b(?:{others})\)? (?:is |are )?(?:right|correct|true|too)\b" if others else "")
    return Group([Atom(label, quoted=True) for label in sorted(labels)])


def _folded(text: str) -> str:
    """Without letter case, hyphens, extra spaces or a full stop."""
    text = re.sub(r"(?<=\w)[-_](?=\w)", " ", unquote(text).casefold().replace("’", "'"))
    return " ".join(text.strip("`* \n").rstrip(".!").split())


def _without_lead_in(text: str) -> str:
    return _LEAD_IN.sub("", text.strip(), count=1)
