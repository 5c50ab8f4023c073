"""A two-sample test that permutes whole documents, with p-values fine enough for a whole vocabulary.

The statistic sums a kernel over pairs of usages from different documents. Its first three moments over
all permutations have a closed form, and a gamma curve with those moments gives the tail.
"""

import math
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from wordrift.arrays import Array, Floats

_ENUMERATED = 2000
_SHARPNESS = 4.0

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


def kernel(similarities: Floats) -> Floats:
    """Mostly about near neighbours, with "near" set by how spread out the word's usages are."""
    spread = max(1 - float(similarities.mean()), 1e-3)
    values: Floats = np.exp((similarities - 1) * np.float32(_SHARPNESS / spread))
    return values


def unit_matrix(similarities: Floats, units: Array) -> Floats:
    """The kernel, summed over each pair of units (numbered from 0) and centred."""
    values = kernel(similarities)
    sizes = np.bincount(units)
    if len(sizes) == len(units):
        order = np.argsort(units)
        return _centred(values[order][:, order])
    members = (units == np.arange(len(sizes))[:, None]).astype(np.float32)
    apart = 1 - members.T @ members
    values *= apart
    means = values.sum(1) / np.maximum(apart.sum(1), 1)
    values -= (means[:, None] + (means - means.mean())) * apart
    return _centred(members @ values @ members.T)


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

    shape = 4 / max(skewness, 0.05) ** 2
    return float(gammaincc(shape, max(0.0, shape + z * math.sqrt(shape))))
