"""Building one quiz problem and marking one answer, without the cost of a whole run."""

import tempfile
import textwrap
from functools import cache
from pathlib import Path

import msgspec

from grader.config import Config
from grader.kinds import answer, kmeans_by_hand, manual
from grader.kinds.base import Context
from grader.specs import SpecFile
from grader.submissions.work import Work

PROBLEMS = Path(__file__).parent.parent / "problems"
SPECS = {"answer": answer.Spec, "kmeans-by-hand": kmeans_by_hand.Spec, "manual": manual.Spec}
IDS = ["kmeans_by_hand", "cluster_count", "apply_rows", "apply_columns", "apply_type"]
IDS += ["my_kmeans", "my_apply", "axis_scales"]
SEED = "a seed for the tests"

SIX_POINTS = """
  - clusters:
      - (3,0), (4,0)
      - (1,0), (1,10), (0,0), (0,10)
    centers: (3.5, 0), (0.5, 5)
  - clusters:
      - (3,0), (4,0), (1,0), (0,0)
      - (0,10), (1,10)
    centers: (2, 0), (0.5, 10)
"""


@cache
def load(text, problem="q", seed=SEED):
    """The spec, its key as it comes back from the cache, and its context."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "problem.yaml")
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        file = SpecFile(path)
    spec = file.read_tagged(SPECS, "kind")
    context = Context(problem, PROBLEMS, file, Config(title="Quiz", seed=seed), {}, None, None, {})
    key = spec.build(context)
    return spec, msgspec.msgpack.decode(msgspec.msgpack.encode(key), type=type(key)), context


def example_text(problem):
    return (PROBLEMS / problem / "problem.yaml").read_text(encoding="utf-8")


def example(problem):
    return load(example_text(problem), problem)[1]


def findings(text, problem="q"):
    spec, key, context = load(text, problem)
    return list(spec.verify(key, context))


def hand_in(key, files, student="ada"):
    encoded = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
    return key.judge(Work(student, encoded, [*IDS, "q"]))


def typed(key, text, student="ada"):
    return hand_in(key, {"answers.yaml": f"{key.id}: {text}\n"}, student)


def indented(text):
    return "\n" + textwrap.indent(text, "  ")


def hints(result):
    return " ".join(case.hint for case in result.cases)


def first_slip(result):
    return next(case for case in result.cases if case.status != "passed")
