"""How quickly `grader mark` starts and answers a key, in Chromium, with a large class.

    python benchmarks/marking.py [--students N]

Each made-up notebook has three functions, three written answers and a saved figure of 100 kB. Two of the
written questions are marked already. The third is marked by keyboard while the pages are written behind it.
"""

import json
import random
import shutil
import statistics
import subprocess
import time
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import click
import png
import psutil
from measure import GRADER, print_table, run, workspace, write
from playwright.sync_api import Page, sync_playwright

KEYS = 100  # answers marked
WRITTEN = ("first", "second", "third")
FUNCTIONS = {"double": "x * 2", "square": "x ** 2", "halve": "x / 2"}
WORDS = ["mean", "median", "skew", "outlier", "pulls", "the", "data", "income", "tail", "because", "of", "is"]
MANUAL = """\
kind: manual
prompt: Why does the median suit skewed data?
points: 2
rubric_items:
  pull: {points: 1, comment: You name the pull of outliers.}
  example: {points: 1, comment: You give an example.}
"""
# Milliseconds from a key to the frame that shows its result.
TIME_A_KEY = """async key => {
    const started = performance.now();
    const idle = new Promise(done => new MutationObserver((_, observer) => {
        if (document.body.ariaBusy === "false") done(observer.disconnect());
    }).observe(document.body, {attributes: true}));
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    await idle;
    await new Promise(frame => requestAnimationFrame(() => setTimeout(frame)));
    return performance.now() - started;
}"""


def write_class(folder: Path, size: int) -> None:
    dice, picture = random.Random(0), BytesIO()
    png.from_array([list(dice.randbytes(400)) for _ in range(250)], "L").write(picture)
    figure = {"output_type": "display_data", "data": {"image/png": b64encode(picture.getvalue()).decode()}}
    files = {"config.yaml": "title: Marking\n"} | {f"problems/{id}/problem.yaml": MANUAL for id in WRITTEN}
    for id, body in FUNCTIONS.items():
        files[f"problems/{id}/solution.py"] = f"def {id}(x):\n    return {body}\n"
        files[f"problems/{id}/problem.yaml"] = f"kind: code\ncases:\n  - {{name: six, call: {id}(6)}}\n"
    marks = ["student,problem,score,comment"]
    for student in (f"s{number:04}" for number in range(size)):
        cells = [
            {"cell_type": "code", "source": f"def {id}(x):\n    return {dice.choice([body, body, 'x'])}"}
            for id, body in FUNCTIONS.items()
        ]
        cells[-1]["outputs"] = [figure]
        for id in WRITTEN:
            answer = " ".join(dice.choices(WORDS, k=60)) if dice.random() > 0.1 else ""
            cells.append({"cell_type": "markdown", "source": f"## {id}\n\n{answer}"})
        files[f"submissions/{student}.ipynb"] = json.dumps({"cells": cells, "nbformat": 4})
        marks += [f"{student},{id},1,Say which way the mean moves." for id in WRITTEN[:2]]
    write(folder, files | {"marks.csv": "\n".join(marks)})


def mark(page: Page, folder: Path) -> list[tuple[str, str, str]]:
    started = time.perf_counter()
    command = [*GRADER, "mark", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as app:
        try:
            address = next(line.strip() for line in app.stdout or [] if line.startswith("http"))
            page.context.add_cookies([{"name": "grader-marker", "value": "Kim", "url": address}])
            page.goto(address)
            page.wait_for_selector(".questions")
            start, cpu = time.perf_counter() - started, sum(psutil.Process(app.pid).cpu_times()[:2])
            page.goto(f"{address}next?problem=third")
            times = [[page.evaluate(TIME_A_KEY, key) for key in "1n"] for _ in range(KEYS)]
            working = (sum(psutil.Process(app.pid).cpu_times()[:2]) - cpu) / (2 * KEYS)
            done = int(page.inner_text("#progress").split()[0])
        finally:
            app.terminate()
    if done < KEYS:
        raise SystemExit(f"Only {done} answers were marked.")
    rows = [("Start, to the list of questions", f"{start:.2f} s", f"{cpu:.2f} s of the app's CPU")]
    for name, taken in zip(
        ("Give a rubric item", "Show the next answer"), zip(*times, strict=True), strict=True
    ):
        slow = statistics.quantiles(taken, n=20)[-1]
        rows.append((name, f"{statistics.median(taken):.0f} ms", f"{slow:.0f} ms at the 95th percentile"))
    return [*rows, ("The app's CPU for each key", f"{working * 1000:.0f} ms", "with the pages behind it")]


@click.command(help=__doc__)
@click.option("--students", type=click.IntRange(2 * KEYS), default=1000, show_default=True)
def main(students: int) -> None:
    with workspace() as folder, sync_playwright() as playwright:
        write_class(folder, students)
        run([*GRADER, "submissions"], folder)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        note = f"Here, the app starts once, and a key's time is the median of {KEYS}."
        print_table([f"{students:,} students", "Time", "Also"], mark(page, folder), note)


if __name__ == "__main__":
    main()
