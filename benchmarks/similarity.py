"""Precision, recall and time of the similarity search, on made-up classes with planted copies.

    python benchmarks/similarity.py

Honest students choose among the natural ways to write each step, the first ways most often, and some
add a check or a print of their own. One student in 25 copies a random classmate and hides it.
The search's constants were set on other problems than these: keep it so, or the figures mean nothing.
"""
# ruff: noqa: E501

import ast
import random
import re
import time
from collections import Counter
from itertools import combinations

from grader.records import Result, ScoredProblem
from grader.reports.similarity import similar_groups

# «a¦b» is a choice, $name is a name that each student picks, and a line "?" may hold a habit.
PROBLEMS = {
    "assign": """def assign(X, centers):
    ?
    «$gap = «X[:, None] - centers¦X[:, np.newaxis, :] - centers[np.newaxis]¦np.expand_dims(X, 1) - centers»
    $far = «np.linalg.norm($gap, axis=2)¦($gap ** 2).sum(axis=-1)¦np.sqrt(np.sum($gap * $gap, 2))»
    return «$far.argmin(axis=1)¦np.argmin($far, axis=1)¦np.argmin($far, 1)»¦$labels = []
    «for $row in X:¦for $i in range(«len(X)¦X.shape[0]»):
        $row = X[$i]»
        «$far = [«np.linalg.norm($row - $c)¦sum(($row - $c) ** 2)¦math.dist($row, $c)» for $c in centers]
        $best = «np.argmin($far)¦$far.index(min($far))»¦$best, $least = «0¦None¦-1», «np.inf¦float("inf")»
        for $j, $c in enumerate(centers):
            $far = «np.linalg.norm($row - $c)¦np.sum(np.square($row - $c))»
            if $far < $least:
                $best, $least = $j, $far»
        ?
        $labels.append($best)
    return «np.array($labels)¦$labels»»
""",
    "means": """def means(X, centers, labels):
    ?
    $k = «len(centers)¦centers.shape[0]¦labels.max() + 1»
    «return np.«array¦vstack¦stack»([X[labels == $j].mean(«axis=0¦0») for $j in range($k)])¦$new = «np.zeros(centers.shape)¦np.zeros(($k, X.shape[1]))¦centers.astype(float)»
    for $j in range($k):
        $own = «X[labels == $j]¦X[np.where(labels == $j)]¦[$p for $p, $q in zip(X, labels) if $q == $j]»
        ?
        $new[$j«¦, :»] = «np.mean($own, axis=0)¦sum($own) / len($own)¦np.average($own, 0)»
    return $new»
""",
    "kmeans": """def kmeans(X, centers, max_iter):
    «centers = «np.array(centers, dtype=float)¦centers.copy()¦centers.astype(float)»¦?»
    $old = «None¦np.full(len(X), -1)¦-np.ones(X.shape[0])¦[]»
    «for $n in range(1, max_iter + 1):¦$n = 0
    while $n < max_iter:
        $n «+= 1¦= $n + 1»¦$n = 0
    for _ in range(max_iter):
        $n += 1»
        $labels = assign(X, centers)
        ?
        centers = means(X, centers, $labels)
        if «np.array_equal($labels, $old)¦$old is not None and ($labels == $old).all()¦np.all($labels == $old)»:
            «break¦return centers, $labels, $n»
        $old = $labels«¦.copy()¦[:]»
    ?
    return centers, $labels, $n
""",
    "quantize": """def quantize(image, k, seed, max_iter):
    np.random.seed(seed)
    $start = np.random.uniform(0, 1, (k, 3))
    ?
    «$pixels = «image.reshape(-1, 3)¦np.reshape(image, (-1, image.shape[2]))»¦$h, $w«, $d = image.shape¦ = image.shape[:2]»
    $pixels = image.reshape($h * $w, 3)»
    «$centers, $labels, _ = kmeans($pixels, $start, max_iter)¦$fit = kmeans($pixels, $start, max_iter)
    $centers, $labels = «$fit[0], $fit[1]¦$fit[:2]»»
    «return $centers[$labels].reshape(image.shape)¦$flat = «$centers[$labels, :]¦np.array([$centers[$j] for $j in $labels])¦np.take($centers, $labels, axis=0)»
    ?
    return «$flat.reshape(image.shape)¦np.reshape($flat, np.shape(image))»»
""",
    "score": """def score(df):
    ?
    «return df.apply(lambda $r: «$r["y"] + 2 ** $r["x"]¦$r.y + 2 ** $r.x¦2 ** $r["x"] + $r["y"]», axis=1)¦def $one($r):
        return $r["y"] + «2 ** $r["x"]¦pow(2, $r["x"])¦np.power(2.0, $r["x"])»
    return df.apply($one, axis=«1¦"columns"»)»
""",
}
STARTER = """def quantize(image, k, seed, max_iter):
    np.random.seed(seed)
    start = np.random.uniform(0, 1, (k, 3))
"""
HABIT = (
    "«print(«'here', ¦f'{@}', ¦»VALUE)¦assert VALUE «>¦!=¦>=¦==» «0¦VALUE»«¦, 'bad input'»"
    "¦$spare = VALUE«¦ * VALUE¦ - 1»¦if «not VALUE¦VALUE < 1¦@ is None»: «return None¦raise ValueError('empty')»»"
)
VALUE = "«len(@)¦@.shape[0]¦@.size¦np.shape(@)[0]¦@.ndim¦np.sum(@)¦@.max()¦np.isnan(@).sum()¦np.size(@, 0)»"
DISGUISES = ["comments only", "renamed and reformatted", "also padded", "longest answer only"]


def choose(template: str, rng: random.Random, taste: int) -> str:
    """A student's taste makes some ways likelier in every answer, so choices are not independent."""

    def pick(match: re.Match[str]) -> str:
        ways = match[1].split("¦")
        if rng.random() < 0.3:
            return ways[taste % len(ways)]
        return rng.choices(ways, [1 / rank for rank in range(1, len(ways) + 1)])[0]

    while "«" in template:
        template = re.sub("«([^«»]*)»", pick, template)
    return template


def add_habits(draft: str, chance: float, rng: random.Random) -> str:
    argument = re.findall(r"def \w+\((\w+)", draft)[0]
    habit = HABIT.replace("VALUE", VALUE).replace("@", argument)

    def fill(match: re.Match[str]) -> str:
        return (
            f"{match[1]}{choose(habit, rng, rng.randrange(9))}\n" if rng.random() < chance else ""
        ) + match[0]

    return re.sub(r"( +)\?\n", fill, draft)


def finish(draft: str, rng: random.Random) -> str:
    ending = rng.choice(["", "_", "_new", "2", "_val", "_arr", "_tmp"])
    start = rng.choice(["", "my_", "the_", "cur_"])
    return re.sub(r"\$(\w+)", rf"{start}\g<1>{ending}", re.sub(r" +\?\n", "", draft))


def make_class(size: int, seed: int) -> tuple[list[Result], dict[tuple[str, str], list[str]]]:
    """The class, and a description of each planted (source, copier) pair."""
    rng = random.Random(seed)
    drafts, works = [], []
    for _ in range(size):
        chance, taste = rng.choice([0, 0, 0.1, 0.3]), rng.choice([0, 0, 1, 2])
        drafts.append(
            {id: add_habits(choose(text, rng, taste), chance, rng) for id, text in PROBLEMS.items()}
        )
        works.append({id: finish(draft, rng) for id, draft in drafts[-1].items()})
    planted = {}
    involved = rng.sample(range(size), 2 * (size // 25))
    for i, (source, copier) in enumerate(zip(involved[::2], involved[1::2], strict=True)):
        disguise = DISGUISES[(seed + i) % len(DISGUISES)]
        longest = max(PROBLEMS, key=lambda id: len(works[source][id]))
        copied = [longest] if disguise == "longest answer only" else list(PROBLEMS)
        habits = sum(len(re.findall(r"print\(|assert |spare|: r", drafts[source][id])) for id in copied)
        nature = "with a line of the source's own" if habits else "of natural code alone"
        planted[f"s{min(source, copier):04}", f"s{max(source, copier):04}"] = [disguise, nature]
        for id in copied:
            if disguise == "comments only":
                works[copier][id] = works[source][id].replace(":\n", ":  # my own work\n")
            else:
                draft = add_habits(drafts[source][id], 0.5 if disguise == "also padded" else 0, rng)
                works[copier][id] = ast.unparse(ast.parse(finish(draft, rng)))
    return [as_result(f"s{i:04}", work) for i, work in enumerate(works)], planted


def as_result(student: str, works: dict[str, str]) -> Result:
    problems = [
        ScoredProblem(id=id, title=id, points=1, status="passed", earned=1, score=1, work=work)
        for id, work in works.items()
    ]
    return Result(student=student, problems=problems)


def measure(size: int, seeds: range) -> None:
    flagged, right, seconds = 0, 0, 0.0
    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for seed in seeds:
        results, copies = make_class(size, seed)
        start = time.process_time()
        groups = similar_groups(results, STARTER)
        seconds += time.process_time() - start
        pairs = {pair for group in groups for pair in combinations(group.students, 2)}
        flagged += len(pairs)
        right += len(pairs & copies.keys())
        for pair, kinds in copies.items():
            planted.update(kinds)
            found.update(kinds if pair in pairs else [])
    print(
        f"{size} students (classes: {len(seeds)}): precision {right}/{flagged}, "
        f"recall {right}/{size // 25 * len(seeds)}, {seconds / len(seeds):.2f} CPU s a class"
    )
    for kind in sorted(planted, key=lambda kind: (kind not in DISGUISES, kind)):
        print(f"    {kind}: {found[kind]}/{planted[kind]}")


if __name__ == "__main__":
    measure(25, range(40))
    measure(100, range(10))
    measure(500, range(4))
    measure(5000, range(1))
