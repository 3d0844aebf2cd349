"""Which earlier answers a student's answer uses, and whether it holds any work of its own."""

from grader.kinds.code.evidence import Sight
from grader.kinds.code.judging import Judged
from grader.kinds.code.key import Key
from grader.submissions.facts import is_placeholder
from grader.submissions.work import Work


def earlier_used(work: Work, sight: Sight, earlier: list[Key]) -> list[Key]:
    """Those whose graded names this answer's code reads, directly or through other statements."""
    key, source, _ = sight
    read = set(key.names).union(*(statement.facts.mentions for statement in sight.statements()))
    for helper in (each for each in work.sources if each is not source and each.name.endswith(".py")):
        read = read.union(*(statement.facts.mentions for statement in helper.makers(read - source.defined)))
    return [other for other in earlier if read.intersection(other.names)]


def has_own_work(sight: Sight, earlier: list[Judged]) -> bool:
    """Whether the student wrote something for this question, beyond the handout and their earlier answers."""
    key, source, _ = sight
    own = set(sight.statements())
    for other in (each.evidence.sight for each in earlier):
        own -= set(source.makers(other.key.names, other.at if other.source is source else None))
    is_in_own_module = own and all(each.facts.imports and not each.facts.defines for each in own)
    if is_in_own_module:
        return not set(key.names) & source.defined
    written = [
        each for each in own if not (each.facts.imports and each.facts.inert and not each.facts.defines)
    ]
    return any(not is_placeholder(each.node) and each.fingerprint not in key.handed_out for each in written)
