"""Affinity propagation with scikit-learn's defaults, in one fused float32 pass an iteration."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import loky
import numba
import numpy as np

from wordrift.arrays import Array, Floats, Ints
from wordrift.query.clusterers import Grouping, by_size, squared_distances

_DAMPING, _ITERATIONS, _STABLE_ITERATIONS = np.float32(0.5), 200, 15
_BLOCKS = 8  # fixed, so that sums add up in the same order on any machine


def affinity(vectors: Floats) -> Grouping:
    # Equal points tie for ever, so each is clustered once, with the weight of all its copies.
    rows = np.ascontiguousarray(vectors).view(np.dtype((np.void, vectors[0].nbytes))).ravel()
    _, first, copies, weights = np.unique(rows, return_index=True, return_inverse=True, return_counts=True)
    if len(first) < 3:
        return Grouping(np.zeros(len(vectors), np.int64))
    points = (vectors[first] - vectors.mean(0)).astype(np.float32)
    similarities = squared_distances(points, points)
    np.negative(similarities, out=similarities)
    # Past 5,000 points, the median of evenly spaced rows is as good and needs no second matrix.
    preference = np.median(similarities[copies[:: max(1, len(copies) // 2500)]][:, copies])
    similarities *= weights[:, None].astype(np.float32)
    np.fill_diagonal(similarities, preference)
    exemplars, converged = _exemplars(similarities)
    return Grouping(by_size(_assign(similarities, exemplars)[copies]), converged)


def _exemplars(similarities: Floats) -> tuple[Ints, bool]:
    size = len(similarities)
    responsibilities, availabilities = np.zeros((2, size, size), np.float32)
    support, shares = np.zeros(size, np.float32), np.zeros((_BLOCKS, size), np.float32)
    blocks = list(enumerate(pairwise(np.linspace(0, size, _BLOCKS + 1).astype(int).tolist())))
    chosen, stable = np.zeros(size, bool), 0

    def sweep(block: tuple[int, tuple[int, int]]) -> None:
        _sweep(similarities, responsibilities, availabilities, support, shares[block[0]], *block[1])

    with ThreadPoolExecutor(loky.cpu_count()) as threads:
        for iteration in range(_ITERATIONS):
            list((threads.map if size > 500 else map)(sweep, blocks))
            support = shares.sum(0)
            own = responsibilities.diagonal()
            self_availability = _DAMPING * availabilities.diagonal() + (1 - _DAMPING) * (support - own)
            before, chosen = chosen, self_availability + own > 0
            stable = stable + 1 if (chosen == before).all() else 1
            if iteration >= _STABLE_ITERATIONS and stable >= _STABLE_ITERATIONS and chosen.any():
                return np.flatnonzero(chosen), True
    return np.flatnonzero(chosen), False


@numba.njit(cache=True, nogil=True, fastmath=True)  # type: ignore[untyped-decorator,unused-ignore]
def _sweep(s: Array, r: Array, a: Array, support: Array, new_support: Array, first: int, stop: int) -> None:
    """Finish the last iteration's availabilities, then make this one's responsibilities, a row at a time."""
    zero, keep, take = np.float32(0), _DAMPING, np.float32(1) - _DAMPING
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


def _assign(similarities: Floats, exemplars: Ints) -> Ints:
    """Points go to exemplars, each cluster elects its best one, and points go to those."""

    def nearest() -> Ints:
        labels: Ints = similarities[:, exemplars].argmax(1)
        labels[exemplars] = np.arange(len(exemplars))
        return labels

    if not len(exemplars):
        return np.zeros(len(similarities), np.int64)
    labels = nearest()
    for number in range(len(exemplars)):
        members = np.flatnonzero(labels == number)
        exemplars[number] = members[similarities[np.ix_(members, members)].sum(0).argmax()]
    return nearest()
