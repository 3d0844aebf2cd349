"""What `config.yaml` may hold."""

from typing import Annotated

from msgspec import Meta, field

from grader.records import Reveal
from grader.specs import Section


class Limits(Section):
    """What one call, or one top-level statement, may use. Unset limits are inherited."""

    cpu_seconds: Annotated[float, Meta(gt=0, le=86_400)] | None = None
    memory_mb: Annotated[int, Meta(ge=16, le=10_000_000)] | None = None


class Late(Section):
    """The penalty for work handed in after `due`."""

    percent_per_day: Annotated[float, Meta(ge=0, le=100)] = 0
    grace_minutes: Annotated[float, Meta(ge=0, le=1_000_000)] = 0
    max_percent: Annotated[float, Meta(ge=0, le=100)] = 100


class Config(Section):
    """The assignment."""

    title: str
    seed: Annotated[str, Meta(description="Secret. Fixes the random cases and each student's quiz.")] = ""
    limits: Limits = field(default_factory=Limits)
    roster: Annotated[str, Meta(description="A roster, or the LMS's gradebook export.")] = ""
    due: Annotated[str, Meta(description="Such as 2027-03-14 23:59, in `timezone`.")] = ""
    timezone: Annotated[str, Meta(description="Such as America/New_York.")] = ""
    late: Late = field(default_factory=Late)
    notebook: Annotated[str, Meta(description="The solved notebook that states the problems.")] = ""
    follow_through: Annotated[bool, Meta(description="A wrong answer costs marks only once.")] = True
    before_each_cell: Annotated[str, Meta(description="Python to run first, such as seeding.")] = ""
    libraries: Annotated[list[str], Meta(description="Packages that students need, such as seaborn.")] = []
    not_allowed: Annotated[list[str], Meta(description="Modules that this machine lacks on purpose.")] = []
    reveal: Reveal = "feedback"
    reveal_after_due: Reveal | None = None
