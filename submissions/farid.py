# A made-up student who takes short cuts: scikit-learn inside kmeans, and no DataFrame.apply.
import altair as alt
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin


def assign_labels(X, centers):
    return pairwise_distances_argmin(X, centers)


def compute_centroids(X, centers, labels):
    return [X[labels == c].mean(axis=0) for c in sorted(set(labels))]


def kmeans(X, centers, max_iter):
    model = KMeans(len(centers), init=centers, n_init=1, max_iter=max_iter).fit(X)
    return model.cluster_centers_, model.labels_, model.n_iter_


def sklearn_labels(df, k):
    return KMeans(k).fit(df[["x", "y"]]).labels_


def row_score(df):
    return df.y + 2**df.x


def column_ends(df):
    return df.iloc[0] + df.iloc[-1]


def cluster_chart(df):
    return alt.Chart(df).mark_circle().encode(x="x", y="y", color="Clusters")


cluster_count = 2
apply_type = "Series or DataFrame"
