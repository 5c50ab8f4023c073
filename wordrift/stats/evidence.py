"""A two-sample test that permutes whole documents, with p-values fine enough for a whole vocabulary.

The statistic sums the nearness of pairs of usages from different documents. Its first three moments over
all permutations have a closed form, and a gamma curve with those moments gives the tail.
"""

import math
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, unit

_ENUMERATED = 2000
# Real permutations reach p = 0.0001 up to twice as often as the plain gamma curve says. This much more skew mends that.
_TAIL_ALLOWANCE = 1.15

# The ways in which three pairs of units can overlap: how many such ways, how many units they span, and
# their sum over a centred matrix as a * sum(x^3) + b * trace(x @ x @ x).
_OVERLAPS = (
    (4, 2, 1, 0),  # one pair thrice
    (24, 3, -1, 0),  # a pair twice, and one that touches it
    (8, 3, 0, 1),  # a triangle
    (6, 4, 2, 0),  # a pair twice, and one apart
    (8, 4, 2, 0),  # a star
    (24, 4, 1, -1),  # a path
    (12, 5, -4, 2),  # two that touch, and one apart
    (1, 6, 16, -8),  # all apart
)


class Evidence(NamedTuple):
    p: float
    z: float


def unit_matrix(directions: Floats, units: Array) -> Floats:
    """How much each pair of units (numbered from 0) share neighbourhoods, centred.

    A usage spreads one vote over the nearest third of the other units' usages, the more the nearer. A unit
    weighs as the square root of its number of usages, since they tend to repeat each other.
    """
    deviations = unit(directions - directions.mean(0))  # what all usages share is only the word itself
    votes = deviations @ deviations.T.copy()
    votes += 2
    votes *= units[:, None] != units
    beyond = len(units) - max(2, len(units) // 3)
    votes -= np.partition(votes, beyond, axis=1)[:, beyond, None]
    np.maximum(votes, 0, out=votes)
    votes /= votes.sum(1, keepdims=True) + np.float32(1e-9)
    sizes = np.bincount(units)
    weights = (sizes**-0.5).astype(np.float32)
    members = (units == np.arange(len(sizes))[:, None]) * weights[:, None]
    sums = members @ votes @ members.T
    sums += sums.T.copy()
    # Less what units of these weights would share if they were all alike.
    masses = sizes.astype(np.float32) * weights
    means = sums.sum(1) / (masses * (masses.sum() - masses))
    sums -= np.outer(masses, masses) * (means[:, None] + (means - means @ masses / masses.sum()))
    return _centred(sums)


def permutation_test(matrix: Floats, later: Array) -> Evidence:
    """`matrix` is from `unit_matrix`, and `later` says which units are of the later period."""
    size, count = len(later), int(later.sum())
    side = later.astype(np.float32)
    observed = float(side @ matrix @ side)
    squares = matrix * matrix
    side_squares, side_cubes, side_trace = _side_sums(size, count)
    variance = 2 * float(squares.sum()) * side_squares / (size * (size - 3))
    if variance < 1e-12:
        return Evidence(1.0, 0.0)
    z = observed / math.sqrt(variance)
    # With equal groups, a split and its mirror image give the same statistic.
    splits = math.comb(size, count)
    floor = (2 if 2 * count == size else 1) / splits
    if splits <= _ENUMERATED:
        sides = _all_splits(size, count)
        statistics = np.einsum("ij,ij->i", sides @ matrix, sides)
        return Evidence(float(np.mean(statistics >= observed - 1e-4 * math.sqrt(variance))), z)
    cubes, trace = float(np.vdot(squares, matrix)), float(np.vdot(matrix @ matrix, matrix))
    third = sum(
        ways * (a * cubes + b * trace) * (a * side_cubes + b * side_trace) / math.perm(size, span)
        for ways, span, a, b in _OVERLAPS
    )
    return Evidence(max(_gamma_tail(z, third / variance**1.5), floor, 1e-300), z)


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's q-values."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def _centred(matrix: Floats) -> Floats:
    """With a zero diagonal and rows that sum to zero, so that the statistic's mean is zero."""
    size = len(matrix)
    np.fill_diagonal(matrix, 0)
    sums = matrix.sum(1)
    shifts = sums / (size - 2) - sums.sum() / (2 * (size - 1) * (size - 2))
    matrix -= shifts[:, None]
    matrix -= shifts
    np.fill_diagonal(matrix, 0)
    return matrix


@cache
def _side_sums(size: int, count: int) -> tuple[float, float, float]:
    """sum(x^2), sum(x^3) and trace(x^3) of the centred matrix that marks pairs of later units."""
    rest = size - count
    both = (rest * (rest - 1)) / ((size - 1) * (size - 2))
    neither = (count * (count - 1)) / ((size - 1) * (size - 2))
    mixed = -(count - 1) * (rest - 1) / ((size - 1) * (size - 2))

    def power_sum(power: int) -> float:
        return float(
            count * (count - 1) * both**power + rest * (rest - 1) * neither**power + 2 * count * rest * mixed**power
        )

    trace = math.perm(count, 3) * both**3 + math.perm(rest, 3) * neither**3
    trace += 3 * mixed**2 * count * rest * ((count - 1) * both + (rest - 1) * neither)
    return power_sum(2), power_sum(3), trace


@lru_cache(maxsize=64)
def _all_splits(size: int, count: int) -> Floats:
    chosen = np.array(list(combinations(range(size), count)))
    sides = np.zeros((len(chosen), size), np.float32)
    np.put_along_axis(sides, chosen, 1, axis=1)
    return sides


def _gamma_tail(z: float, skewness: float) -> float:
    from scipy.special import gammaincc

    shape = 4 / max(_TAIL_ALLOWANCE * skewness, 0.05) ** 2
    return float(gammaincc(shape, max(0.0, shape + z * math.sqrt(shape))))
