"""A word's drift in each period, for drawing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordrift.compute.arrays import Ints
from wordrift.query.change.discoveries import significant
from wordrift.query.change.measuring.comparison import Comparison
from wordrift.query.change.measuring.contrast import LATER, MAX_DISTINCT
from wordrift.query.change.measuring.sample import Sample
from wordrift.query.change.measuring.scoring import DefaultScoring, Estimate, MethodScoring, rounded
from wordrift.store.reading.ranges import UsageRanges

_COUNTED_DOCUMENTS = 20_000
_USAGES, _MIN_USAGES_A_PERIOD = 10_000, 100
_TESTED = 200


@dataclass
class Step:
    """A period, compared with the usages of `earlier` that lie outside it."""

    period: str
    usages: int
    documents: int | None = None  # counted for all but the most frequent words
    score: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


def series(comparison: Comparison, hits: UsageRanges) -> list[Step]:
    """`hits` are by period."""
    labels = comparison.setting.by_period.labels
    counts = hits.counts(len(labels))
    steps = [Step(*pair) for pair in zip(labels, counts.tolist(), strict=True)]
    if hits.total <= _COUNTED_DOCUMENTS:
        usages = hits.where(hits.periods >= 0).all()
        periods = usages.periods[np.unique(usages.documents, return_index=True)[1]]
        for step, documents in zip(steps, np.bincount(periods, minlength=len(steps)).tolist(), strict=True):
            step.documents = documents
    for period, estimate, p in _estimates(comparison, hits, np.flatnonzero(counts >= comparison.setting.min_count)):
        step = steps[period]
        step.score, step.low, step.high = (None if value is None else rounded(value) for value in estimate)
        step.p = significant(p)
    return steps


def _estimates(comparison: Comparison, hits: UsageRanges, periods: Ints) -> Iterator[tuple[int, Estimate, float]]:
    setting, later, whole = comparison.setting, comparison.name(LATER), comparison.scoring
    room = min(setting.sizes.scored // 2, max(_MIN_USAGES_A_PERIOD, _USAGES // max(1, len(periods))))
    drawn = hits.draw(periods.tolist(), room, setting.scope.seed)
    sample = Sample(setting, drawn + comparison.sample.usages[comparison.sides[0]])
    reference = np.arange(len(drawn), len(sample.usages))
    of_reference = setting.chronology.part_drawn[sample.usages.parts[reference]]
    bounds = pairwise([*drawn.periods.searchsorted(periods).tolist(), len(drawn)])
    for place, (period, (start, stop)) in enumerate(zip(periods.tolist(), bounds, strict=True)):
        sides = reference[of_reference != period], sample.distinct(np.arange(start, stop))
        scoring: DefaultScoring | MethodScoring
        if setting.by_period.labels[period] == later:
            yield period, comparison.estimate(), comparison.p
            continue
        if isinstance(whole, MethodScoring) and setting.method.published and place:
            scoring = whole.up_to(place)
        elif min(map(len, sides)) < min(setting.min_count, MAX_DISTINCT):
            continue
        elif setting.method.measure is None:
            scoring = DefaultScoring(sample, sides, comparison.hits.total)
        else:
            scoring = MethodScoring.of_sides(sample, sides)
        yield period, scoring.estimate(), sample.test(*sides, _TESTED).p
