"""A two-sample test that permutes whole documents, with p-values fine enough for a whole vocabulary.

The statistic sums the nearness of pairs of usages from different documents. Its first three moments over
all permutations have a closed form, and a gamma curve with those moments gives the tail.
"""

import math
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints

LEAST_UNITS = 4
_ENUMERATED = 2000
# Chosen on planted changes.
_NEIGHBOURS, _NOVELTY_POWER, _UNIT_POWER = 0.4, 1.5, 0.25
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


class Curves(NamedTuple):
    """The statistic's distribution over all permutations, for each of some numbers of later units. Its mean is 0."""

    deviations: Floats  # infinite where the statistic cannot vary
    skewness: Floats

    @classmethod
    def of(cls, matrix: Floats, counts: Ints) -> "Curves":
        squares, factors = matrix * matrix, _moment_factors(len(matrix))[:, counts]
        variance = float(squares.sum()) * factors[0]
        variance[variance < 1e-12] = np.inf
        third = float(np.vdot(squares, matrix)) * factors[1] + float(np.vdot(matrix @ matrix, matrix)) * factors[2]
        return cls(np.sqrt(variance), np.maximum(_TAIL_ALLOWANCE * third / variance**1.5, 0.05))

    def tail(self, z: Floats) -> Floats:
        from scipy.special import gammaincc

        shape = 4 / self.skewness**2
        p = gammaincc(shape, np.maximum(0.0, shape + z * np.sqrt(shape)))
        return np.where(np.isinf(self.deviations), 1.0, np.maximum(p, 1e-300))


def unit_matrix(directions: Floats, units: Array, owners: Array | None = None) -> Floats:
    """How much each pair of units (numbered from 0) share neighbourhoods, centred.

    A usage spreads one vote over the nearest of the other units' usages, the more the nearer. It weighs more the
    less it echoes any of them, so stock phrases do not drown a new use. A unit weighs far less than the sum of its
    usages, since they tend to repeat each other. Usages that have one owner give each other no votes either.
    """
    owners = units if owners is None else owners
    apart = owners[:, None] != owners
    cosines = directions @ directions.T.copy()
    # What all usages share is only the word itself, so the votes go by cosines about their mean.
    shared = cosines.mean(1)
    shared -= shared.mean() / 2
    votes = cosines - shared
    votes -= shared[:, None]
    scale = np.maximum(votes.diagonal(), 1e-5) ** -0.5
    votes *= scale
    votes *= scale[:, None]
    votes += 2
    votes *= apart
    beyond = len(units) - max(2, int(len(units) * _NEIGHBOURS))
    votes -= np.partition(votes, beyond, axis=1)[:, beyond, None]
    np.maximum(votes, 0, out=votes)
    votes /= votes.sum(1, keepdims=True) + np.float32(1e-9)

    cosines *= apart
    novelty = np.maximum(1 - cosines.max(1), 1e-3) ** _NOVELTY_POWER
    novelty /= novelty.mean()
    totals = np.bincount(units, novelty).astype(np.float32)
    masses = totals**_UNIT_POWER
    members = np.zeros((len(totals), len(units)), np.float32)
    members[units, np.arange(len(units))] = novelty * (masses / totals)[units]
    sums = members @ votes @ members.T
    sums += sums.T.copy()
    # Less what units of these weights would share if they were all alike.
    means = sums.sum(1) / (masses * (masses.sum() - masses))
    sums -= np.outer(masses, masses) * (means[:, None] + (means - means @ masses / masses.sum()))
    return _centred(sums)


def permutation_test(matrix: Floats, later: Array) -> Evidence:
    """`matrix` is from `unit_matrix`, and `later` says which units are of the later period."""
    size, count = len(later), int(later.sum())
    side = later.astype(np.float32)
    observed, curves = float(side @ matrix @ side), Curves.of(matrix, np.array([count]))
    if math.isinf(deviation := float(curves.deviations[0])):
        return Evidence(1.0, 0.0)
    z = observed / deviation
    if math.comb(size, count) <= _ENUMERATED:
        sides = _all_splits(size, count)
        statistics = np.einsum("ij,ij->i", sides @ matrix, sides)
        return Evidence(float(np.mean(statistics >= observed - 1e-4 * deviation)), z)
    return Evidence(float(max(curves.tail(np.array([z]))[0], least_p(size)[count])), z)


@cache
def least_p(size: int) -> Floats:
    """For each number of later units among `size`, the smallest p that a permutation test can give."""
    counts = np.arange(size + 1)
    splits = np.cumprod(np.append(1.0, counts[:0:-1] / counts[1:]))
    # With equal groups, a split and its mirror image give the same statistic. One unit alone gives none.
    return np.where(np.minimum(counts, size - counts) < 2, 1.0, (1 + (2 * counts == size)) / splits)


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
def _moment_factors(size: int) -> Floats:
    """For each number of later units, what turns a matrix's sum(x^2) into the statistic's variance, and its sum(x^3)
    and trace(x^3) into the third moment. They come from the same sums of the centred matrix that marks later pairs."""
    count = np.arange(size + 1.0)
    rest = size - count
    both = (rest * (rest - 1)) / ((size - 1) * (size - 2))
    neither = (count * (count - 1)) / ((size - 1) * (size - 2))
    mixed = -(count - 1) * (rest - 1) / ((size - 1) * (size - 2))
    squares, cubes = (
        count * (count - 1) * both**power + rest * (rest - 1) * neither**power + 2 * count * rest * mixed**power
        for power in (2, 3)
    )
    trace = count * (count - 1) * (count - 2) * both**3 + rest * (rest - 1) * (rest - 2) * neither**3
    trace += 3 * mixed**2 * count * rest * ((count - 1) * both + (rest - 1) * neither)
    factors = np.zeros((3, size + 1))
    factors[0] = 2 * squares / (size * (size - 3))
    for ways, span, a, b in _OVERLAPS:
        if span <= size:
            factors[1:] += np.outer([a, b], ways * (a * cubes + b * trace) / math.perm(size, span))
    return factors


@lru_cache(maxsize=64)
def _all_splits(size: int, count: int) -> Floats:
    chosen = np.array(list(combinations(range(size), count)))
    sides = np.zeros((len(chosen), size), np.float32)
    np.put_along_axis(sides, chosen, 1, axis=1)
    return sides
