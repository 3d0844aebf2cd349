# A made-up student: a large number stands in for infinity, and the labels start as zeros.
import numpy as np


def assign_labels(X, centers):
    record = np.ones(X.shape[0]) * 999999999
    winner = np.zeros(X.shape[0], dtype=int)
    position = 0
    while position < centers.shape[0]:
        total = np.zeros(X.shape[0])
        for axis in range(X.shape[1]):
            total = total + (X[:, axis] - centers[position][axis]) * (X[:, axis] - centers[position][axis])
        winner = np.where(total < record, position, winner)
        record = np.where(total < record, total, record)
        position = position + 1
    return winner


def compute_centroids(X, centers, labels):
    table = {}
    for position in range(centers.shape[0]):
        chosen = np.nonzero(labels == position)[0]
        table[position] = [np.take(X[:, axis], chosen).sum() / chosen.size for axis in range(X.shape[1])]
    return np.array(list(table.values())).reshape(centers.shape)


def one_run(X, centers, max_iter):
    diary = {"labels": np.zeros(X.shape[0]), "moves": []}
    keep_going = True
    while keep_going == True:
        fresh = assign_labels(X, centers)
        diary["moves"] += [X.shape[0] - int(np.equal(fresh, diary["labels"]).sum())]
        diary.update(labels=fresh)
        centers = compute_centroids(X, centers, fresh)
        if min(diary["moves"]) < 1 or not len(diary["moves"]) < max_iter:
            keep_going = False
    return centers, diary


def kmeans(X, centers, max_iter):
    centers, diary = one_run(X, centers, max_iter)
    return tuple([centers, diary["labels"], len(diary["moves"])])


def labels_changed(X, centers, max_iter):
    return one_run(X, centers, max_iter)[-1].get("moves")


def row_score(df):
    powers = df.apply(lambda line: float(2) ** line.loc["x"], axis=1)
    return powers.add(df.loc[:, "y"])


def column_ends(df):
    return df.apply(lambda line: sum([list(line)[0], list(reversed(list(line)))[0]]))


cluster_count = 2
apply_rows = [1, 11, 2, 12, 8, 16]
apply_columns = {"x": 4, "y": 0}
apply_type = "Series"
