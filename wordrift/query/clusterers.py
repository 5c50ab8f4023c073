"""Ways to group a word's usages. Pure functions over arrays."""

import warnings
from typing import NamedTuple

import numpy as np

from wordrift.arrays import Array, Floats, Ints, unit

MOST_CLUSTERS = 8


class Grouping(NamedTuple):
    labels: Ints  # from 0, largest cluster first
    converged: bool = True


def by_size(labels: Array) -> Ints:
    _, first, numbers, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    renumbered: Ints = np.argsort(np.lexsort([first, -sizes]))[numbers]
    return renumbered


def centres(vectors: Floats, labels: Array) -> Floats:
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(vectors.dtype)
    means: Floats = members @ vectors / np.maximum(members.sum(1, keepdims=True), 1)
    return means


def linkage(directions: Floats, cut: float) -> Grouping:
    """Average linkage on cosine distance. Strays join the cluster that they are most like."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    if len(directions) < 2:
        return Grouping(np.zeros(len(directions), np.int64))
    distances = (1 - squareform(directions @ directions.T, checks=False)).clip(min=0)
    labels = by_size(hierarchy.fcluster(hierarchy.linkage(distances, "average"), cut, "distance"))
    least = max(min(3, len(directions) // 4), len(directions) // 60)
    kept = min(MOST_CLUSTERS, max(1, int((np.bincount(labels) >= least).sum())))
    nearest = (directions @ unit(centres(directions, labels.clip(max=kept))[:kept]).T).argmax(1)
    return Grouping(by_size(np.where(labels < kept, labels, nearest)))


def kmeans(vectors: Floats, k: int, seed: int) -> Grouping:
    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"):  # fewer distinct usages than k is no fault
        return Grouping(by_size(KMeans(min(k, len(vectors)), random_state=seed).fit_predict(vectors)))


def merge_small(vectors: Floats, grouping: Grouping) -> Grouping:
    """The second stage: a cluster of one or two usages joins the larger one with the nearest centre."""
    labels = grouping.labels
    large = np.count_nonzero(np.bincount(labels) > 2)
    if not large:
        return grouping
    means = centres(vectors, labels)
    targets = (squared_distances(means, means[:large])).argmin(1)
    return grouping._replace(labels=by_size(np.where(labels < large, labels, targets[labels])))


def squared_distances(a: Floats, b: Floats) -> Floats:
    distances: Floats = (-2 * a) @ b.T
    distances += (a * a).sum(1)[:, None]
    distances += (b * b).sum(1)
    return distances


def silhouette(vectors: Floats, labels: Array, most: int = 2000) -> float | None:
    """Euclidean, on the first `most` usages, which come in random order."""
    vectors, labels = vectors[:most], by_size(labels[:most])
    sizes = np.bincount(labels)
    if not 1 < len(sizes) < len(labels):
        return None
    distances = np.sqrt(squared_distances(vectors, vectors).clip(min=0))
    np.fill_diagonal(distances, 0)
    means, own = centres(distances, labels), (labels, np.arange(len(labels)))
    inside = means[own] * sizes[labels] / np.maximum(sizes[labels] - 1, 1)
    means[own] = np.inf
    outside = means.min(0)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-12)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())
