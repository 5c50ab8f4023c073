"""One word across periods: the sample, the size of its change, and the evidence for it."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.query.change.methods import Method, Sample
from wordrift.query.sampling import fair_sample, plain_sample
from wordrift.query.scope import Scope
from wordrift.stats import measures
from wordrift.stats.evidence import Evidence, permutation_test, unit_matrix
from wordrift.stats.measures import Groups
from wordrift.stats.samples import scramble
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

SCORED, TESTED = 100, 150  # usages a period
_LEAST_SPLITS = 100
_PASSAGES = 100  # a period
_HALVES = 12


class Scoring(NamedTuple):
    sample: Sample
    groups: Groups


class Comparison:
    """Compares the first and last of the periods with `min_count` distinct usages, if there are two."""

    def __init__(
        self, scope: Scope, hits: UsageRanges, method: Method, min_count: int, *, series: bool = False
    ) -> None:
        self.scope, self.hits, self.method = scope, hits, method
        self.counts = hits.counts(len(scope.labels))
        self.periods: list[int] = np.flatnonzero(self.counts >= min_count).tolist()
        self.repeats = False  # whether a period had enough usages only by repeating sentences
        while len(self.periods) > 1:
            drawn = self.periods if series else [self.periods[0], self.periods[-1]]
            self.sample = fair_sample(scope, hits, drawn, TESTED, min_count)
            edges = np.searchsorted(self.sample.periods, [*drawn, drawn[-1] + 1]).tolist()
            self.members = {period: np.arange(*span) for period, span in zip(drawn, pairwise(edges), strict=True)}
            short = [period for period in drawn if len(self.members[period]) < min(min_count, TESTED)]
            if not short or method.published:
                break
            self.periods, self.repeats = [period for period in self.periods if period not in short], True

    @property
    def is_possible(self) -> bool:
        return len(self.periods) > 1

    @cached_property
    def by_passage(self) -> bool:
        """Whether the corpus has too few documents in the two periods for their permutations to say anything."""
        earlier, later = self.scope.timeline.documents[[self.periods[0], self.periods[-1]]].tolist()
        few = min(earlier, later)
        is_few = few < 2 or math.comb(earlier + later, min(few, 5)) < _LEAST_SPLITS
        return is_few and self.scope.unit in (None, "document")

    @cached_property
    def directions(self) -> Floats:
        return self.scope.directions(self.sample)

    @cached_property
    def units(self) -> Ints:
        return self._units(self.sample)

    @cached_property
    def scoring(self) -> Scoring:
        if self.method.published:
            usages = plain_sample(self.scope, self.hits, self.method.max_usages, self.periods)
            groups = [np.flatnonzero(usages.periods == period) for period in self.periods]
            return Scoring(self._clustered(usages.vectors(), self._units(usages)), groups)
        return self.pair_scoring(self.periods[-1])

    def pair_scoring(self, later: int) -> Scoring:
        """Of equal samples from the first period and a later one."""
        pair = self.members[self.periods[0]], self.members[later]
        size = min(SCORED, *map(len, pair))
        chosen = np.concatenate([members[:size] for members in pair])
        vectors, units = self.directions[chosen], np.unique(self.units[chosen], return_inverse=True)[1]
        return Scoring(self._clustered(vectors, units), [np.arange(size), np.arange(size, 2 * size)])

    @cached_property
    def score(self) -> float:
        return self.method.measure(*self.scoring)

    @property
    def size(self) -> int:
        return min(len(self.scoring.groups[0]), len(self.scoring.groups[-1]))

    def null_score(self) -> float:
        return self.method.null_score(*self.scoring)

    def margin(self, scoring: Scoring) -> float | None:
        """Half the width of a 95% interval, if the sample has enough usages and units to show how it varies."""
        if any(len(group) < 4 or not np.ptp(scoring.sample.units[group]) for group in scoring.groups):
            return None
        halves = measures.halved(scoring.groups, scoring.sample.units, self.scope.seed, _HALVES)
        return 2.2 * float(
            np.std([self.method.measure(scoring.sample, half) for half in halves], ddof=1)
        )  # Student's t

    @property
    def is_testable(self) -> bool:
        """Whether any split of the sample's units could reach p < 0.05."""
        earlier, later = (len(np.unique(self.units[self.members[self.periods[end]]])) for end in (0, -1))
        splits = math.comb(earlier + later, min(earlier, later, 5)) / (1 + (earlier == later))
        return min(earlier, later) > 1 and splits > 20

    def evidence(self, later: int | None = None) -> Evidence:
        chosen = np.concatenate([self.members[self.periods[0]], self.members[later or self.periods[-1]]])
        return self.test(chosen, [self.periods[0]])[0]

    def test(self, chosen: Ints, cuts: Sequence[int]) -> list[Evidence]:
        """For each cut, the chosen usages up to that period against those after it."""
        _, first, units = np.unique(self.units[chosen], return_index=True, return_inverse=True)
        if len(first) < 4:
            return [Evidence(1.0, 0.0)] * len(cuts)
        matrix, periods = unit_matrix(self.directions[chosen], units), self.sample.periods[chosen[first]]
        return [permutation_test(matrix, periods > cut) for cut in cuts]

    def _clustered(self, vectors: Floats, units: Array) -> Sample:
        grouping = self.method.clusterer.cluster(self.scope, vectors) if self.method.clusterer else None
        return Sample(vectors, units, grouping, self.scope.seed)

    def _units(self, usages: Usages) -> Ints:
        """Numbered from 0. A unit that spans periods counts once in each."""
        keys = self.scope.units(usages)
        if self.by_passage:
            width = np.maximum(1, 6 * self.scope.timeline.words // _PASSAGES)[usages.periods]
            keys = scramble(keys, 0) + (usages.sentence_offsets // width).astype(np.uint64)
        numbers: Ints = np.unique(scramble(keys, 1) + usages.periods.astype(np.uint64), return_inverse=True)[1]
        return numbers
