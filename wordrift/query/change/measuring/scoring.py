"""The size of a change, by the default score or by another method."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.query.change.measuring.methods import Measured
from wordrift.query.change.measuring.sample import Sample
from wordrift.query.change.measuring.setting import Setting
from wordrift.query.sampling import plain_sample
from wordrift.stats import excess, measures
from wordrift.stats.measures import Groups
from wordrift.stats.samples import pair_keys, scramble
from wordrift.store.reading.ranges import UsageRanges

_EQUAL_SAMPLE = 100  # usages a side
_HALVES, _STUDENTS_T = 12, 2.2
_MIN_TO_HALVE = 4


class Estimate(NamedTuple):
    score: float
    low: float | None
    high: float | None


class DefaultScoring:
    """Of all the sample's usages on each side.

    The word has so many `usages` in all, and the search for the sides was worth so many `tries`.
    """

    def __init__(self, sample: Sample, sides: Sequence[Ints], usages: int, tries: float = 1.0) -> None:
        self.n = min(map(len, sides))
        earlier, later = (excess.Side(sample.directions[side], sample.units[side]) for side in sides)
        self._scored = earlier, later, excess.spread_weight(usages / sample.setting.chronology.selection.words)
        size = excess.size(*self._scored)
        self._luck = excess.luck(earlier, later, tries) if size.excess > 0 and tries > 1 else 0.0
        self.score, self.null_score = size.score, size.null_score + self._luck

    def estimate(self) -> Estimate:
        if (ends := excess.interval(*self._scored)) is None:
            return Estimate(self.score, None, None)
        return Estimate(self.score, max(0, ends[0] - self._luck), ends[1])


class MethodScoring:
    def __init__(self, setting: Setting, measured: Measured, groups: Groups) -> None:
        self.setting, self.method, self.measured, self.groups = setting, setting.method, measured, groups
        self.n = min(len(groups[0]), len(groups[-1]))
        self.score = self.method.score(measured, groups)

    @classmethod
    def of_sides(cls, sample: Sample, sides: Sequence[Ints]) -> Self:
        """Of equal samples, since these measures depend on their size."""
        size = min(_EQUAL_SAMPLE, *map(len, sides))
        chosen = np.concatenate([sample.in_rounds(side)[:size] for side in sides])
        return cls._of(sample.setting, sample.directions[chosen], sample.units[chosen], np.arange(2 * size) // size)

    @classmethod
    def as_published(cls, setting: Setting, hits: UsageRanges, periods: Sequence[int]) -> Self:
        usages = plain_sample(setting.by_period, hits, setting.method.max_usages, periods)
        return cls._of(setting, usages.vectors(), setting.units(usages), usages.periods)

    @classmethod
    def _of(cls, setting: Setting, vectors: Floats, units: Array, periods: Ints) -> Self:
        scope, clusterer = setting.by_period, setting.method.clusterer
        grouping = clusterer.cluster(scope, vectors) if clusterer else None
        cells = np.unique(pair_keys(scramble(units, 1), periods), return_inverse=True)[1]
        order = np.argsort(periods, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(periods[order])) + 1)
        return cls(setting, Measured(vectors, cells, grouping, scope.seed), groups)

    def up_to(self, place: int) -> "MethodScoring":
        """As if the period at this place among the groups were the last."""
        return MethodScoring(self.setting, self.measured, self.groups[: place + 1])

    @cached_property
    def null_score(self) -> float:
        return self.method.null_score(self.measured, self.groups)

    def estimate(self) -> Estimate:
        """With an interval if the sample has enough usages and units to show how it varies."""
        units = self.measured.units
        if any(len(group) < _MIN_TO_HALVE or not np.ptp(units[group]) for group in self.groups):
            return Estimate(self.score, None, None)
        halves = measures.halved(self.groups, units, self.measured.seed, _HALVES)
        margin = _STUDENTS_T * float(np.std([self.method.score(self.measured, half) for half in halves], ddof=1))
        return Estimate(self.score, max(self.method.lowest, self.score - margin), self.score + margin)


def rounded(value: float) -> float:
    return round(value, 5) + 0.0  # never -0.0
