"""The default score: how much farther apart usages lie across two sides than within them.

Pairs of usages from one unit are left out, so neither the number of usages nor their bunching in a few documents
biases it. It needs only each unit's sum of vectors, so it can take thousands of usages.
"""

import math
from typing import NamedTuple, TypeVar

import numpy as np

from wordrift.compute.arrays import Array, Floats

T = TypeVar("T", float, Floats)

# People judge a word with many uses to have changed more, so the score keeps this share of its spread.
_SPREAD_WEIGHT = 0.4
# Frequent words have more uses whether they change or not, so the share falls as this power of the word's rate.
_USUAL_RATE, _MIN_RATE, _RATE_POWER = 1 / 2000, 1e-5, -0.08
# A unit counts for at most so many times the usages of the median unit.
_HEAVIEST = 3
_LUCK = 0.5  # measured with shuffled dates


class Size(NamedTuple):
    excess: float
    null_score: float

    @property
    def score(self) -> float:
        return max(self.excess, 0) + self.null_score


class Side:
    """The usages before a change, or after it, summed by unit."""

    def __init__(self, directions: Floats, units: Array) -> None:
        order = np.argsort(units, kind="stable")
        ordered = units[order]
        firsts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
        sizes = np.diff(firsts, append=len(units))
        self.weights = np.minimum(sizes, _HEAVIEST * np.sort(sizes)[(len(sizes) - 1) // 2]).astype(float)
        self.sums = np.add.reduceat(directions[order], firsts) * (self.weights / sizes)[:, None]
        self.total, self.weight = self.sums.sum(0), float(self.weights.sum())

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def mean(self) -> Floats:
        mean: Floats = self.total / self.weight
        return mean

    def within(self) -> float:
        """The mean cosine between usages of different units."""
        pairs = self.weight**2 - self.weights @ self.weights
        return float((self.total @ self.total - np.vdot(self.sums, self.sums)) / pairs)

    def without_each(self) -> tuple[Floats, Floats]:
        """`mean` and `within`, with each unit left out in turn."""
        totals, weights = self.total - self.sums, self.weight - self.weights
        own, squares = (self.sums**2).sum(1), self.weights**2
        within = ((totals**2).sum(1) - (own.sum() - own)) / (weights**2 - (squares.sum() - squares))
        return totals / weights[:, None], within


def spread_weight(rate: float) -> float:
    """For a word that makes up this share of the text."""
    return _SPREAD_WEIGHT * math.pow(max(rate, _MIN_RATE) / _USUAL_RATE, _RATE_POWER)


def size(earlier: Side, later: Side, weight: float = _SPREAD_WEIGHT) -> Size:
    """A side with one unit cannot tell a change from that unit's quirks, and gives no excess."""
    across = float(earlier.mean @ later.mean)
    if min(len(earlier), len(later)) < 2:
        return Size(0.0, weight * (1 - across))
    return Size(*_parts((earlier.within() + later.within()) / 2, across, weight))


def luck(earlier: Side, later: Side, tries: float) -> float:
    """How much of a positive excess is owed to these sides' being the best of so many tries. Never all of it."""
    found = size(earlier, later).excess
    # How far apart the two means lie through noise alone.
    noise = sum(side.within() - side.mean @ side.mean for side in (earlier, later)) / -2
    expected = _LUCK * math.log(tries) * max(float(noise), 0)
    return found * math.tanh(min(expected / found, 2))


def interval(earlier: Side, later: Side, weight: float = _SPREAD_WEIGHT) -> tuple[float, float] | None:
    """Of the score, at 95%, by a jackknife over units. It needs three on each side."""
    from scipy.special import stdtrit

    if min(len(earlier), len(later)) < 3:
        return None
    variances, freedoms = [], []
    for side, other in ((earlier, later), (later, earlier)):
        means, within = side.without_each()
        scores = np.add(*_parts((within + other.within()) / 2, means @ other.mean, weight))
        variances.append((len(side) - 1) * float(scores.var()) + 1e-12)
        freedoms.append(len(side) - 1)
    variance = sum(variances)
    freedom = variance**2 / sum(own**2 / count for own, count in zip(variances, freedoms, strict=True))  # Welch
    score, margin = size(earlier, later, weight).score, float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return score - margin, score + margin


def _parts(within: T, across: T, weight: float) -> tuple[T, T]:
    """The excess and the null score, from mean cosines."""
    return within - across, weight * (1 - (within + across) / 2)
