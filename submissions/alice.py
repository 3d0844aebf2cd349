"""A made-up student: every function is right, and the quiz answers are literals at the end."""

import altair as alt
import matplotlib.pyplot as plt
import numpy as np
from sklearn.cluster import KMeans


def assign_labels(X, centers):
    return np.linalg.norm(X[:, np.newaxis, :] - centers, axis=2).argmin(axis=1)


def compute_centroids(X, centers, labels):
    return np.array([X[labels == j].mean(axis=0) for j in range(len(centers))])


def run(X, centers, max_iter):
    labels = np.full(len(X), -1)
    changed = []
    while len(changed) < max_iter and 0 not in changed:
        new_labels = assign_labels(X, centers)
        changed.append(int(np.sum(new_labels != labels)))
        labels = new_labels
        centers = compute_centroids(X, centers, labels)
    return centers, labels, changed


def kmeans(X, centers, max_iter):
    centers, labels, changed = run(X, centers, max_iter)
    return centers, labels, len(changed)


def labels_changed(X, centers, max_iter):
    return run(X, centers, max_iter)[2]


def quantize(image, k, seed, max_iter):
    np.random.seed(seed)
    start = np.random.uniform(0, 1, (k, 3))
    centers, labels, _ = kmeans(image.reshape(-1, 3), start, max_iter)
    return centers[labels].reshape(image.shape)


def sklearn_labels(df, k):
    return KMeans(n_clusters=k, random_state=0).fit_predict(df[["x", "y"]])


def row_score(df):
    return df.apply(lambda row: row["y"] + 2 ** row["x"], axis=1)


def column_ends(df):
    return df.apply(lambda column: column.iloc[0] + column.iloc[-1])


def plot_clusters(centers, labels, img_shape):
    plt.imshow(centers[labels].reshape(img_shape))
    plt.axis("off")
    plt.show()


def cluster_chart(df):
    return alt.Chart(df).mark_circle(size=100).encode(x="x", y="y", color="Clusters:N")


if __name__ == "__main__":
    # Checking my answer against scikit-learn
    points = np.array([[0, 0], [0, 10], [1, 0], [1, 10], [3, 0], [4, 0]])
    first = np.array([[3, 0], [1, 0]])
    theirs = KMeans(2, init=first, n_init=1).fit(points)
    assert np.allclose(kmeans(points, first, 10)[0], theirs.cluster_centers_)

kmeans_by_hand = [
    {"clusters": [[(3, 0), (4, 0)], [(0, 0), (0, 10), (1, 0), (1, 10)]], "centers": [(3.5, 0), (0.5, 5)]},
    {"clusters": [[(0, 0), (1, 0), (3, 0), (4, 0)], [(0, 10), (1, 10)]], "centers": [(2, 0), (0.5, 10)]},
]
cluster_count = 2
apply_rows = [1, 11, 2, 12, 8, 16]
apply_columns = {"x": 4, "y": 0}
apply_type = "Series"

# These two fit the sheet that the seed `example` gives. Another seed gives another sheet.
my_kmeans = [
    {"clusters": [[(1, 1), (3, 6)], [(3, 2), (5, 3), (6, 4), (9, 4)]], "centers": [(2, 3.5), (5.75, 3.25)]},
    {"clusters": [[(1, 1), (3, 2), (3, 6)], [(5, 3), (6, 4), (9, 4)]], "centers": [(2.33, 3), (6.67, 3.67)]},
]
my_apply = [11, -13, -5, -1]

axis_scales = """One unit of x takes up more of the page than one unit of y, so lengths on the page are not
distances. K-means uses the real distances, and may pick a centre that looks farther away."""
