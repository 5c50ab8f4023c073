"""Ways to group a word's usages. Pure functions over arrays."""

import warnings
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, unit
from wordrift.compute.openmp import safe_openmp

MOST_CLUSTERS = 8
_NEARLY, _TIGHTNESS = 0.7, 1.5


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
    """Average linkage on cosine distance, after which each usage joins the nearest cluster.

    Two branches stay apart if they are farther apart than `cut`, or nearly so while each is tight in itself.
    A branch of a few strays is no cluster.
    """
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    count = len(directions)
    if count < 2:
        return Grouping(np.zeros(count, np.int64))
    tree = hierarchy.linkage((1 - squareform(directions @ directions.T, checks=False)).clip(min=0), "average")
    least, sizeable = max(2, min(3, count // 4), count // 60), max(8, count // 20)
    sums, sizes = list(directions), [1] * count
    splits: dict[int, list[int]] = {}

    def spread(node: int) -> float:
        return 1 - (float(sums[node] @ sums[node]) - sizes[node]) / (sizes[node] * (sizes[node] - 1))

    for node, (left, right, distance, size) in enumerate(tree.tolist(), count):
        small, large = sorted((int(left), int(right)), key=sizes.__getitem__)
        sums.append(sums[small] + sums[large])
        sizes.append(int(size))
        is_split = small in splits or large in splits
        if sizes[small] < (least if distance > cut else sizeable):
            if large in splits:
                splits[node] = splits[large]
        elif is_split or distance > min(cut, max(_NEARLY * cut, _TIGHTNESS * (spread(small) + spread(large)) / 2)):
            splits[node] = splits.get(large, [large]) + splits.get(small, [small])
    kept = sorted(splits.get(len(sums) - 1, [len(sums) - 1]), key=lambda node: -sizes[node])[:MOST_CLUSTERS]
    return Grouping(by_size((directions @ unit(np.array([sums[node] for node in kept])).T).argmax(1)))


def kmeans(vectors: Floats, k: int, seed: int) -> Grouping:
    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"), safe_openmp():  # fewer distinct usages than k is no fault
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
