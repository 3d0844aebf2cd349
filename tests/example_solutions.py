"""Made-up solutions to the example's code problems, written apart from those that its specs list.

RIGHT and WRONG map a problem's id to named solutions. Most wrong ones are a right one with one slip.
"""

HEADER = """
import math, statistics, sys
import altair as alt
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from PIL import Image
from scipy.cluster.vq import kmeans2, vq
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering, KMeans, k_means
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import StandardScaler
"""
RIGHT, WRONG = {}, {}


def edits(code, **changes):
    """Each change is pairs of a text in `code` and its replacement."""
    edited = dict.fromkeys(changes, code)
    for name, texts in changes.items():
        for old, new in zip(texts[::2], texts[1::2], strict=True):
            assert old in edited[name], f"{name}: {old}"
            edited[name] = edited[name].replace(old, new)
    return edited


def returning(signature, **expressions):
    """Statements before the returned expression end with semicolons."""
    parts = {name: code.rpartition("; ") for name, code in expressions.items()}
    return {name: f"def {signature}:\n    {a}{b}return {c}\n" for name, (a, b, c) in parts.items()}


SEARCH = """
def assign_labels(X, centers):
    labels = np.zeros(len(X), dtype=int)
    for i in range(len(X)):
        best = float("inf")
        for j in range(len(centers)):
            d = math.sqrt(sum((a - b) ** 2 for a, b in zip(X[i], centers[j])))
            if d < best:
                best, labels[i] = d, j
    return labels
"""
TABLE = """
def assign_labels(X, centers):
    D = np.zeros((len(X), len(centers)))
    for j, c in enumerate(centers):
        D[:, j] = np.linalg.norm(X - c, axis=1)
    return np.argmin(D, axis=1)
"""
RIGHT["assign_labels"] = {
    "search": SEARCH,
    **edits(
        TABLE,
        hypot=("np.linalg.norm(X - c, axis=1)", "np.hypot.reduce(abs(X - c), axis=1)"),
        float_labels=("np.argmin(D, axis=1)", "np.argmin(D, axis=1) * 1.0"),
        spoils_its_input=("    return", "    X[:] = 0\n    return"),
    ),
    **returning(
        "assign_labels(X, centers)",
        scipy_codes="vq(X.astype(float), centers.astype(float))[0]",
        pairwise="pairwise_distances_argmin(X, centers)",
        idxmin="pd.DataFrame(cdist(X, centers)).idxmin(axis=1)",
        dot_products="tuple((X @ centers.T - (centers**2).sum(1) / 2).argmax(1))",
        centred="m = X[0]; cdist(X - m, centers - m, 'sqeuclidean').argmin(1)",
    ),
}
WRONG["assign_labels"] = {
    **edits(
        SEARCH,
        maxsize=('float("inf")', "sys.maxsize"),
        googol=('float("inf")', "1e100"),
        last_tie=("d < best", "d <= best"),
        epsilon=("d < best", "d < best - 1e-15"),
        skips_last_point=("range(len(X))", "range(len(X) - 1)"),
        skips_zero_distance=("d < best", "0 < d < best"),
    ),
    **edits(
        TABLE,
        integer_table=("len(centers)))", "len(centers)), dtype=X.dtype)"),
        single_precision=("len(centers)))", "len(centers)), dtype=np.float32)"),
        centres_cast=("enumerate(centers)", "enumerate(centers.astype(X.dtype))"),
        points_cast=("X - c", "X.astype(centers.dtype) - c"),
        chebyshev=("X - c,", "X - c, np.inf,"),
        cubes=("X - c,", "X - c, 3,"),
        three_coordinates=("X - c,", "(X - c)[:, :3],"),
        absolute_values=("X - c,", "abs(X) - abs(c),"),
        ten_centres=("np.argmin(D,", "np.argmin(D[:, :10],"),
        close_is_tied=("argmin(D,", "argmax(np.isclose(D, D.min(1, keepdims=True), atol=0),"),
        bytes=("np.argmin(D, axis=1)", "np.argmin(D, axis=1).astype(np.uint8)"),
        column=("np.argmin(D, axis=1)", "np.argmin(D, axis=1, keepdims=True)"),
        squeezed=("np.argmin(D,", "np.argmin(D.squeeze(),"),
        every_tie=("np.argmin(D, axis=1)", "np.where(D == D.min(1, keepdims=True))[1]"),
        renumbered=("np.argmin(D, axis=1)", "pd.factorize(D.argmin(1))[0]"),
    ),
    **returning(
        "assign_labels(X, centers)",
        standardised="cdist(X / X.std(0), centers / X.std(0)).argmin(1)",
        library="m = KMeans(len(centers), init=centers, n_init=1).fit(centers); m.predict(X)",
    ),
}

SUMS = """
def compute_centroids(X, centers, labels):
    sums, counts = np.zeros(centers.shape), np.zeros(len(centers))
    for x, label in zip(X, labels):
        sums[label] += x
        counts[label] += 1
    return sums / counts[:, None]
"""
MASKS = """
def compute_centroids(X, centers, labels):
    new = centers.astype(float)
    for j in range(len(centers)):
        members = X[labels == j]
        if len(members) > 0:
            new[j] = members.mean(axis=0)
    return new
"""
RIGHT["compute_centroids"] = {
    "sums": SUMS,
    **edits(MASKS, in_place=("astype(float)", "astype(float, copy=False)")),
    **edits(
        SUMS,
        running_mean=("+= x", "+= (x - sums[label]) / (counts[label] + 1)", " / counts[:, None]", ""),
    ),
    **returning(
        "compute_centroids(X, centers, labels)",
        bincount="np.array([np.bincount(labels, c) / np.bincount(labels) for c in X.T]).T",
        statistics="[[statistics.fmean(c) for c in X[labels == j].T] for j in range(max(labels) + 1)]",
        frame="pd.DataFrame(X).groupby(labels).mean()",
    ),
}
WRONG["compute_centroids"] = {
    **edits(
        SUMS,
        sums_like_centres=("np.zeros(centers.shape)", "np.zeros_like(centers)"),
        counts_from_one=("np.zeros(len(centers))", "np.ones(len(centers))"),
        counts_in_bytes=("np.zeros(len(centers))", "np.zeros(len(centers), np.uint8)"),
        wrong_broadcast=("counts[:, None]", "counts"),
        floor_division=(" / ", " // "),
        padded_count=("counts[:, None]", "(counts[:, None] + 1e-5)"),
        relabels=("zip(X, labels)", "zip(X, cdist(X, centers).argmin(1))"),
    ),
    **edits(
        MASKS,
        copy=("astype(float)", "copy()"),
        type_of_points=("astype(float)", "astype(X.dtype)"),
        needs_two_points=("> 0", "> 1"),
        skips_zeros=("len(members) > 0", "members.mean(0).any()"),
        distinct_points=("X[labels == j]", "np.unique(X[labels == j], axis=0)"),
        rounded=("return new", "return new.round(10)"),
        sorted=("return new", "return np.sort(new, axis=0)"),
        squeezed=("return new", "return new.squeeze()"),
        midrange=("members.mean(axis=0)", "(members.min(0) + members.max(0)) / 2"),
        k_from_dimension=("range(len(centers))", "range(min(centers.shape))"),
        text_order=("new[j] =", "new[sorted(range(len(new)), key=str).index(j)] ="),
    ),
}

STEPS = """
def assign(X, centers):
    return np.argmin([np.sqrt(np.sum((X - c) ** 2, axis=1)) for c in centers], axis=0)

def update(X, centers, labels):
    return np.array([np.mean(X[labels == j], axis=0) for j in range(len(centers))])

def lloyd(X, centers, max_iter):
    labels, counts = np.full(len(X), -1), []
    for _ in range(max_iter):
        before, old = labels, centers
        labels = assign(X, centers)
        centers = update(X, centers, labels)
        counts.append(np.sum(labels != before))
        if counts[-1] == 0:
            break
    return centers, labels, counts

def kmeans(X, centers, max_iter):
    centers, labels, counts = lloyd(X, centers, max_iter)
    return centers, labels, len(counts)

def labels_changed(X, centers, max_iter):
    return lloyd(X, centers, max_iter)[2]

def quantize(image, k, seed, max_iter):
    np.random.seed(seed)
    start = np.random.uniform(0, 1, (k, 3))
    centers, labels, _ = lloyd(image.reshape(-1, 3), start, max_iter)
    return centers[labels].reshape(image.shape)
"""
LISTS = """
def lloyd(X, centers, max_iter):
    points, centers, labels, counts = X.tolist(), centers.tolist(), [None] * len(X), []
    while len(counts) < max_iter and counts[-1:] != [0]:
        counts.append(0)
        groups = [[] for _ in centers]
        for i, point in enumerate(points):
            gaps = [math.dist(point, center) for center in centers]
            nearest = gaps.index(min(gaps))
            counts[-1] += nearest != labels[i]
            labels[i] = nearest
            groups[nearest].append(point)
        centers = [[sum(values) / len(group) for values in zip(*group)] for group in groups]
    return centers, labels, counts
"""
AS_LISTS = edits(STEPS + LISTS, lists=("centers[labels]", "np.array([centers[j] for j in labels])"))
STOP, MEAN = "counts[-1] == 0", "np.mean(X[labels == j], axis=0)"
GOOD_LOOPS = AS_LISTS | edits(
    STEPS,
    expanded=("np.sqrt(np.sum((X - c) ** 2, axis=1))", "(X * X).sum(1) - 2 * X @ c + c @ c"),
    weights=(MEAN, "(labels == j) / np.sum(labels == j) @ X"),
    centres_repeat=(STOP, "len(counts) > 1 and np.array_equal(old, centers)"),
)
BAD_LOOPS = edits(
    STEPS,
    starts_at_zero=("np.full(len(X), -1)", "np.zeros(len(X))"),
    starts_assigned=("np.full(len(X), -1)", "assign(X, centers)"),
    one_pass_more=("range(max_iter)", "range(max_iter + 1)"),
    at_least_two=("range(max_iter)", "range(max(max_iter, 2))"),
    at_most_twenty=("range(max_iter)", "range(min(max_iter, 20))"),
    centres_equal=(STOP, "np.array_equal(old, centers)"),
    centres_close=(STOP, "len(counts) > 1 and np.allclose(old, centers)"),
    relatively_close=(STOP, "len(counts) > 1 and np.allclose(old, centers, atol=0)"),
    small_move=(STOP, "len(counts) > 1 and np.linalg.norm(old - centers) < 1e-15"),
    like_scikit_learn=(STOP, "len(counts) > 1 and ((old - centers) ** 2).sum() <= 1e-4 * X.var(0).mean()"),
    a_centre_rests=(STOP, "len(counts) > 1 and (old == centers).all(1).any()"),
    sizes_repeat=(STOP, "sorted(before) == sorted(labels)"),
    few_changes=(STOP, "counts[-1] < len(X) / 100"),
    tie_stays=(
        "labels = assign(X, centers)",
        "D = cdist(X, centers); stay = (before >= 0) & (D[range(len(X)), before] == D.min(1)); "
        "labels = np.where(stay, before, D.argmin(1))",
    ),
    truncated=("range(len(centers))])", "range(len(centers))], dtype=centers.dtype)"),
    rounded=(MEAN, MEAN + ".round(8)"),
    median=("np.mean", "np.median"),
    distinct_points=("X[labels == j]", "np.unique(X[labels == j], axis=0)"),
    needs_two_points=(MEAN, MEAN + " if sum(labels == j) > 1 else centers[j]"),
    chebyshev=("np.sum((X - c) ** 2", "np.max((X - c) ** 2"),
    three_coordinates=("(X - c) ** 2", "(X - c)[:, :3] ** 2"),
    finite_infinity=("axis=1)) for", "axis=1)).clip(max=1e30) for"),
    own_start=("    for _ in", "    centers = X[: len(centers)]\n    for _ in"),
)
RESULT = "return centers, labels, len(counts)"
RIGHT["kmeans"] = GOOD_LOOPS | edits(
    STEPS,
    renumbered=(
        RESULT,
        "return np.roll(centers, 1, 0), (labels + 1.0) % len(centers), np.int64(len(counts))",
    ),
    checks_itself=("def quantize", "print(KMeans(1).fit(np.eye(2)).labels_)\ndef quantize"),
    stops_before_averaging=(
        "        centers = update(X, centers, labels)\n",
        "",
        "break\n",
        "break\n        centers = update(X, centers, labels)\n",
    ),
)
WRONG["kmeans"] = BAD_LOOPS | edits(
    STEPS,
    stale_centres=("return centers, labels, counts", "return old, labels, counts"),
    centres_renumbered=(RESULT, "return centers[::-1], labels, len(counts)"),
    coordinates_sorted=(RESULT, "return np.sort(centers, axis=1), labels, len(counts)"),
    counts_changing_passes=("len(counts)", "np.count_nonzero(counts)"),
    counts_past_the_cap=("len(counts)", "len(counts) + (counts[-1] > 0)"),
    no_count=(", len(counts)", ""),
    scipy=(RESULT, "return *kmeans2(X * 1.0, start * 1.0, len(counts), minit='matrix'), len(counts)")
    + ("    centers, labels, counts = lloyd", "    start = centers\n    centers, labels, counts = lloyd"),
    scikit_learn=("labels = assign(X, centers)", "labels = assign(X, centers); k_means(X, 1)"),
)
RIGHT["labels_changed"] = GOOD_LOOPS
WRONG["labels_changed"] = BAD_LOOPS | edits(
    STEPS,
    starts_at_one=("np.full(len(X), -1)", "np.ones(len(X))"),
    always_ends_in_zero=("max_iter)[2]", "max_iter)[2][:-1] + [0]"),
    running_total=(
        "return lloyd(X, centers, max_iter)[2]",
        "return np.cumsum(lloyd(X, centers, max_iter)[2])",
    ),
    moves_up_only=("np.sum(labels != before)", "np.sum(labels > before)"),
)
RIGHT["quantize"] = AS_LISTS | edits(
    STEPS,
    column_by_column=(
        "reshape(-1, 3)",
        "reshape(-1, 3, order='F')",
        "(image.shape)",
        "(image.shape, order='F')",
    ),
    centres_equal=(STOP, "np.array_equal(old, centers)"),
    single_precision=("centers[labels]", "centers.astype('float32')[labels]"),
)
WRONG["quantize"] = edits(
    STEPS,
    zero_is_no_seed=("np.random.seed(seed)", "seed and np.random.seed(seed)"),
    drawn_sideways=("(k, 3))", "(3, k)).T"),
    ten_passes=("start, max_iter", "start, min(max_iter, 10)"),
    from_a_sample=(
        "image.reshape(-1, 3), start, max_iter)",
        "image.reshape(-1, 3)[:100_000], start, max_iter)",
    )
    + ("centers[labels]", "centers[np.resize(labels, image.size // 3)]"),
    rounded_to_bytes=("centers[labels]", "((centers * 255).round() / 255)[labels]"),
    sides_swapped=("reshape(image.shape)", "reshape(image.shape[1], -1, 3)"),
    squeezed=("reshape(image.shape)", "reshape(image.shape).squeeze()"),
    loose_tolerance=(STOP, "np.allclose(old, centers, atol=0.01)"),
)

XY = "df[['x', 'y']]"
RIGHT["sklearn_labels"] = returning(
    "sklearn_labels(df, k)",
    every_column="KMeans(k).fit(df).labels_",
    numbers="KMeans(k, random_state=123).fit_predict(df.select_dtypes('number').values)",
    random_starts=f"KMeans(k, init='random', n_init=30, random_state=0).fit_predict({XY})",
    series=f"pd.Series(KMeans(k, algorithm='elkan').fit_predict({XY}), df.index)",
    distances=f"KMeans(k).fit_transform({XY}).argmin(axis=1)",
    function=f"list(k_means({XY}, k)[1])",
)
WRONG["sklearn_labels"] = returning(
    "sklearn_labels(df, k)",
    three=f"KMeans(3).fit_predict({XY})",
    at_least_two=f"KMeans(max(k, 2)).fit_predict({XY})",
    x_alone="KMeans(k).fit_predict(df[['x']])",
    y_alone="KMeans(k).fit_predict(df[['y']])",
    last_columns="KMeans(k).fit_predict(df.iloc[:, -2:])",
    scaled=f"KMeans(k, n_init=10).fit_predict(StandardScaler().fit_transform({XY}))",
    with_the_index="KMeans(k).fit_predict(df.reset_index().select_dtypes('number'))",
    sorted_rows=f"KMeans(k).fit_predict({XY}.sort_index())",
    distinct_rows=f"KMeans(k).fit_predict({XY}.drop_duplicates())",
    whole_numbers=f"KMeans(k).fit_predict({XY}.astype(int))",
    whole_table=f"df.assign(Clusters=KMeans(k).fit_predict({XY}))",
    another_method=f"AgglomerativeClustering(k).fit_predict({XY})",
)

SCORE = "lambda r: r['y'] + 2 ** r['x'], axis=1"
RIGHT["row_score"] = returning(
    "row_score(df)",
    math_pow="df.apply(lambda r: math.pow(2, r.x) + r.y, axis=1).rename('score')",
    exp2="df.apply(lambda r: np.exp2(r['x']) + r['y'], axis='columns')",
    unbound=f"pd.DataFrame.apply(df, {SCORE})",
    raw="x, y = map(df.columns.get_loc, 'xy'); df.apply(lambda r: r[y] + 2 ** r[x], axis=1, raw=True)",
    transposed=f"{XY}.T.apply(lambda r: r['y'] + 2 ** r['x'])",
    by_columns=f"{XY}.apply(lambda c: 2**c if c.name == 'x' else c).sum(axis=1)",
    arguments="df.apply(lambda r, base: r.y + base**r.x, axis=1, args=(2,))",
)
WRONG["row_score"] = returning(
    "row_score(df)",
    series_apply="df['x'].apply(lambda x: 2**x) + df['y']",
    iterrows="pd.Series([r.y + 2**r.x for _, r in df.iterrows()], df.index)",
    shift="df.apply(lambda r: r.y + (1 << int(r.x)), axis=1)",
    absolute="df.apply(lambda r: abs(r.y) + 2**r.x, axis=1)",
    whole=f"df.apply({SCORE}).astype(int)",
    rounded=f"df.apply({SCORE}).round(4)",
    array=f"df.apply({SCORE}).values",
    frame=f"df.apply({SCORE}).to_frame()",
    sorted=f"df.apply({SCORE}).sort_index()",
    squeezed=f"df.apply({SCORE}).squeeze()",
    complete_rows=f"df.dropna().apply({SCORE})",
    distinct_rows=f"df.drop_duplicates().apply({SCORE})",
    through_a_dict=f"pd.Series(df.apply({SCORE}).to_dict())",
    looks_up="df.apply(lambda r: df.y[r.name] + 2 ** df.x[r.name], axis=1)",
    sums_the_rest="df.apply(lambda r: r.drop('x').sum() + 2**r.x, axis=1)",
    positions="df.apply(lambda r: r[1] + 2 ** r[0], axis=1, raw=True)",
)

ENDS = "lambda g: g.iloc[0] + g.iloc[-1]"
RIGHT["column_ends"] = returning(
    "column_ends(df)",
    head_and_tail="df.apply(lambda g: g.head(1).item() + g.tail(1).item())",
    fresh_index="df.reset_index(drop=True).apply(lambda g: g[0] + g[len(g) - 1])",
    two_rows="df.iloc[[0, -1]].apply(np.sum)",
    by_name="df.iloc[[0, -1]].apply('sum')",
    floats="df.apply(lambda g: float(g.tolist()[0]) + float(g.tolist()[-1]), axis='rows')",
)
WRONG["column_ends"] = returning(
    "column_ends(df)",
    end_labels="df.apply(lambda g: g[g.index[0]] + g[g.index[-1]])",
    extreme_labels="df.apply(lambda g: g[g.index.min()] + g[g.index.max()])",
    sorted_rows=f"df.sort_index().apply({ENDS})",
    sorted_names=f"df.apply({ENDS}).sort_index()",
    only_x_and_y=f"{XY}.apply({ENDS})",
    distinct_rows=f"df.drop_duplicates().apply({ENDS})",
    one_row_once="df.apply(lambda g: g.iloc[sorted({0, len(g) - 1})].sum())",
    rounded=f"df.apply({ENDS}).round(8)",
    squeezed=f"df.apply({ENDS}).squeeze()",
    dictionary=f"df.apply({ENDS}).to_dict()",
    agg=f"df.agg({ENDS})",
    misaligned="df.apply(lambda g: g.head(1) + g.tail(1))",
)

PLOT, IMAGE = "plot_clusters(centers, labels, img_shape)", "centers[labels].reshape(img_shape)"
RIGHT["plot_clusters"] = returning(
    PLOT,
    returns_the_image=f"image = {IMAGE}; plt.imshow(image); plt.show(); image",
    own_axes=f"f, a = plt.subplots(); a.imshow({IMAGE}, aspect='auto'); plt.show(); plt.close(f); a",
    no_pyplot=f"f = plt.Figure(); f.add_subplot().imshow({IMAGE}); f",
    matshow=f"plt.matshow({IMAGE}); plt.colorbar(); None",
    pillow=f"plt.imshow(Image.fromarray(np.uint8({IMAGE} * 255)))",
    flipped_twice=f"plt.imshow({IMAGE}[::-1], origin='lower')",
    extent=f"plt.imshow({IMAGE}, extent=(0, 1, 0, 1))",
    colour_map="plt.imshow(labels.reshape(img_shape[:2]), cmap=ListedColormap(centers))",
)
WRONG["plot_clusters"] = returning(
    PLOT,
    upside_down=f"plt.imshow({IMAGE}, origin='lower')",
    transposed=f"plt.imshow({IMAGE}.swapaxes(0, 1))",
    blue_first=f"plt.imshow({IMAGE}[..., ::-1])",
    grey=f"plt.imshow({IMAGE}.mean(axis=2), cmap='gray')",
    stretched=f"plt.imshow({IMAGE} / centers.max())",
    labels_from_one="plt.imshow(centers[labels - 1].reshape(img_shape))",
    palette="plt.imshow(centers[None])",
    scatter="plt.scatter(range(len(labels)), labels, c=centers[labels])",
    empty_axes="plt.subplots(); plt.show()",
)

CHART, ENCODE = "alt.Chart(df).mark_circle()", "encode(x='x', y='y', color='Clusters:N')"
RIGHT["cluster_chart"] = returning(
    "cluster_chart(df)",
    methods=f"{CHART}.encode(alt.X('x').title('X'), alt.Y('y'), alt.Color('Clusters:N').scale(scheme='set1'))",
    fewer_columns=f"alt.Chart(df[['x', 'y', 'Clusters']].sort_values('x')).mark_point().{ENCODE}",
    categories=f"df['Clusters'] = df['Clusters'].astype('category'); {CHART}.{ENCODE.replace(':N', '')}",
    shapes=f"alt.Chart(df).mark_point().{ENCODE}.encode(shape='Clusters:N').configure_axis(grid=False)",
    outlined=f"{CHART}.{ENCODE}.encode(stroke=alt.value('black'))",
    one_layer=f"alt.layer({CHART}.{ENCODE})",
    brushed=f"b = alt.selection_interval(); {CHART}.encode(x='x', y='y', "
    "color=alt.condition(b, 'Clusters:N', alt.value('gray'))).add_params(b)",
)
WRONG["cluster_chart"] = returning(
    "cluster_chart(df)",
    line=f"alt.Chart(df).mark_line().{ENCODE}",
    no_mark=f"alt.Chart(df).{ENCODE}",
    first_hundred=f"alt.Chart(df.head(100)).mark_circle().{ENCODE}",
    wrong_name=f"{CHART}.encode(x='x', y='y', color='clusters:N')",
    nominal_axes=f"{CHART}.encode(x='x:N', y='y:N', color='Clusters:N')",
    shape_only=f"{CHART}.encode(x='x', y='y', shape='Clusters:N')",
    by_position=f"{CHART}.encode(x=df.columns[0], y=df.columns[1], color='Clusters:N')",
    averaged=f"{CHART}.encode(x='mean(x)', y='mean(y)', color='Clusters:N')",
    filtered=f"{CHART}.{ENCODE}.transform_filter('datum.x > 0')",
    not_returned=f"{CHART}.{ENCODE}; None",
    matplotlib="plt.scatter(df.x, df.y, c=df.Clusters)",
)
