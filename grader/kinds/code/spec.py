"""What the `problem.yaml` of a code problem may hold."""

from typing import Annotated

from msgspec import Meta, field

from grader.compare.rules import Rules
from grader.config import Limits
from grader.kinds import base
from grader.kinds.author_code import names_in, needs_and_sets
from grader.kinds.code.key import Form
from grader.specs import Section

_YAML = """\
kind: code
title: The range of each column
prompt: Write `NAME(df)`, which returns each column's largest value minus its smallest.
points: 2
call: NAME(df)
cases:
  - name: a small table
    given: |
      df = pd.DataFrame({"x": [0, 1, 4], "y": [10, 3, 5]})
    expect: |
      pd.Series({"x": 4, "y": 7})
  - name: random tables
    given: df = pd.DataFrame(rng.normal(size=(8, 3)), columns=list("abc"))
    repeat: 5
    hidden: true
mistakes:
  - hint: With axis=1 you get one value for each row. You need one for each column.
    code: |
      def NAME(df):
          return df.max(axis=1) - df.min(axis=1)
"""


class Case(Section):
    name: str
    given: Annotated[str, Meta(description="Python that sets the call's inputs.")] = ""
    call: Annotated[str, Meta(description="In place of the problem's call.")] = ""
    expect: Annotated[str, Meta(description="What the reference must give.")] = ""
    raises: Annotated[str, Meta(description="The exception that the call must raise.")] = ""
    repeat: Annotated[int, Meta(ge=1, le=1000)] = 1
    hidden: bool = False
    weight: Annotated[float, Meta(ge=0, description="Its share of the points. 0 makes a sanity check.")] = 1
    stdin: Annotated[str, Meta(description="The lines that input() reads.")] = ""
    data: Annotated[dict[str, str], Meta(description="For a data file's name, the file to use instead.")] = {}
    test: Annotated[str, Meta(description="Python that judges `value`, in place of a comparison.")] = ""
    hint: Annotated[str, Meta(description="Shown when the case fails.")] = ""
    compare: Rules | None = None
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if self.expect and self.raises:
            raise ValueError("a case has `expect` or `raises`, not both. Remove one.")


class Oracle(Section):
    """A second opinion on the reference. It gives None where it has none."""

    call: str
    name: str = "scikit-learn"


class Mistake(Section):
    """Wrong code, run after solution.py. A student with the same outputs gets the hint."""

    hint: str
    code: Annotated[list[str], Meta(min_length=1)]


class Problem(base.Spec):
    call: Annotated[str, Meta(description="Such as row_score(df). The last line gives the value.")] = ""
    cases: list[Case] = []
    compare: Rules = field(default_factory=Rules)
    oracle: Oracle | None = None
    require: Annotated[list[str], Meta(description="Such as pandas.DataFrame.apply.")] = []
    forbid: Annotated[list[str], Meta(description="Such as sklearn.cluster.KMeans.")] = []
    form: Annotated[list[Form], Meta(description="How the answer must be written.")] = []
    test: Annotated[str, Meta(description="Python that judges `value`, in place of a comparison.")] = ""
    all_or_nothing: Annotated[bool, Meta(description="The points are earned only if every case passes.")] = (
        False
    )
    follow_through: Annotated[bool | None, Meta(description="In place of the course's setting.")] = None
    unchanged: Annotated[list[str], Meta(description="Inputs that the call must leave as they are.")] = []
    data: Annotated[list[str], Meta(description="Files that students' code may read.")] = []
    limits: Limits = field(default_factory=Limits)
    mistakes: list[Mistake] = []
    alternatives: Annotated[list[str], Meta(description="Right code, run after solution.py.")] = []

    template = {"problem.yaml": _YAML, "solution.py": "def NAME(df):\n    return df.max() - df.min()\n"}

    def __post_init__(self) -> None:
        self.cases = self.cases or [Case("the result", hidden=True)]  # shown, it would be the answer
        names = [case.name for case in self.cases]
        for case in self.cases:
            if not (case.call or self.call):
                raise ValueError("`call` is missing. Add one expression, such as `call: row_score(df)`.")
            if names.count(case.name) > 1:
                raise ValueError(f"two cases are named `{case.name}`. Rename one.")

    def graded_names(self) -> set[str]:
        try:
            return {
                n
                for c in self.cases
                for n in needs_and_sets((c.call or self.call).strip())[0] - names_in(c.given)[0]
            }
        except SyntaxError:  # building the key says where
            return set()

    def data_files(self) -> list[str]:
        return self.data
