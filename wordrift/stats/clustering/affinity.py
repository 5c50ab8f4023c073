"""Affinity propagation with scikit-learn's defaults, in one fused float32 pass an iteration."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise
from typing import Any

import loky
import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.compute.compiled import kernel
from wordrift.stats.clustering.groupings import Grouping, by_size, squared_distances

DAMPING, _ITERATIONS, _STABLE_ITERATIONS = np.float32(0.5), 200, 15
_BLOCKS = 8  # fixed, so that sums add up in the same order on any machine


def affinity(vectors: Floats) -> Grouping:
    return propagate(vectors, np.asarray, _iterations)


def propagate(
    vectors: Floats, placed: Callable[[Array], Any], iterations: Callable[[Any], Iterator[Array]]
) -> Grouping:
    """The matrices are NumPy's or torch's, as `placed` makes them."""
    # Equal points tie for ever, so each is clustered once, with the weight of all its copies.
    rows = np.ascontiguousarray(vectors).view(np.dtype((np.void, vectors[0].nbytes))).ravel()
    _, first, copies, weights = np.unique(rows, return_index=True, return_inverse=True, return_counts=True)
    if len(first) < 3:
        return Grouping(np.zeros(len(vectors), np.int64))
    points = placed((vectors[first] - vectors.mean(0)).astype(np.float32))
    similarities: Any = squared_distances(points, points)
    similarities *= -1
    # Past 5,000 points, the median of some rows is as good and needs no second matrix.
    some = similarities[copies if len(copies) <= 5000 else copies[:: len(copies) // 500]]
    some = some if len(first) == len(copies) else some[:, copies]
    preference = float(np.median(some) if isinstance(some, np.ndarray) else some.median())
    similarities *= placed(weights[:, None].astype(np.float32))
    similarities[np.diag_indices(len(first))] = preference
    chosen, stable, converged = np.zeros(len(first), bool), 0, False
    for number, exemplars in enumerate(islice(iterations(similarities), _ITERATIONS)):
        stable, chosen = stable + 1 if (exemplars == chosen).all() else 1, exemplars
        if converged := bool(number >= _STABLE_ITERATIONS and stable >= _STABLE_ITERATIONS and chosen.any()):
            break
    return Grouping(by_size(_assign(similarities, np.flatnonzero(chosen))[copies]), converged)


def _iterations(similarities: Floats) -> Iterator[Array]:
    """Which points are exemplars, after each iteration."""
    size = len(similarities)
    responsibilities, availabilities = np.zeros((2, size, size), np.float32)
    support, shares = np.zeros(size, np.float32), np.zeros((_BLOCKS, size), np.float32)
    blocks = list(enumerate(pairwise(np.linspace(0, size, _BLOCKS + 1).astype(int).tolist())))

    def sweep(block: tuple[int, tuple[int, int]]) -> None:
        _sweep(similarities, responsibilities, availabilities, support, shares[block[0]], *block[1])

    with ThreadPoolExecutor(loky.cpu_count()) as threads:
        while True:
            list(threads.map(sweep, blocks) if size > 500 else map(sweep, blocks))
            support, own = shares.sum(0), responsibilities.diagonal()
            yield DAMPING * availabilities.diagonal() + (1 - DAMPING) * (support - own) + own > 0


@kernel
def _sweep(s: Array, r: Array, a: Array, support: Array, new_support: Array, first: int, stop: int) -> None:
    """Finish the last iteration's availabilities, then make this one's responsibilities, a row at a time."""
    zero, keep, take = np.float32(0), DAMPING, np.float32(1) - DAMPING
    size = s.shape[1]
    keys = np.empty(size, np.int32)
    new_support[:] = 0
    for i in range(first, stop):
        s_row, r_row, a_row = s[i], r[i], a[i]
        own = keep * a_row[i] + take * (support[i] - r_row[i])
        for k in range(size):
            a_row[k] = keep * a_row[k] + take * min(zero, support[k] - max(r_row[k], zero))
        a_row[i] = own
        # Floats order as these integers do, and an integer maximum vectorises.
        top = np.int32(-(2**31))
        for k in range(size):
            bits = np.float32(a_row[k] + s_row[k]).view(np.int32)
            keys[k] = np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))
            top = max(top, keys[k])
        best = np.int32(0)
        for k in range(size):
            best = max(best, np.int32(k if keys[k] == top else 0))
        keys[best] = second = np.int32(-(2**31))
        for k in range(size):
            second = max(second, keys[k])
        runner_up = np.int32(second ^ ((second >> 31) & 0x7FFFFFFF)).view(np.float32)
        highest, at_best = a_row[best] + s_row[best], keep * r_row[best] + take * (s_row[best] - runner_up)
        for k in range(size):
            r_row[k] = keep * r_row[k] + take * (s_row[k] - highest)
        r_row[best] = at_best
        for k in range(size):
            new_support[k] += max(r_row[k], zero)
        new_support[i] += min(r_row[i], zero)


def _assign(similarities: Any, exemplars: Ints) -> Ints:
    """Points go to exemplars, each cluster elects its best one, and points go to those."""

    def nearest() -> Ints:
        labels = np.array(similarities[:, exemplars].argmax(1).tolist())
        labels[exemplars] = np.arange(len(exemplars))
        return labels

    if not len(exemplars):
        return np.zeros(len(similarities), np.int64)
    labels = nearest()
    for number in range(len(exemplars)):
        members = np.flatnonzero(labels == number)
        exemplars[number] = members[int(similarities[np.ix_(members, members)].sum(0).argmax())]
    return nearest()
