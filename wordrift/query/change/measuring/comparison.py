"""One word's change: its two sides, its size, the evidence for it, and its date."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordrift.compute.arrays import Ints
from wordrift.query.change.measuring.contrast import EARLIER, LATER, SIGNIFICANT, Contrast, find_contrast
from wordrift.query.change.measuring.sample import Sample
from wordrift.query.change.measuring.scoring import DefaultScoring, Estimate, MethodScoring
from wordrift.query.change.measuring.setting import Setting
from wordrift.stats.turning import paid
from wordrift.store.reading.ranges import UsageRanges

_SLIGHT = 0.03  # of the default score over its null
_LEFT_OUT = -1
MEASURABLE = 0.001  # scores are shown to three decimals, so a smaller excess may not show


@dataclass
class When:
    """The dates between which a change began and, if it passed, those between which it ended."""

    changed_after: str | None = None
    changed_by: str | None = None
    ended_after: str | None = None
    ended_by: str | None = None
    turning_point: str | None = None  # the period whose start is nearest to the change
    turning_after: str | None = None  # the last period with usages before that one


def compare(setting: Setting, hits: UsageRanges) -> "Comparison | None":
    """None if the word has too few usages. `hits` are those found in `setting.scope`."""
    counts = hits.counts(len(setting.scope.labels))
    if counts.sum() < 2 * setting.min_count:
        return None
    if not setting.method.published:
        sample = Sample.of(setting, hits)
        contrast = find_contrast(sample, counts)
        return contrast and Comparison(hits, counts, sample, contrast)
    if len(periods := np.flatnonzero(counts >= setting.min_count)) < 2:
        return None
    sides = np.full(len(counts), _LEFT_OUT)
    sides[periods[[0, -1]]] = EARLIER, LATER
    sample = Sample.of_periods(setting, hits, periods[[0, -1]].tolist())
    earlier, later = (sample.within(sides == side) for side in (EARLIER, LATER))
    return Comparison(hits, counts, sample, Contrast(sides, sample.test(earlier, later)))


class Comparison:
    """For a published method, the moments are the periods."""

    def __init__(self, hits: UsageRanges, counts: Ints, sample: Sample, contrast: Contrast) -> None:
        self.setting, self.hits, self.counts = sample.setting, hits, counts
        self.sample, self.contrast = sample, contrast
        self.sides = [sample.within(contrast.sides == side) for side in (EARLIER, LATER)]
        self.default = DefaultScoring(sample, self.sides, int(counts.sum()), contrast.tries)
        self.p = paid(contrast.test.p, contrast.tries)

    @cached_property
    def scoring(self) -> DefaultScoring | MethodScoring:
        method = self.setting.method
        if method.published:
            periods = np.flatnonzero(self.counts >= self.setting.min_count).tolist()
            return MethodScoring.as_published(self.setting, self.hits, periods)
        return self.default if method.measure is None else MethodScoring.of_sides(self.sample, self.sides)

    @property
    def excess(self) -> float:
        return self.scoring.score - self.scoring.null_score

    def estimate(self) -> Estimate:
        """Where the test finds no change, the interval does not rule that out either."""
        estimate = self.scoring.estimate()
        if self.is_sure or estimate.low is None:
            return estimate
        return estimate._replace(low=min(estimate.low, self.scoring.null_score))

    @property
    def is_sure(self) -> bool:
        return self.p < SIGNIFICANT

    @property
    def is_slight(self) -> bool:
        return self.default.score - self.default.null_score < _SLIGHT

    @property
    def is_testable(self) -> bool:
        """Whether any split of the sample's units could have reached p < 0.05."""
        return self.contrast.test.least_p < SIGNIFICANT

    @property
    def is_mostly_repeats(self) -> bool:
        return 2 * sum(map(len, self.sides)) < len(self.sample.usages)

    def moments(self, side: int) -> Ints:
        """Those of a side in which the word has usages."""
        return np.flatnonzero((self.contrast.sides == side) & (self.counts > 0))

    def usages(self, side: int) -> int:
        return int(self.counts[self.contrast.sides == side].sum())

    def name(self, side: int) -> str:
        moments = self.moments(side)
        if self.setting.method.published:
            return self.setting.by_period.labels[int(moments[0])]
        others = np.flatnonzero((self.contrast.sides != side) & (self.counts > 0))
        return self.setting.chronology.name(moments, others)

    def when(self) -> When:
        began, ended, chronology = self.contrast.began, self.contrast.ended, self.setting.chronology
        if began is None or not self.is_sure:
            return When()
        when = When(*chronology.between(*began))
        if ended is not None:
            when.ended_after, when.ended_by = chronology.between(*ended)
        when.turning_after, when.turning_point = chronology.periods_round(int(self.moments(LATER)[0]), self.counts)
        return when
