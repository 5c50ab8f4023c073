"""Array types, and index arithmetic over groups that lie end to end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def starts_of(sizes: Array) -> Ints:
    """[2, 3] -> [0, 2, 5]"""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def spread(starts: Array, sizes: Array) -> Ints:
    """[10, 20], [2, 3] -> [10, 11, 20, 21, 22]"""
    at = starts_of(sizes)
    values: Ints = np.repeat(starts - at[:-1], sizes) + np.arange(at[-1])
    return values


def ramps(sizes: Array) -> Ints:
    """[2, 3] -> [0, 1, 0, 1, 2]"""
    return spread(np.zeros(len(sizes), np.int64), sizes)


def inverse(order: Array, size: int | None = None) -> Ints:
    """Where each item went, or -1 for those that `order` leaves out."""
    places = np.full(len(order) if size is None else size, -1)
    places[order] = np.arange(len(order))
    return places


def next_at_least(values: Array, wanted: Array) -> Ints:
    """For each wanted number, the place of the least value that reaches it, or of the greatest if none does."""
    order = np.argsort(values, kind="stable")
    places: Ints = order[np.searchsorted(values, wanted, sorter=order).clip(max=len(values) - 1)]
    return places


def lowest(values: Array, count: int | None) -> Ints:
    """The places of at least the `count` lowest values and of all that tie with them, in order. None means all."""
    if count is None or count >= len(values):
        return np.argsort(values, kind="stable")
    places = np.flatnonzero(values <= np.partition(values, count)[count])
    return places[np.argsort(values[places], kind="stable")]


def rank_in_group(groups: Array) -> Ints:
    """How many earlier items share each item's group: [7, 3, 7, 7] -> [0, 0, 1, 2]"""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = ramps(np.unique(groups, return_counts=True)[1])
    return ranks


def unit(vectors: Array) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled
