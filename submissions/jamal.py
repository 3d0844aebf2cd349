# A made-up student who is new to Python: labels from 1, print in place of return, and ^ for a power.
import math
import numpy as np

name = input("What is your name? ")


def assign_labels(X, centers):
    labels = []
    for point in X:
        distances = []
        for center in centers:
            distances.append(math.dist(point, center))
        labels.append(distances.index(min(distances)) + 1)
    return labels


def compute_centroids(X, centers, labels):
    answer = []
    for number in range(len(centers)):
        answer.append(np.mean(X[labels == number], axis=0))
    print(answer)


def kmeans(X, centers, max_iter):
    # TODO
    pass


def row_score(df):
    return df.apply(lambda row: row["y"] + 2^row["x"], axis=1)


def column_ends(df):
    return df.apply(lambda column: column.iloc[0] + column.iloc[-1], axis=1)


cluster_count = 6
apply_rows = [0, 10, 2, 12, 6, 8]
apply_type = "list"
