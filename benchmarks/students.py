"""A seeded, made-up class, in which no two students share the code of any function."""

import base64
import json
import random
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from measure import write

# <<a|b>> is a choice, and $name is a name that each student picks.
ASSIGN_AT_ONCE = """def assign_labels(X, centers):
    <<$gaps = <<X[:, None] - centers|X[:, np.newaxis, :] - centers[None]|np.expand_dims(X, 1) - centers>>
    $far = <<np.linalg.norm($gaps, axis=2)|($gaps ** 2).sum(axis=-1)|np.sqrt(np.sum($gaps * $gaps, 2))>>|\
$far = np.column_stack([<<((X - $c) ** 2).sum(1)|np.linalg.norm(X - $c, axis=1)>> for $c in centers])>>
    return <<$far.argmin(axis=1)|np.argmin($far, axis=1)|np.argmin($far, -1)>>
"""
ASSIGN_BY_ROW = """def assign_labels(X, centers):
    $found = []
    for $row in X:
        <<$far = [<<np.linalg.norm($row - $c)|sum(($row - $c) ** 2)>> for $c in centers]
        $best = <<np.argmin($far)|$far.index(min($far))>>|$best, $least = 0, <<np.inf|float("inf")>>
        for $j, $c in enumerate(centers):
            $far = <<np.dot($row - $c, $row - $c)|np.square($row - $c).sum()>>
            if $far < $least:
                $best, $least = $j, $far>>
        $found.append($best)
    return np.<<array|asarray>>($found)
"""
CENTROIDS = """def compute_centroids(X, centers, labels):
    $k = <<len(centers)|centers.shape[0]>>
    <<return np.<<array|vstack|stack>>([X[labels == $j].mean(<<axis=0|0>>) for $j in range($k)])|\
$new = <<np.zeros(centers.shape)|np.empty(($k, X.shape[1]))|centers.astype(float)>>
    for $j in range($k):
        $own = <<X[labels == $j]|X[np.where(labels == $j)]|X[labels == $j, :]>>
        $new[$j] = <<np.mean($own, axis=0)|$own.sum(axis=0) / len($own)|np.average($own, 0)>>
    return $new>>
"""
KMEANS = """def kmeans(X, centers, max_iter):
    $old = <<None|np.full(len(X), -1)|-np.ones(X.shape[0])>>
    <<for $n in range(1, max_iter + 1):|$n = 0
    while $n < max_iter:
        $n <<+= 1|= $n + 1>>>>
        $now = assign_labels(X, centers)
        centers = compute_centroids(X, centers, $now)
        if <<np.array_equal($now, $old)|$old is not None and ($now == $old).all()>>:
            <<break|return centers, $now, $n>>
        $old = $now<<|.copy()>>
    return centers, $now, $n
"""
ROW_SCORE = """def row_score(df):
    <<return df.apply(lambda $r: <<$r["y"] + 2 ** $r["x"]|$r.y + 2 ** $r.x>>, axis=1)|def $score($r):
        <<return 2 ** $r["x"] + $r["y"]|$power = 2 ** $r["x"]
        return $r["y"] + $power>>
    return df.apply($score, axis=<<1|"columns">>)>>
"""
COLUMN_ENDS = """def column_ends(df):
    <<return df.apply(lambda $col: $col.iloc[0] + $col.iloc[-1]<<|, axis=0>>)|def $ends($col):
        <<return $col.iloc[-1] + $col.iloc[0]|$first, $last = $col.iloc[0], $col.iloc[-1]
        return $first + $last>>
    return df.apply($ends<<|, axis="index">>)>>
"""
QUANTIZE = """def quantize(image, k, seed, max_iter):
    np.random.seed(seed)
    $start = np.random.uniform(0, 1, (k, 3))
    $pixels = <<image.reshape(-1, 3)|np.reshape(image, (-1, image.shape[2]))>>
    $colors, $owners, _ = kmeans($pixels, $start, max_iter)
    return <<$colors[$owners]|np.take($colors, $owners, axis=0)>>.reshape(image.shape)
"""
RIGHT = {
    "assign_labels": f"<<{ASSIGN_AT_ONCE}|{ASSIGN_BY_ROW}>>",
    "compute_centroids": CENTROIDS,
    "kmeans": KMEANS,
    "row_score": ROW_SCORE,
    "column_ends": COLUMN_ENDS,
}
FOR_PHOTOGRAPH = {**RIGHT, "assign_labels": ASSIGN_AT_ONCE, "quantize": QUANTIZE}
# The course knows the first mistake of each pair, and not the second.
WRONG = {
    "assign_labels": (ASSIGN_AT_ONCE.replace("argmin", "argmax"), ASSIGN_AT_ONCE.replace("- ", "- 2 * ")),
    "compute_centroids": (CENTROIDS.replace("==", "!="), CENTROIDS.replace("== $j", "<= $j")),
    "kmeans": (KMEANS.replace("$now, $n", "$now, $n - 1"), KMEANS.replace("$now, $n", "$now")),
    "row_score": (ROW_SCORE.replace("2 **", "2 *"), ROW_SCORE.replace("df.apply", "df.T.apply")),
    "column_ends": (COLUMN_ENDS.replace(".iloc", ""), COLUMN_ENDS.replace("[0]", "[1]")),
}
ENDLESS = KMEANS.replace("    $old = <<", "    while max_iter > 0:\n        $old = None\n    $old = <<")
IMPORTS = "import numpy as np\nimport pandas as pd\n"
_PREFIXES = ("", "my_", "the_", "cur_", "new_", "a_", "our_", "tmp_", "this_", "hw_")
_SUFFIXES = ("", "_", "1", "2", "_val", "_arr", "_now", "_i", "_out", "_var")


@dataclass
class Student:
    id: str
    cells: list[str]
    right: bool

    @property
    def script(self) -> str:
        return "\n\n".join(self.cells)


def spell(template: str, rng: random.Random) -> str:
    while "<<" in template:
        template = re.sub(r"<<((?:(?!<<).)*?)>>", lambda m: rng.choice(m[1].split("|")), template, flags=re.S)
    for name in sorted(set(re.findall(r"\$(\w+)", template))):
        template = re.sub(rf"\${name}\b", rng.choice(_PREFIXES) + name + rng.choice(_SUFFIXES), template)
    return template


def make_class(size: int, right: dict[str, str] = RIGHT, endless: Collection[int] = ()) -> list[Student]:
    """A third have one wrong function, and half import scikit-learn. A larger class extends a smaller."""
    students, used = [], {""}
    for number in range(size):
        rng, templates = random.Random(number), dict(right)
        if number % 3 == 2:
            name = list(WRONG)[number // 3 % len(WRONG)]
            templates[name] = rng.choice(WRONG[name])
        if number in endless:
            templates["kmeans"] = ENDLESS
        cells = [IMPORTS + "from sklearn.cluster import KMeans\n" * (number % 2)]
        for template in templates.values():
            code = ""
            while code in used:
                code = spell(template, rng)
            used.add(code)
            cells.append(code)
        students.append(Student(f"s{number:04}", cells, templates == right))
    return students


def write_scripts(folder: Path, students: list[Student]) -> None:
    write(folder, {f"{student.id}.py": student.script for student in students})


def write_notebooks(folder: Path, students: list[Student]) -> None:
    """The same code, with 1 MB of saved outputs each: four fifths images, and the rest printed lines."""
    for student in students:
        rng, share = random.Random(student.id), 1_000_000 // len(student.cells)
        cells = []
        for count, code in enumerate(student.cells, 1):
            image = base64.b64encode(rng.randbytes(share * 3 // 5)).decode()
            lines = [f"{rng.randbytes(32).hex()}\n" for _ in range(share // 5 // 75)]
            outputs = [
                {"output_type": "stream", "name": "stdout", "text": lines},
                {"output_type": "display_data", "metadata": {}, "data": {"image/png": image}},
            ]
            cells.append({**code_cell(code), "execution_count": count, "outputs": outputs})
        write(folder, {f"{student.id}.ipynb": notebook(cells)})


def code_cell(code: str, **metadata: object) -> dict[str, object]:
    source = code.splitlines(keepends=True)
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": metadata,
        "outputs": [],
        "source": source,
    }


def notebook(cells: list[dict[str, object]]) -> str:
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1)
