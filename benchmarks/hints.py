"""The hints that 60 made-up wrong solutions to the example course get, each beside its true cause.

    python benchmarks/hints.py [--without-mistakes]

Whether a hint is true is for the reader to judge. Only the number of hints is counted here.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import yaml
from measure import write

ROOT = Path(__file__).parents[1]
SOLUTIONS = Path(__file__).with_name("wrong_solutions.txt")


def write_course(folder: Path, without_mistakes: bool) -> None:
    write(folder, {"config.yaml": (ROOT / "config.yaml").read_text("utf-8")})
    for solution in ROOT.glob("problems/*/solution.py"):
        spec = yaml.safe_load(solution.with_name("problem.yaml").read_bytes())
        text = yaml.safe_dump(spec | {"mistakes": []} if without_mistakes else spec)
        files = {"problem.yaml": text, "solution.py": solution.read_text("utf-8")}
        write(folder / "problems" / solution.parent.name, files)


@click.command(help=__doc__)
@click.option("--without-mistakes", is_flag=True, help="As if the author had written none.")
def main(without_mistakes: bool) -> None:
    wrong = re.findall(r"^### (\w+) \| (.*?)\n(.*?)(?=^###|\Z)", SOLUTIONS.read_text("utf-8"), re.S | re.M)
    hinted = 0
    with tempfile.TemporaryDirectory() as name:
        write_course(folder := Path(name), without_mistakes)
        write(folder / "submissions", {f"s{n}.py": code for n, (_, _, code) in enumerate(wrong)})
        subprocess.run(
            [sys.executable, "-m", "grader", "submissions"], cwd=folder, check=True, stdout=sys.stderr
        )
        for n, (id, cause, _) in enumerate(wrong):
            problems = json.loads((folder / f"results/students/s{n}.json").read_bytes())["problems"]
            cases = next(problem["cases"] for problem in problems if problem["id"] == id)
            hints = dict.fromkeys(case["hint"] for case in cases if case["hint"])
            hinted += bool(hints)
            print(f"{n} {id}: {cause}", *hints or ["(no hint)"], sep="\n    ")
    print(f"{hinted} of {len(wrong)} have a hint.")


if __name__ == "__main__":
    main()
