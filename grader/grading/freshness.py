"""Whether a stored finding is the one that a run from nothing would make today."""

from collections import Counter

from grader.assignment.key_cache import KeyCache
from grader.gradebook.findings import Finding, Record
from grader.grading.printed import load_printed
from grader.kinds import code
from grader.records import ProblemResult
from grader.submissions.sources import is_code
from grader.text import digest


class Freshness:
    def __init__(self, key_cache: KeyCache) -> None:
        """Make another once keys have been built, since that may change their hashes."""
        specs = key_cache.specs
        self.printed = load_printed(key_cache.folder)
        self._specs, self._fingerprint, self._own = specs, key_cache.fingerprint, dict(key_cache.hashes)
        self._code = [id for id, spec in specs.items() if isinstance(spec, code.Spec)]
        # The course's ids and graded names decide which file is graded, and where one answer ends.
        names = {id: spec.graded_names() for id, spec in specs.items()}
        uses = Counter(name for each in names.values() for name in each)
        outline = digest(*specs, *sorted(uses))
        self._share_a_name = {id for id in specs if any(uses[name] > 1 for name in names[id])}
        self._in_course = {id: digest(self._own[id], outline) for id in specs}
        self._after_earlier = {
            id: digest(self._in_course[id], *(self._own[earlier] for earlier in self._code[:position]))
            for position, id in enumerate(self._code)
        }

    def spec_hash(self, found: ProblemResult, record: Record) -> str:
        """Of all in the course that bears on this result."""
        spec = self._specs[found.id]
        if not isinstance(spec, code.Spec):
            sheets = self.printed.get(found.id)
            whole = self._in_course[found.id]
            return digest(whole, sheets.get(record.student, "")) if sheets else whole
        if found.status != "passed" or found.share != 1 or found.follows:  # follow-through may have counted
            return self._after_earlier[found.id]
        has_rules = spec.require or spec.forbid or spec.form
        has_one_file = sum(map(is_code, record.contents)) == 1
        stands_alone = has_one_file and not has_rules and found.id not in self._share_a_name
        return self._own[found.id] if stands_alone else self._in_course[found.id]

    def outdated(self, record: Record) -> list[str]:
        """The problems whose findings were made from other work, or for another key."""
        findings = record.findings
        return [id for id in self._specs if id in findings and not self._holds(findings[id], record)]

    def to_grade(self, record: Record, ids: list[str]) -> list[str]:
        """A problem that was left with no mark is tried again, since the machine may have been put right."""
        if record.refusal or not record.submission_hash:
            return []

        def is_settled(finding: Finding | None) -> bool:
            if finding is None or (finding.problem.earned is None and not finding.problem.manual):
                return False
            return self._holds(finding, record)

        return [id for id in ids if not is_settled(record.findings.get(id))]

    def keys_for(self, ids: list[str]) -> list[str]:
        """These problems, and the code problems that they may follow through from."""
        last = max((position for position, id in enumerate(self._code) if id in ids), default=0)
        return [id for id in self._specs if id in ids or id in self._code[:last]]

    def _holds(self, finding: Finding, record: Record) -> bool:
        return (
            finding.submission_hash == record.submission_hash
            and finding.spec_hash == self.spec_hash(finding.problem, record)
            and all(self._fingerprint(name) == then for name, then in finding.reads.items())
        )
