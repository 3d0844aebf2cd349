"""Finding the one answer in a sentence, such as "9 splits" or "It raises KeyError because x is no label".

A sentence is a claim, then perhaps a reason. Every word of the claim must be known to leave the answer as
it is, so an unfamiliar wording is refused and not guessed at. The reason is free text, as long as it
raises no doubt and offers no second answer.
"""

import re

from grader.kinds.answer.vocabulary import DENIALS, DOUBTS, MODIFIERS, NEUTRAL, NUMBER_WORDS, PLURAL, UNITS
from grader.submissions.typed import Unreadable
from grader.text import shorten

MAX_CHARACTERS = 1000

_DIGITS = r"(?:\d+ (?=\d+/\d))?(?:\d+(?:[.,]\d+)*|\.\d+)(?:e[-+]?\d+)?(?:/\d+)?"
NUMBER = rf"(?<![\w.])(?:[-+]?{_DIGITS}|{'|'.join(NUMBER_WORDS)})(?!\w)"

_BECAUSE = re.compile(
    r"\b(?:because|since|due to|as(?! (?:an?|if|long|many|much|opposed|though|well)\b))\b", re.IGNORECASE
)
# Punctuation that ends the claim, where no "because" does.
_ASIDE = re.compile(r"[,;:(\n]|[.!](?=\s|$)| -+ (?=[a-z])", re.IGNORECASE)
_OPERAND = rf"\(*(?:{_DIGITS}|\b[a-z]\b)\)*"
_SUM = rf"(?<![\d.(]){_OPERAND}(?: ?[-+*/×÷^]{{1,2}} ?{_OPERAND})+"
# These say nothing, although "fails" alone would deny the answer.
_DECORATION = re.compile(r"\b(?:fails? with|crashes with|in all)\b|[`~≈]", re.IGNORECASE)
_BOLD = re.compile(r"(?<!\S)\*\*(\S[^*]*)\*\*")
_SECOND_THOUGHT = re.compile(
    r"\?|\bnot (?:sure|certain|really)\b|\bas well\b|\bcould be\b|\bbut\b(?! not? | the )|(?:^|[,;.(:]) *or\b"
    r"|\bor (?:it|else|an?|no|not|none|nothing|so|more|less|fewer|some\w*|returns?|gives?)\b",
    re.IGNORECASE,
)
# In a reason, "the DataFrame", "axis=0" and "leaves minus 1" belong to the argument, and are not answers.
_ONLY_MENTIONED = re.compile(
    r"(?:(?<!is )\bthe |\b(?:each|every|this|on an?|of an?|plus|minus|times) |\w [-+*/] |\w=)\Z",
    re.IGNORECASE,
)


class Hedged(Unreadable):
    def __init__(self) -> None:
        super().__init__("This gives more than one answer, or denies one. Give just the one that you mean.")


def single_answer(text: str, pattern: str, prompt: str = "") -> str | None:
    """The one part of the sentence that fits `pattern`, or None if no part does. Raises Unreadable."""
    if len(text) > MAX_CHARACTERS:
        return None
    candidates = re.compile(pattern, re.IGNORECASE)
    claim, reason = split_reason(_DECORATION.sub(" ", _BOLD.sub(r"\1", text)).strip())
    claim = re.sub(rf"{_SUM} ?=", " ", claim)  # the working in "10 - 1 = 9"
    found = candidates.search(shorter := _without_given_numbers(claim, prompt))
    if found:
        claim = shorter
    elif not (found := candidates.search(claim)):
        return None
    before, rest = claim[: found.start()], claim[found.end() :]
    after, aside = [*_ASIDE.split(rest, maxsplit=1), ""][:2]
    if candidates.search(after):
        raise Hedged
    _check_claim(before, found[0], after, prompt)
    _check_aside(aside, is_number=bool(re.fullmatch(NUMBER, found[0], re.IGNORECASE)))
    reason = _without_given_numbers(f"{aside} {reason}", prompt)
    check_reason(_without_other_counts(reason, after, prompt), pattern, found[0])
    return found[0]


def may_give(text: str, answer: str) -> bool:
    """Whether the answer stands among other words, none of which doubts or denies it."""
    claim = _words(split_reason(text)[0])
    if any(map(_is_hedge, claim)) or not any(word.isalpha() and word != answer.lower() for word in claim):
        return False
    return bool(
        re.search(rf"(?<![\w.-]){re.escape(answer)}(?!\w|\.\d)", split_reason(text)[0], re.IGNORECASE)
    )


def split_reason(text: str) -> tuple[str, str]:
    """What comes before "because", and what comes after it."""
    claim, reason = [*_BECAUSE.split(text, maxsplit=1), ""][:2]
    return claim.rstrip(" \n,;(-") if reason else claim, reason


def check_reason(reason: str, pattern: str = "", answer: str = "") -> None:
    """Raises Hedged if the reason doubts the answer, or holds another one that fits `pattern`."""
    if len(reason) > MAX_CHARACTERS:
        raise Unreadable(f"An explanation may have {MAX_CHARACTERS:,} characters.")
    if DOUBTS.intersection(_words(reason)) or _SECOND_THOUGHT.search(reason):
        raise Hedged
    if answer and re.search(
        rf"(?:\bnot|\bnever|n't|\bno) (?:\w+ ){{0,2}}{re.escape(answer)}(?!\w)", reason, re.I
    ):
        raise Hedged
    reason = re.sub(_SUM, " ", reason)
    for other in re.finditer(pattern, reason, re.IGNORECASE) if pattern else []:
        is_argument = other[0].lower() == "one" or _ONLY_MENTIONED.search(reason[: other.start()][-20:])
        if _in_digits(other[0]) != _in_digits(answer) and not is_argument:
            raise Hedged


def _words(text: str) -> list[str]:
    """The words in lower case. Each sign that could mean something, such as `<` or `%`, is a word too."""
    return re.findall(r"\w+(?:['-]\w+)*|[^\w\s.,;:]", text.lower())


def _denies(word: str) -> bool:
    return word in DENIALS or word.endswith("n't")


def _is_hedge(word: str) -> bool:
    return word in DOUBTS or word in ("or", "?") or _denies(word)


def _without_given_numbers(text: str, prompt: str) -> str:
    """Drop the 10 of "10 leaves" where the question says "10 leaves", or has a drawn number of leaves."""
    for given, noun in re.findall(rf"({NUMBER}|…) ([a-z]+)", prompt, re.IGNORECASE):
        if _words(text).count(noun.lower()) == 1:
            number = NUMBER if given == "…" else rf"(?<![\w.]){re.escape(given)}"
            text = re.sub(rf"{number} (?={noun}(?:,? [a-z]|\W*\Z))", "", text, flags=re.IGNORECASE)
    return text


def _without_other_counts(reason: str, after_answer: str, prompt: str) -> str:
    """Drop each number that counts something other than what was asked, as in "there are 6 points"."""
    asked_for = re.findall(r"\b(?:how many|number of) (\w+(?: \w+)?)", prompt, re.IGNORECASE)
    not_other_things = {*_words(" ".join([after_answer, *asked_for])), *NEUTRAL, "works", "fits", "seems"}

    def drop(count: re.Match[str]) -> str:
        return count[0] if not_other_things.intersection(_words(count[1])) else count[1]

    return re.sub(rf"{NUMBER} ((?:[a-z]{{3,}} )??{PLURAL})\b", drop, reason, flags=re.IGNORECASE)


def _in_digits(answer: str) -> str:
    answer = answer.lower()
    return str(NUMBER_WORDS.index(answer)) if answer in NUMBER_WORDS else answer


def _check_claim(before: str, answer: str, after: str, prompt: str) -> None:
    """Each word must be neutral, or from the question, or name what a number counts."""
    if label := re.search(r"(\w+) *[:=]\s*\Z", before):
        if label[1].lower() not in NEUTRAL or len(label[1]) == 1:
            raise Unreadable(f"`{shorten(label[1], 40)}` reads as a label. Give the answer alone.")
        before = before[: label.start()]
    leading, trailing = _words(before), _words(after)
    if any(map(_is_hedge, leading + trailing)):
        raise Hedged
    asked = {word.removesuffix("s") for word in _words(prompt) if len(word) > 1}
    counted = _counted_noun(answer, trailing)
    for word in leading + trailing:
        if word in UNITS and word not in MODIFIERS.intersection(leading):
            is_known = _is_unit_asked_for(word, prompt)
        else:
            is_known = word not in MODIFIERS and (
                word in NEUTRAL or word in counted or word.removesuffix("s") in asked
            )
        # "9 times" is a count, and "9 times the depth" is another number.
        if not is_known or "times" in trailing[:-1] or word in NUMBER_WORDS:
            raise Unreadable(f"`{shorten(word, 40)}` may change what the answer means. Leave it out.")


def _counted_noun(answer: str, trailing: list[str]) -> list[str]:
    """The words that name what a number counts, as in "9 rows", "9 internal nodes" and "1 row"."""
    if not re.fullmatch(NUMBER, answer, re.IGNORECASE):
        return []
    for size in (1, 2):
        phrase = trailing[:size]
        is_noun = bool(phrase) and (re.fullmatch(PLURAL, phrase[-1]) or answer.lower() in ("1", "one"))
        if is_noun and all(len(word) > 2 and word[0].isalpha() for word in phrase):
            return phrase
    return []


def _is_unit_asked_for(word: str, prompt: str) -> bool:
    """Any unit will do if the question names none, except that 9% is not 9."""
    named = {UNITS[each] for each in _words(prompt) if each in UNITS}
    return UNITS[word] in named or (not named and UNITS[word] != "%")


def _check_aside(aside: str, is_number: bool) -> None:
    """Text after a comma or in brackets may be more of the answer, so it must read as an explanation."""
    words = _words(aside)
    if not words:
        return
    denies_it = _denies(words[0]) and words[:2] != ["no", "such"]
    if denies_it or {"wrong", "incorrect", "false", "if"}.intersection(words):
        raise Hedged
    is_working = re.fullmatch(rf" *{_SUM}[ ).]*", aside)
    is_phrase = re.search(r"[a-z] \w+ [a-z]", aside, re.IGNORECASE)
    has_range = re.search(r"\d[-/]\d", aside)
    changes_it = MODIFIERS.intersection(words if is_number else words[:1])
    if changes_it or has_range or not (is_working or is_phrase):
        raise Unreadable("There is more here than one answer. Put any explanation after `because`.")
