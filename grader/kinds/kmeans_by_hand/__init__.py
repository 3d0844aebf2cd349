"""`kind: kmeans-by-hand`: the student writes down each round of k-means, and each step is marked."""

from grader.kinds.kmeans_by_hand.key import Key
from grader.kinds.kmeans_by_hand.spec import Spec

__all__ = ["Key", "Spec"]
