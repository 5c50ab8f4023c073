"""The moments between which a change can lie. They follow the documents' dates, whatever the periods."""

import math
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from wordrift.compute.arrays import Floats, Ints, starts_of
from wordrift.query.time.moments import Moments
from wordrift.query.time.periods import Period
from wordrift.query.time.timeline import Shuffle, Timeline
from wordrift.store.reading.documents import Documents, Selection
from wordrift.store.snapshot import Snapshot

_STRATA = 8
_MIN_SPLITS = 100  # with fewer ways to deal out the documents, passages are dealt instead


class Chronology(Timeline):
    """A timeline whose `periods` are the moments. Those that the user asked for are `drawn`.

    Two named periods are compared as they are, and so are groups. Anything else is searched in order.
    """

    def __init__(
        self, snapshot: Snapshot, periods: str | None, where: tuple[str, ...], shuffle: Shuffle | None
    ) -> None:
        super().__init__(snapshot, periods, where, shuffle)
        documents, spec = snapshot.kept(Documents), (periods or "").strip()
        self.drawn, self.part_drawn = self.periods, self.part_periods
        is_column = spec.startswith("by:") or documents.are_dated_by_label
        is_sequence = len(self.drawn) > 2 and all(a.last < b.first for a, b in pairwise(self.drawn))
        are_labels = documents.are_dated_by_label and spec.lower() in ("", "by:period")
        self.is_time = not spec.startswith("by:") or is_sequence or are_labels
        self.shape: Literal["pair", "groups", "sequence"] = "sequence" if self.is_time else "groups"
        if len(self.drawn) == 2 and (is_column or "," in spec):
            self.shape = "pair"
        self.moments: Moments | None = None  # None where the moments are the periods
        dated = self.part_drawn >= 0
        if self.shape == "sequence" and not is_column and dated.any():
            dated_as = self.dated_as[dated]
            self.moments = moments = Moments(documents.first_days[dated_as], documents.last_days[dated_as])
            self.periods = [Period(moments.stretch(n, n), *moments.years(n)) for n in range(len(moments))]
            self.part_periods = self.part_drawn.copy()
            self.part_periods[dated] = moments.of_documents
        self.selection = Selection(documents, self.part_periods, dated)

    @property
    def compared(self) -> str:
        return "periods" if self.is_time else "groups"

    @cached_property
    def times(self) -> Floats:
        """Of each moment, in years where there are dates."""
        return np.arange(len(self.periods), dtype=float) if self.moments is None else self.moments.times

    @cached_property
    def strata(self) -> Ints:
        """For each moment, the stretch that it lies in. A sample gives each stretch equal room."""
        numbers = np.arange(len(self.periods))
        return numbers * _STRATA // len(numbers) if self.shape == "sequence" else numbers

    @cached_property
    def first_drawn(self) -> Ints:
        """For each moment, the first drawn period that it has text in."""
        return self._drawn_of(np.minimum, len(self.drawn))

    @cached_property
    def last_drawn(self) -> Ints:
        return self._drawn_of(np.maximum, -1)

    @cached_property
    def has_few_documents(self) -> bool:
        """Whether no two sides have enough documents for their permutations to say anything."""
        total = int(self.documents.sum())
        sizes = self.documents if self.shape == "groups" else np.cumsum(self.documents)
        smaller = int(np.minimum(sizes, total - sizes).max(initial=0))
        return smaller < 2 or math.comb(total, min(smaller, 5)) < _MIN_SPLITS

    def name(self, moments: Ints, others: Ints) -> str:
        """What to call one side of a comparison, from the moments in which it and the others have usages."""
        if self.shape == "groups":
            return "+".join(self.periods[each].label for each in moments) if len(moments) <= 3 else "the rest"
        first, last = int(self.first_drawn[moments[0]]), int(self.last_drawn[moments[-1]])
        if first == last and not ((self.first_drawn[others] <= first) & (first <= self.last_drawn[others])).any():
            return self.drawn[first].label
        if self.moments is None:
            return f"{self.drawn[first].label} to {self.drawn[last].label}"
        return self.moments.stretch(int(moments[0]), int(moments[-1]))

    def between(self, after: int, by: int) -> tuple[str, str]:
        """The dates that enclose two moments."""
        if self.moments is None:
            return self.drawn[after].label, self.drawn[by].label
        return self.moments.start(after), self.moments.end(by)

    def periods_round(self, moment: int, counts: Ints) -> tuple[str | None, str]:
        """The two drawn periods with usages that meet nearest to the start of a moment, by the usages between."""
        present = np.flatnonzero(counts)
        periods, before = self.first_drawn[present], starts_of(counts[present])
        opens = np.flatnonzero(np.diff(periods)) + 1
        if not len(opens):
            return None, self.drawn[periods[0]].label
        nearest = opens[np.abs(before[opens] - before[present.searchsorted(moment)]).argmin()]
        return self.drawn[self.last_drawn[present[nearest - 1]]].label, self.drawn[periods[nearest]].label

    def _drawn_of(self, pick: np.ufunc, start: int) -> Ints:
        picked, dated = np.full(len(self.periods), start), self.part_drawn >= 0
        pick.at(picked, self.part_periods[dated], self.part_drawn[dated])
        return picked
