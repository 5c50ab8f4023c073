"""A sample of one word's usages, and the parts of it that a score or a test takes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, rank_in_group
from wordrift.query.change.measuring.setting import Setting
from wordrift.stats.evidence import LEAST_UNITS, least_p, permutation_test, unit_matrix
from wordrift.stats.samples import equal_room, pair_keys, scramble
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages


class Test(NamedTuple):
    p: float
    z: float
    least_p: float  # the smallest that these units could have given


class Sample:
    """Its parts are given as places in `usages`."""

    def __init__(self, setting: Setting, usages: Usages) -> None:
        self.setting, self.usages = setting, usages
        self.moments = setting.scope.timeline.part_periods.take(usages.parts)
        self.units = setting.units(usages)
        self.contexts = pair_keys(usages.sentence_digests, usages.starts)
        self.has_repeats = len(set(self.contexts.tolist())) < len(usages)

    @classmethod
    def of(cls, setting: Setting, hits: UsageRanges) -> "Sample":
        """`hits` are by moment."""
        if hits.total <= setting.sizes.scored:
            return cls(setting, hits.all())
        hits = hits._replace(periods=setting.chronology.strata[hits.periods])
        counts = np.bincount(hits.periods, hits.sizes).astype(np.int64)
        room = equal_room(counts[counts > 0], setting.sizes.scored)
        room = max(room, min(setting.min_count, setting.sizes.tested))
        return cls(setting, hits.draw(np.flatnonzero(counts).tolist(), room, setting.scope.seed))

    @classmethod
    def of_periods(cls, setting: Setting, hits: UsageRanges, periods: list[int]) -> "Sample":
        return cls(setting, hits.draw(periods, setting.sizes.scored // len(periods), setting.scope.seed))

    @cached_property
    def directions(self) -> Floats:
        return self.setting.scope.directions(self.usages)

    def distinct(self, places: Ints) -> Ints:
        """With a repeated sentence once."""
        if not self.has_repeats:
            return places
        places = self._shuffled(places)
        return np.sort(places[np.unique(self.contexts[places], return_index=True)[1]])

    def within(self, moments: Array) -> Ints:
        """The distinct usages of the moments that are marked."""
        return self.distinct(np.flatnonzero(moments[self.moments]))

    def in_rounds(self, places: Ints) -> Ints:
        """In rounds that take one from each unit, so that any first few are as spread over units as they can be."""
        places = self._shuffled(places)
        return places[np.argsort(rank_in_group(self.units[places]), kind="stable")]

    def few(self, places: Ints, groups: Array, size: int) -> Ints:
        """At most `size`, with equal room for each group. `groups` has one for each usage of the sample."""
        if len(places) <= size:
            return places
        places = self.in_rounds(places)
        return places[np.argsort(rank_in_group(groups[places]), kind="stable")[:size]]

    def test(self, earlier: Ints, later: Ints, size: int | None = None) -> Test:
        """A unit on both sides counts once on each."""
        is_later = np.zeros(len(self.units), bool)
        is_later[later] = True
        places = self.few(np.concatenate([earlier, later]), is_later, size or self.setting.sizes.tested)
        keys = pair_keys(scramble(self.units[places], 0), is_later[places])
        _, first, units = np.unique(keys, return_index=True, return_inverse=True)
        sides = is_later[places[first]]
        if len(sides) < LEAST_UNITS or (floor := float(least_p(len(sides))[sides.sum()])) == 1:
            return Test(1.0, 0.0, 1.0)
        return Test(*permutation_test(unit_matrix(self.directions[places], units), sides), floor)

    def _shuffled(self, places: Ints) -> Ints:
        return places[np.argsort(self._priorities[places])]

    @cached_property
    def _priorities(self) -> Array:
        """They depend on the usages' ids and not on their rows."""
        return scramble(pair_keys(self.usages.documents, self.usages.offsets), self.setting.scope.seed)
