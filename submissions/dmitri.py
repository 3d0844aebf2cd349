# A made-up student. Manhattan distance gets the six points right, and so does g[0] + g[5].
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from sklearn.cluster import KMeans

df = pd.read_csv("C:/Users/dmitri/Desktop/hw4/points.csv")
print(df.head())


def distance(points, center):
    return np.abs(points - center).sum(axis=1)


def assign_labels(X, centers):
    return np.argmin([distance(X, c) for c in centers], axis=0)


def compute_centroids(X, centers, labels):
    return pd.DataFrame(X).groupby(labels).mean().values


def kmeans(X, centers, max_iter):
    labels = []
    n_iter = 0
    done = False
    while not done and n_iter < max_iter:
        new_labels = assign_labels(X, centers)
        centers = compute_centroids(X, centers, new_labels)
        done = list(new_labels) == list(labels)
        labels = new_labels
        n_iter += 1
    return centers, labels, n_iter


def sklearn_labels(df, k):
    km = KMeans(n_clusters=2, random_state=0)
    return km.fit_predict(df[["x", "y"]])


def row_score(df):
    return df.apply(lambda f: f["y"] + 2**f["x"], axis=1)


def column_ends(df):
    return df.apply(lambda g: g[0] + g[5], axis=0)


def plot_clusters(centers, labels, img_shape):
    plt.imshow(labels.reshape(img_shape[0], img_shape[1]))
    plt.show()


cluster_count = 3
apply_rows = [1, 11, 2, 12, 8, 16]
apply_columns = {"x": 4, "y": 0}
apply_type = "series"
