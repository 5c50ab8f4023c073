"""All usages of a word as ranges of rows, so that counting and sampling "the" cost no more than a rare word."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Ints, spread, starts_of
from wordrift.store.reading.usages import Usages
from wordrift.store.snapshot import Snapshot


class UsageRanges(NamedTuple):
    """Each range lies in one period and is in date order. A phrase has ranges of one, with several columns."""

    snapshot: Snapshot
    starts: Array  # [ranges, words in the phrase]
    sizes: Array
    periods: Array

    @classmethod
    def of(cls, usages: Usages) -> "UsageRanges":
        return cls(usages.snapshot, usages.members, np.ones(len(usages), np.int64), usages.periods)

    @classmethod
    def join(cls, snapshot: Snapshot, parts: Sequence["UsageRanges"]) -> "UsageRanges":
        if len(parts) == 1:
            return parts[0]
        parts = parts or [cls.of(Usages(snapshot, np.empty(0, np.int64)))]
        width = max(part.starts.shape[1] for part in parts)
        starts = [part.starts[:, np.arange(width).clip(max=part.starts.shape[1] - 1)] for part in parts]
        sizes, periods = [part.sizes for part in parts], [part.periods for part in parts]
        return cls(snapshot, np.concatenate(starts), np.concatenate(sizes), np.concatenate(periods))

    @property
    def total(self) -> int:
        return int(self.sizes.sum())

    def counts(self, periods: int) -> Ints:
        return np.bincount(self.periods + 2, self.sizes, periods + 2)[2:].astype(np.int64)

    def where(self, ranges: Array) -> "UsageRanges":
        return UsageRanges(self.snapshot, self.starts[ranges], self.sizes[ranges], self.periods[ranges])

    def passing(self, test: Callable[[Usages], Array]) -> "UsageRanges":
        """Those for which `test` is true. Neighbours that pass stay one range."""
        usages = self.all()
        passed = test(usages)
        continues = np.append(False, passed[:-1])[: len(passed)]
        continues[starts_of(self.sizes)[:-1][self.sizes > 0]] = False
        opens = passed & ~continues
        sizes = np.diff(np.append(np.flatnonzero(opens[passed]), np.count_nonzero(passed)))
        return UsageRanges(self.snapshot, usages.members[opens], sizes, usages.periods[opens])

    def covers(self, rows: Array) -> Array:
        edges = np.sort(np.append(self.starts[:, 0], self.starts[:, 0] + self.sizes))
        # Ranges that touch are one, and a word is then a single range in each segment.
        edges = edges[(np.diff(edges, prepend=-1) > 0) & (np.diff(edges, append=-1) != 0)]
        inside: Array = edges.searchsorted(rows, "right") % 2 == 1
        return inside

    def all(self) -> Usages:
        return self._at(np.repeat(np.arange(len(self.sizes)), self.sizes), spread(self.sizes * 0, self.sizes))

    def earliest(self, count: int | None) -> Usages:
        usages = (self if count is None else self._replace(sizes=self.sizes.clip(max=min(count, self.total)))).all()
        return usages[usages.date_order()[:count]]

    def newest(self, count: int | None) -> Usages:
        """The latest first."""
        sizes = self.sizes if count is None else self.sizes.clip(max=min(count, self.total))
        usages = self._replace(starts=self.starts + (self.sizes - sizes)[:, None], sizes=sizes).all()
        return usages[usages.date_order()[::-1][:count]]

    def at(self, places: Array) -> Usages:
        """As `all()[places]`."""
        before = starts_of(self.sizes)
        owner = np.searchsorted(before, places, "right") - 1
        return self._at(owner, places - before[owner])

    def draw(self, periods: Sequence[int], most: int, seed: int) -> Usages:
        """All usages of these periods, but only `most` of any that has more, at random."""
        places = []
        before = starts_of(self.sizes)
        for period in periods:
            ranges = np.flatnonzero(self.periods == period)
            inner = starts_of(self.sizes[ranges])
            if inner[-1] <= most:
                places.append(spread(before[ranges], self.sizes[ranges]))
                continue
            chosen = np.sort(np.random.default_rng(seed).choice(inner[-1], most, replace=False, shuffle=False))
            owner = np.searchsorted(inner, chosen, "right") - 1
            places.append(chosen - inner[owner] + before[ranges[owner]])
        return self.at(np.concatenate(places) if places else np.empty(0, np.int64))

    def _at(self, ranges: Array, steps: Array) -> Usages:
        return Usages(self.snapshot, self.starts[ranges] + steps[:, None], self.periods[ranges])
