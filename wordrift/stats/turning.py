"""When a word changed: the best way to split its units in time, and what that search costs in p.

Units are in time order, and `edges` are the places between them where a split may fall. A lasting change sets the
units from some edge on against those before. A passing one sets those between two edges against the rest.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Floats, Ints
from wordrift.stats.evidence import Curves, least_p

# Passing changes get this share of the false alarms, and begin and end at no more than so many edges.
_PASSING_SHARE, _PASSING_EDGES = 0.1, 16
_PASSING_BAR = 0.05  # a word with no sure change is described by the simpler, lasting one
# Siegmund's 95% confidence set for a change point: twice the log-likelihood lies within this of its peak.
PLAUSIBLE = 7.35


class Split(NamedTuple):
    """The changed units are start:stop."""

    start: int
    stop: int
    p: float  # had this split been the only one tried
    z: float
    tries: float  # how many independent splits the search is worth


def best_splits(matrix: Floats, edges: Ints, starts: Ints, stops: Ints) -> tuple[Split, Split | None]:
    """The best lasting change, which begins at one of `edges`, and the best passing one if that is surer still.

    `matrix` is from `unit_matrix`. Passing changes run from one of `starts` to its fellow in `stops`.
    """
    size, count = len(matrix), len(edges)
    first, last = np.concatenate([edges, starts]), np.concatenate([np.full(count, size), stops])
    p, z, skewness = _tested(matrix, first, last)

    def best_of(own: slice, share: float) -> Split:
        best = own.start + int(np.lexsort([-z[own], p[own]])[0])
        # A split that could never reach so small a p is no rival.
        rivals = own.start + np.flatnonzero(least_p(size)[last[own] - first[own]] <= p[best])
        tries = _tries(size, first[rivals], last[rivals], _steepness(float(z[best]), float(skewness[best])))
        return Split(int(first[best]), int(last[best]), float(p[best]), float(z[best]), tries / share)

    lasting = best_of(slice(0, count), 1 - _PASSING_SHARE if len(starts) else 1)
    to_beat = min(lasting.p * lasting.tries, _PASSING_BAR)
    if not len(starts) or p[count:].min() / _PASSING_SHARE >= to_beat:
        return lasting, None
    passing = best_of(slice(count, len(first)), _PASSING_SHARE)
    return lasting, passing if passing.p * passing.tries < to_beat else None


def odd_one_out(matrix: Floats, starts: Ints, stops: Ints) -> Split:
    """The group of units that differs most surely from all the others."""
    p, z, _ = _tested(matrix, starts, stops)
    best = int(np.lexsort([-z, p])[0])
    return Split(int(starts[best]), int(stops[best]), float(p[best]), float(z[best]), len(starts))


@cache
def passing_pairs(edges: int) -> tuple[Ints, Ints]:
    """Which of so many edges a passing change may begin and end at."""
    chosen = np.unique(np.linspace(0, edges - 1, min(edges, _PASSING_EDGES)).round().astype(np.int64))
    starts, stops = np.triu_indices(len(chosen), 1)
    return chosen[starts], chosen[stops]


def paid(p: float, tries: float) -> float:
    """The chance that the best of so many tries is as good as `p`."""
    return -math.expm1(tries * math.log1p(-p)) if p < 1 else 1.0


def misfits(leanings: Floats, edges: Ints) -> Floats:
    """How much worse a step at each edge fits `leanings`, one number a unit, than at the best: twice the log ratio."""
    size, centred = len(leanings), leanings - leanings.mean(dtype=float)
    explained = np.cumsum(centred)[edges - 1] ** 2 * size / (edges * (size - edges))
    left = np.maximum(centred @ centred - explained, 1e-6 * (centred @ centred) + 1e-30)
    ratios: Floats = (size - 2) * np.log(left / left.min())
    return ratios


def _tested(matrix: Floats, starts: Ints, stops: Ints) -> tuple[Floats, Floats, Floats]:
    """p, z and the skewness of each run of units against the rest."""
    size = len(matrix)
    sums = np.zeros((size + 1, size + 1), np.float32)
    np.cumsum(matrix.cumsum(1), 0, out=sums[1:, 1:])
    curves = Curves.of(matrix, stops - starts)
    z = (sums[stops, stops] - 2 * sums[starts, stops] + sums[starts, starts]) / curves.deviations
    return np.maximum(curves.tail(z), least_p(size)[stops - starts]), z, curves.skewness


def _steepness(z: float, skewness: float) -> float:
    """How fast the statistic falls back from a peak, taking its gamma curve for a chi-square's."""
    degrees = 8 / skewness**2
    peak = degrees + max(z, 1.0) * math.sqrt(2 * degrees)
    return (peak - degrees + 1) / math.sqrt(peak)


def _tries(size: int, starts: Ints, stops: Ints, steepness: float) -> float:
    """Neighbouring splits share most of their units, so each adds only the chance that it peaks on its own."""
    from scipy.special import ndtr

    counts = stops - starts
    pace = steepness / 2 * np.sqrt(size / (counts * (size - counts)))

    def novelty(ends: Ints) -> Floats:
        places = np.append(-np.inf, np.sort(ends))
        half = np.minimum(pace * np.sqrt(ends - places[places.searchsorted(ends) - 1]), 1000)
        below = ndtr(half)  # Siegmund and Yakir's approximation of the overshoot follows
        shares: Floats = 2 * half * (below - 0.5) / (half * below + np.exp(-(half**2) / 2) / math.sqrt(2 * math.pi))
        return shares

    return max(1.0, float(novelty(starts) @ novelty(stops)))
