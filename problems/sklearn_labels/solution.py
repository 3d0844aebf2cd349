import numpy as np
import pandas as pd
from sklearn.cluster import KMeans


def sklearn_labels(df, k):
    return KMeans(n_clusters=k).fit_predict(df[["x", "y"]])


def blobs(rng, places):
    """Shuffled groups of points, so tight and far apart that every random_state finds them."""
    middles = np.repeat(places, rng.integers(8, 12, len(places)), axis=0) * 1000.0
    return pd.DataFrame(rng.permutation(middles + rng.normal(size=middles.shape)), columns=["x", "y"])
