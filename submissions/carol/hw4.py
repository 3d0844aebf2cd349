"""A made-up student: right code, split over two files, with the quiz in answers.yaml."""

import altair as alt
import numpy as np
from matplotlib import pyplot as plt
from sklearn import cluster

from steps import assign_labels, compute_centroids


def history(X, centers, max_iter):
    """The centres and labels after each pass."""
    states = []
    for _ in range(max_iter):
        labels = assign_labels(X, centers)
        centers = compute_centroids(X, centers, labels)
        states.append((centers, labels))
        if len(states) > 1 and np.array_equal(labels, states[-2][1]):
            break
    return states


def kmeans(X, centers, max_iter):
    states = history(X, centers, max_iter)
    return (*states[-1], len(states))


def labels_changed(X, centers, max_iter):
    labels = np.array([state[1] for state in history(X, centers, max_iter)])
    return [len(X), *np.count_nonzero(np.diff(labels, axis=0), axis=1)]


def quantize(image, k, seed, max_iter):
    centers, labels, _ = kmeans(image.reshape(-1, 3), np.random.RandomState(seed).rand(k, 3), max_iter)
    return centers[labels.reshape(image.shape[:2])]


def sklearn_labels(df, k):
    return cluster.KMeans(k, n_init=10).fit(df[["x", "y"]].to_numpy()).labels_.tolist()


def row_score(df):
    return df[["x", "y"]].apply(lambda pair: pair[1] + 2 ** pair[0], axis="columns", raw=True)


def column_ends(df):
    return df.apply(lambda values: values[0] + values[-1], raw=True)


def plot_clusters(centers, labels, img_shape):
    figure, axes = plt.subplots()
    axes.imshow(centers.take(labels, axis=0).reshape(img_shape))
    axes.set_title(f"k = {len(centers)}")
    return figure


def cluster_chart(df):
    colour = alt.Color("Clusters", type="nominal")
    return alt.Chart(df).mark_circle().encode(alt.X("x"), alt.Y("y"), colour, tooltip=["x", "y"])
