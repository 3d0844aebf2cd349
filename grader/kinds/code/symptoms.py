"""What an exception, or a result of None, says of its cause.

Each hint is fixed text, since an exception's own message could spell out a hidden input.
"""

import re

from grader.kinds.code.evidence import Evidence
from grader.kinds.code.explaining import failures_behind
from grader.records import ProblemResult
from grader.sandbox.protocol import Outcome
from grader.wire import encode

_NONE = encode(None)
# The first pattern that is found in "Class: message" counts.
_EXCEPTIONS = {
    r"^NameError: name '(np|pd|plt|sns|alt|math|numpy|pandas)'": (
        "A library is used under a name that was never imported. Check your `import` lines."
    ),
    r"'ellipsis'": "A value that this answer needs is still `...`.",
    r"^NameError": (
        "A name is used that nothing has defined by then. Check its spelling, and where it is set."
    ),
    r"^UnboundLocalError": (
        "A variable of the function is read before it has been given a value. "
        "Check that it is set on every path, the first time round a loop too."
    ),
    r"truth value of an? (array with more|Series|DataFrame)": (
        "A whole array or column is used where one True or False is needed, as after `if`, `and` or `or`. "
        "`.all()` and `.any()` give one answer, and `&` and `|` combine conditions item by item."
    ),
    r"could not be broadcast|could not broadcast": (
        "Two arrays are combined whose shapes do not fit together. Print the `.shape` of each."
    ),
    r"cannot reshape array": (
        "`reshape` is asked for a shape that holds another number of values than the array."
    ),
    r"^AxisError": "An `axis` is named that the array does not have. Print its `.shape`: axes count from 0.",
    r"too many indices for array|invalid index to scalar": (
        "A value is given more indices than it has dimensions. Print its `.shape`."
    ),
    r"indices must be (of )?integer|only integers, slices|used as indices must be": (
        "Something that is not a whole number is used as a position. Check what stands inside the `[]`."
    ),
    r"^IndexError.*(out of range|out.of.bounds)": (
        "A position is used that lies past the end. Among n items, positions run from 0 to n - 1."
    ),
    r"Cannot interpret '\d+' as a data type": (
        "A number stands where NumPy expects a dtype. A shape is one argument, in brackets of its own."
    ),
    r"values to unpack": (
        "The number of names on the left of an `=` or in a `for` is not the number of values."
    ),
    r"'NoneType'": (
        "A value is None where something else is needed. A function that reaches no `return` gives None, "
        "and so do `print`, `list.append`, `list.sort` and `inplace=True`."
    ),
    r"'(method|function|builtin_function_or_method)'": (
        "A function or method is used as if it were its result. It runs only when `()` follows its name."
    ),
    r"'_i?LocIndexer'|No axis named -?\d+ for object type Series": (
        "`loc` and `iloc` take square brackets, and a Series has only one axis."
    ),
    r"object is not callable": (
        "Something that is not a function is called, or is passed where a function is needed. "
        "Check for `()` in place of `[]`, and for a variable that has taken a function's name."
    ),
    r"^NotFittedError|has no attribute '[a-z_]*[a-z]_'": (
        "The object does not have that result. A model has the names that end in `_` only after `fit`."
    ),
    r"^AttributeError": (
        "An attribute or method is asked of an object that does not have it. "
        "Check its spelling, and the `type` of what stands before the dot."
    ),
    r"^KeyError: \('": (
        "Several labels in one pair of brackets are looked up as one. A list of columns needs `[[ ]]`."
    ),
    r"^KeyError": (
        "A key or label is looked up that is not there. Print the keys, columns or index at that point."
    ),
    r"required positional argument|positional arguments? but|unexpected keyword argument": (
        "A function is called with other arguments than it takes. Compare the call with its definition."
    ),
    r"can only concatenate str|unsupported operand.*'str'|not supported between.*'str'": (
        "Text is combined with a value of another type. Print both, and check what each should be."
    ),
    r"unsupported operand.*'list'|can't multiply sequence": (
        "Arithmetic is done on a list or other sequence. It works item by item only on an array."
    ),
    r"'(numpy\.)?(int|float)\d*' (object is not (iterable|subscriptable)|has no len)": (
        "A single number is used as if it held several values."
    ),
    r"^ZeroDivisionError": "Something is divided by zero. Check what happens when a count is 0.",
    r"^RecursionError": "The calls go on too deep. Check that each one comes closer to a case that stops.",
}


def add_hints(result: ProblemResult, evidence: Evidence) -> None:
    """To the failed cases that have none."""
    key = evidence.sight.key
    for trial, outcome, trace in zip(key.trials, evidence.outcomes, evidence.traces, strict=True):
        case, found = key.cases[trial.case], result.cases[trial.case]
        if found.hint or case.raises:
            continue
        if found.status == outcome.status == "missing":  # the statement that makes it may have raised
            for _, failure in failures_behind(evidence.sight, trace, outcome, case.names)[:1]:
                found.hint = _hint_on(failure, case.is_variable)
        elif found.status in ("wrong", "raised") and outcome.value != (trial.expected or None):
            found.hint = _hint_on(outcome, case.is_variable)


def _hint_on(outcome: Outcome, is_variable: bool) -> str:
    if outcome.status == "raised":
        text = ": ".join([*outcome.error[:1], outcome.message])
        return next((hint for pattern, hint in _EXCEPTIONS.items() if re.search(pattern, text)), "")
    if outcome.value != _NONE:
        return ""
    if is_variable:
        return "The value is None, which is also what `print`, `list.sort` and `inplace=True` give."
    return "The call gives None, as a function does that ends without reaching a `return` with a value."
