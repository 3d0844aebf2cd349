"""An answer in a sentence earns its mark when the sentence gives exactly that one answer."""

import pytest
from quizzes import load, typed

FRAME = 'given: |\n  df = pd.DataFrame({"x": [1, 2]})\n'
TREE = "prompt: A binary tree has 10 leaves. How many splits does it have, if no node is more than 4 deep?\n"
QUESTIONS = {
    "number": TREE + "answer: 9",
    "value": TREE + "call: 10 - 1",
    "minutes": "prompt: How many minutes are in a lesson and a half?\nanswer: 90",
    "percent": "prompt: What percentage is left?\nanswer: 25",
    "exception": FRAME + 'call: df["y"]\nask: exception',
    "raises": FRAME + 'call: df["y"]\nanswer: KeyError',
    "type": FRAME + "call: df.sum()\nask: type",
    "list": FRAME + "call: df.x.tolist()",
    "truth": "call: 1 < 2",
    "text": "call: str(9) + ' splits'",
    "word": "answer: median",
    "choice": "choices: {a: the mean, b: the median, c: the mode}\nanswer: b",
}
NINE = """
9 splits | nine splits | 9 splits. | 9 internal nodes | 9 rows | It has 9 splits | There are 9 splits in total
The answer is 9 | Answer: 9 | I think it's 9 | The number of splits is 9 | 10 - 1 = 9 splits | 9 (10 - 1)
A binary tree with 10 leaves has 9 splits | 9 because 10-1 = 9 | 9, since each split adds one leaf
9 splits because there are 10 leaves | 9 splits (each adds a leaf) | 9. Each split adds a leaf | "9 splits"
9 as there is one fewer split than leaves | 9 because a leaf is not a split | **9** splits | 9 times
n-1 = 9 | 9 splits (n - 1) | There must be 9 | 9 because splits = leaves - 1
9 because each split has two children | 9 because nine splits make ten leaves
"""
NOT_NINE = """
8 splits | 90 splits | -9 splits | 9.5 splits | 9 or 10 | 9 or 10 splits | 9 splits or 10 | 9-10 splits | 9 to 10
9 and 10 | 9, 10 | 9 splits, 8 splits | 9/10 splits | not 9 | It isn't 9 | never 9 splits | no 9 | 9 is wrong
9 splits is not right | 9, not 10 | 10, not 9 | anything but 9 | maybe 9 | probably 9 splits | 9? | 9 splits?
more than 9 | at least 9 splits | up to 9 splits | < 9 | 9+ splits | 9 or more | 9 splits at most | 9 tops
minus 9 | negative 9 splits | half of 9 | twice 9 | 9 squared | 9 thousand | 9 thousands | 9 million splits | 9k
9 hundred splits | 9 tenths | 9% | 9 percent | 9 times the leaves | twenty nine | twenty-nine splits | 9 (or 10)
9 (8-10) | 9 (in thousands) | 9, plus one more split | 9. No, that is too many | 9. That is the wrong one
9 because it is 8 | 9 because of the leaves, or 10 | 9 because of the root, but I am not sure | 9 if it is full
8 because 9 is too many | 9 because it is not 9 | 9, apple | x: 9 | the string 9 | 9, nan | 9 - 1 | 9 * 2 splits
10 leaves, 9 leaves | 9 splits minus the root | 9 splits less one | between 9 and ten | 9 but it could be fewer
9 (I changed my mind to eleven) | 9 because the answer is the 8 | 9 extra splits | 9 ** 2 | thirty nine
9 because there are 8 splits | 9 rows because there are 8 rows | 9 because 8 works
"""
KEY_ERROR = """
It raises KeyError because axis=0 passes columns | The code throws a KeyError | It fails with a KeyError.
KeyError, since there is no column y | KeyError because "y" is not a row or column | raises `KeyError`
KeyError - y isn't a column | You get a key error as there is no y | It would raise a KeyError exception
KeyError: 'y' | KeyError (missing column) | Answer: KeyError | KeyError because df has 1 column
KeyError as y is missing | KeyError - no such column | KeyError because y is a row but not a column
KeyError: "None of [Index(['y'])] are in the [columns]"
"""
NOT_KEY_ERROR = """
It raises IndexError because there is no y | KeyError or IndexError | It does not raise KeyError | no KeyError
It never raises a KeyError | It doesn't raise KeyError because y exists | KeyError is not raised | KeyError?
It raises KeyError because y is missing, or an IndexError | It raises KeyError, or else it returns NaN
IndexError because it is no KeyError | It might raise KeyError | KeyError unless y exists | KeyError (maybe)
KeyError (not) | KeyError: maybe | It fails to raise KeyError | It avoids a KeyError | KeyError if y is missing
KeyError because of y or a value error | It raises an error because of y | KeyError (or nothing)
KeyError: y, or maybe it works
"""
SENTENCES = {
    "number": (NINE, NOT_NINE),
    "value": (NINE, NOT_NINE + "| 9, True | x 9 | [9] splits"),
    "minutes": ("90 minutes | 90 min | It is 90 mins", "90 hours | 90 seconds | min 90 | $90"),
    "percent": ("25% | 25 percent | 25% is left", "25 dollars | 75% | under 25%"),
    "exception": (KEY_ERROR, NOT_KEY_ERROR),
    "raises": (KEY_ERROR, NOT_KEY_ERROR),
    "type": (
        "It returns a Series because each column gives an int | The result is a pandas Series, one per column x"
        " | a Series since sum reduces the DataFrame",
        "a DataFrame because it is no Series | It is not a Series | Series because of sum, or a list | maybe Series",
    ),
    "list": (
        "It returns [1, 2] | [1, 2] because tolist keeps the order | The result is [1, 2].",
        "It returns [2, 1] | [1, 2] reversed | not [1, 2] | [1, 2] or [2, 1] | It returns a Series [1, 2]",
    ),
    "truth": (
        "It is True | True because 1 is less than 2",
        "not True | True or False | False because not True",
    ),
    "text": ("9 splits | It returns '9 splits'", "9 | It returns 9"),
    "word": (
        "The answer is the median | median because outliers do not move it",
        "not the median | median or mean | mean because the median is slow | median because, or maybe the mean",
    ),
    "choice": (
        "The answer is b | b because a huge value moves the mean | the median, since it is the middle",
        "not b | b or c | a because b is wrong | b because c is right too | maybe b | b because I guess so",
    ),
}


def each(texts):
    return [text.strip() for line in texts.splitlines() for text in line.split("|") if text.strip()]


def key_of(name):
    return load(f"kind: answer\n{QUESTIONS[name]}")[1]


@pytest.mark.parametrize("name", SENTENCES)
def test_a_sentence_with_the_one_right_answer_earns_the_points(name):
    key, texts = key_of(name), each(SENTENCES[name][0])
    assert [text for text in texts if typed(key, text).earned != 1] == []
    assert [text for text in texts if typed(key.for_students(), text).status != "unchecked"] == []


@pytest.mark.parametrize("name", SENTENCES)
def test_a_sentence_that_hedges_denies_or_changes_the_answer_earns_nothing(name):
    assert [text for text in each(SENTENCES[name][1]) if typed(key_of(name), text).earned != 0] == []


def test_a_refusal_names_the_word_in_the_way():
    message = typed(key_of("number"), "9 thousand").cases[0].detail.message
    assert "`thousand` may change what the answer means" in message


def test_words_around_an_answer_change_neither_its_hint_nor_its_signature():
    key = load("kind: answer\ncall: 10 - 1\nmistakes: [{answer: 10, hint: Count again.}]")[1]
    bare, worded = typed(key, "10"), typed(key, "There are 10 splits")
    assert (worded.cases[0].hint, worded.signature) == ("Count again.", bare.signature)


@pytest.mark.parametrize("name", ["number", "value"])
def test_staff_are_asked_to_read_an_unfamiliar_sentence_that_may_be_right(name):
    texts = ["Surely 9", "Surely 8", "Surely 9.5", "9 or 10", "9 splits"]
    assert [text for text in texts if typed(key_of(name), text).flags] == ["Surely 9"]
