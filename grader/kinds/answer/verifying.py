"""What `grader verify` says of a typed answer. `solutions` are those of the sample students."""

import re
from collections.abc import Iterator

from grader.kinds import quiz
from grader.kinds.answer.key import Key, Mistake
from grader.kinds.base import Remark
from grader.kinds.placeholders import names_in_markdown
from grader.text import shorten


def what_is_shown(key: Key, chosen_by_author: bool) -> Iterator[Remark]:
    """Warn where a word problem may be printed with its formula."""
    if key.show == "nothing":
        yield Remark(True, "students see the prompt, and none of the code")
    elif key.show == "given":
        yield Remark(True, "students see the prompt and `given`, and not `call`")
    elif not chosen_by_author:
        if missing := sorted(key.vary.keys() - names_in_markdown(key.prompt_template)):
            if len(missing) < len(key.vary):
                message = f"students see `call`, because the prompt does not give them `${missing[0]}`"
                yield Remark(False, f"{message}. Put it in the prompt, or write `show: code`")
        elif key.prompt and not key.given and re.fullmatch(r"[-+*/().\d\s]+", key.call):
            message = f"students see `{shorten(key.call, 60)}`"
            yield Remark(None, f"{message}. If that is the formula of a word problem, write `show: nothing`")


def right_answers(key: Key, solutions: list[quiz.Solution]) -> Iterator[Remark]:
    scope = _scope(key, solutions)
    full = all(key.mark_text(solution.typed, solution)[0] == 1 for solution in solutions)
    yield Remark(full, f"the right answer {'earns' if full else 'misses'} full marks{scope}")
    if key.call and key.solve(quiz.SAMPLE_STUDENTS[0]).typed != solutions[0].typed:
        yield Remark(False, "the code gives another result on each run, so nobody can predict it")
    if key.varies:
        different = len({solution.typed for solution in solutions})
        enough = different > len(solutions) // 2
        yield Remark(True if enough else None, f"there are {different} different answers{scope}")
    tiny = rf"(?<![\d.])0\.0{{{key.decimals}}}0*[1-9]|\de-\d"
    if any(re.search(tiny, solution.typed) for solution in solutions):
        yield Remark(None, f"a number rounds to 0 at {key.decimals} decimals. Raise `decimals`")


def mistakes(key: Key, written: list[Mistake], solutions: list[quiz.Solution]) -> Iterator[Remark]:
    for position, mistake in enumerate(written):
        name = f"the mistake `{shorten((mistake.answer or mistake.call).strip(), 60)}`"
        earning = other_hints = 0
        for solution in solutions:
            own: Mistake = solution.facts.mistakes[position]
            share, cases = key.mark_text(own.answer, solution)
            earning += share == 1
            other_hints += cases[0].hint != own.hint
        if earning:
            where = f" in {earning} sample variants" if key.varies else ""
            yield Remark(False, f"{name} earns the points{where}")
        elif other_hints:
            yield Remark(False, f"{name} gets the hint of an earlier mistake")
        else:
            yield Remark(True, f"{name} is caught and gets its hint{_scope(key, solutions)}")


def _scope(key: Key, solutions: list[quiz.Solution]) -> str:
    return f" in {len(solutions)} sample variants" if key.varies else ""
