"""Where each period lies in time, and the stretches that have no text. Figures and sparklines both follow it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array
from wordrift.corpus.model import years_text
from wordrift.query.results import Asked
from wordrift.query.scope import Scope
from wordrift.query.time.periods import EARLIEST, LATEST
from wordrift.query.time.timeline import Timeline

NO_TEXT, LEFT_OUT = "no text", "left out"
_WIDE = 0.25  # of the axis: so long a silence is a gap even between periods that touch
_Months = tuple[int, int]  # since the start of year 0; the second is not included


class Slot(NamedTuple):
    start: float
    stop: float
    run: int | None  # shared by periods that a line may join; None without text

    @property
    def middle(self) -> float:
        return (self.start + self.stop) / 2


class Hole(NamedTuple):
    start: float
    stop: float
    reason: str
    dates: str = ""


@dataclass
class TimeAxis:
    """In years if `is_dated`. Groups, and periods known only by label, are one unit wide."""

    slots: dict[str, Slot]
    holes: list[Hole]
    is_dated: bool

    @property
    def start(self) -> float:
        return min(slot.start for slot in self.slots.values())

    @property
    def stop(self) -> float:
        return max(slot.stop for slot in self.slots.values())

    @property
    def pitch(self) -> float:
        """The least distance between the middles of two periods, as a share of the axis."""
        steps = (later.middle - earlier.middle for earlier, later in pairwise(self.slots.values()))
        return min(steps, default=self.stop - self.start) / (self.stop - self.start)


def time_axis(asked: Asked | None, labels: Sequence[str]) -> TimeAxis:
    """Of the question's periods or, where those are not known, of the `labels` evenly spaced."""
    if asked is None or not set(labels) <= set(asked.scope.labels):
        return _even(dict.fromkeys(labels, True), is_ordered=True)
    scope, timeline = asked.scope, asked.scope.timeline
    if scope.documents.are_dated_by_label or timeline.periods[0].months is None:
        return _even(dict(zip(scope.labels, timeline.words > 0, strict=True)), is_ordered=not timeline.is_grouped)
    return _Dates(scope).axis()


def _even(has_text: dict[str, bool], *, is_ordered: bool) -> TimeAxis:
    runs = accumulate(int(not (is_ordered and is_there)) for is_there in has_text.values())
    slots = {
        label: Slot(place, place + 1, run if has_text[label] else None)
        for place, (label, run) in enumerate(zip(has_text, runs, strict=True))
    }
    holes = [Hole(slot.start, slot.stop, NO_TEXT) for slot in slots.values() if slot.run is None]
    return TimeAxis(slots, holes, is_dated=False)


class _Dates:
    def __init__(self, scope: Scope) -> None:
        self._scope, documents = scope, scope.documents
        bounds = [(first, last + 1) for period in scope.timeline.periods for first, last in [period.months or (0, 0)]]
        self._by_year = not np.any(np.array(bounds) % 12)
        self._starts = self._months(documents.first_days)
        self._stops = self._months(documents.last_days) + (12 if self._by_year else 1)
        self._spans = [self._closed(*span) for span in bounds]

    def axis(self) -> TimeAxis:
        filled = np.flatnonzero(self._scope.timeline.words).tolist()
        between = [self._between(*pair) for pair in pairwise(filled)]
        runs = dict(zip(filled, accumulate((hole is not None for hole in between), initial=0), strict=False))
        slots = {
            label: Slot(start / 12, stop / 12, runs.get(number))
            for number, (label, (start, stop)) in enumerate(zip(self._scope.labels, self._spans, strict=True))
        }
        return TimeAxis(slots, list(filter(None, [*between, *self._at_the_ends(filled)])), is_dated=True)

    def _between(self, earlier: int, later: int) -> Hole | None:
        empty, silent = (self._spans[earlier][1], self._spans[later][0]), (self._text(earlier)[1], self._text(later)[0])
        is_wide = silent[1] - silent[0] >= _WIDE * (self._spans[-1][1] - self._spans[0][0])
        dates = self._dates(silent[0], silent[1] - 1)
        return self._hole(empty, silent, dates) if empty[0] < empty[1] or is_wide else None

    def _at_the_ends(self, filled: list[int]) -> Iterator[Hole | None]:
        start, stop = self._spans[0][0], self._spans[-1][1]
        if not filled:
            yield self._hole((start, stop), (start, stop), "")
            return
        (opens, _), (_, closes) = self._spans[filled[0]], self._spans[filled[-1]]
        (first, _), (_, end) = self._text(filled[0]), self._text(filled[-1])
        if start < opens:
            yield self._hole((start, opens), (start, first), f"before {self._dates(first, first)}")
        if closes < stop:
            yield self._hole((closes, stop), (end, stop), f"after {self._dates(end - 1, end - 1)}")

    def _hole(self, empty: _Months, silent: _Months, dates: str) -> Hole | None:
        """No period with text covers `empty`, and no counted document lies in `silent`, which holds it."""
        passes = self._scope.snapshot.kept(Timeline, None, self._scope.where, None).selection.listed
        if (passes & (self._starts < silent[1]) & (self._stops > silent[0])).any():
            return Hole(empty[0] / 12, empty[1] / 12, LEFT_OUT) if empty[0] < empty[1] else None
        return Hole(silent[0] / 12, silent[1] / 12, NO_TEXT, dates)

    def _dates(self, first: int, last: int) -> str:
        if self._by_year:
            return years_text(first // 12, last // 12)
        return " to ".join(dict.fromkeys(f"{month // 12}-{month % 12 + 1:02}" for month in (first, last)))

    def _text(self, period: int) -> _Months:
        own = self._scope.timeline.part_periods == period
        return int(self._starts[own].min()), int(self._stops[own].max())

    def _months(self, days: Array) -> Array:
        months: Array = 12 * (days // 10_000) + (0 if self._by_year else days // 100 % 100 - 1)
        return months

    def _closed(self, start: int, stop: int) -> _Months:
        """An open range, such as "1960-", ends with the corpus."""
        if start <= 12 * EARLIEST:
            start = min(int(self._starts.min()), stop - 12)
        return start, max(int(self._stops.max()), start + 12) if stop > 12 * LATEST else stop
