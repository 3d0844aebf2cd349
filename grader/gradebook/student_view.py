"""The part of a result that its student may receive.

Each field is named here to let it through, so one that is added to a record stays with staff.
"""

from grader.records import CaseResult, Result, Reveal, ScoredProblem


def student_view(result: Result, reveal: Reveal) -> Result:
    return Result(
        student=result.student,
        name=result.name,
        status=result.status,
        total=result.total,
        total_by_staff=result.total_by_staff,
        possible=result.possible,
        penalty=result.penalty,
        submitted_at=result.submitted_at,
        comment=result.comment,
        files=result.files,
        notes=result.notes,
        problems=[_problem(problem, reveal) for problem in result.problems],
        submission_hash=result.submission_hash,
        versions=result.versions,
        isolation=result.isolation,
    )


def _problem(problem: ScoredProblem, reveal: Reveal) -> ScoredProblem:
    with_feedback = reveal != "scores"
    return ScoredProblem(
        id=problem.id,
        title=problem.title,
        points=problem.points,
        status=problem.status,
        earned=problem.earned,
        score=problem.score,
        override=problem.override,
        comment=problem.comment,
        manual=problem.manual,
        work=problem.work,
        defined_at=problem.defined_at,
        code=problem.code,
        follows=problem.follows,
        cases=[_case(case) for case in problem.cases] if with_feedback else [],
        cause=problem.cause if with_feedback else None,
        solution=problem.solution if reveal == "solutions" else None,
        spec_hash=problem.spec_hash,
        submission_hash=problem.submission_hash,
    )


def _case(case: CaseResult) -> CaseResult:
    return CaseResult(
        name=case.name,
        status=case.status,
        hidden=case.hidden,
        summary=case.summary,
        hint=case.hint,
        faulty_line=case.faulty_line,
        oracle=case.oracle,
        detail=None if case.hidden else case.detail,
        points=case.points,
        earned=case.earned,
    )
