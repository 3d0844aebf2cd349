"""Which answer a staff mark was given to, so that the mark is flagged when that answer changes.

A version is `v`, the start of the submission's hash, `-`, and the start of the answer's own hash. The
letter keeps a spreadsheet from reading it as a number.
"""

from grader.gradebook.findings import Record
from grader.text import digest


def version_of(record: Record, problem: str) -> str:
    """A total, and an answer that the grader could not pick out, go by the whole submission."""
    finding = record.findings.get(problem)
    if finding is None:
        return of_submission(record.submission_hash)
    found = finding.problem
    texts = [found.work, *(line.code for line in found.code)]
    answer = digest(found.signature, *texts)[:8] if any(texts) else ""
    return of_submission(finding.submission_hash) + answer


def of_submission(submission_hash: str) -> str:
    return f"v{submission_hash[:10]}-"


def has_changed(marked: str, record: Record, problem: str) -> bool:
    """New work that leaves this answer as it was is no change."""
    finding = record.findings.get(problem)
    if marked.startswith(of_submission(record.submission_hash)):
        return False
    if finding is None or finding.submission_hash != record.submission_hash:
        return True
    answer = marked.partition("-")[2]
    return not answer or answer != version_of(record, problem).partition("-")[2]
