"""The dates at which a corpus has text, and the gaps between them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.corpus.model import Date, Precision, years_text

_YEAR, _MONTH = 10_000, 100  # in a date's number, YYYYMMDD
_MIN_GAP = 5  # years, months or days, whichever the corpus is read by


class _Grain(NamedTuple):
    precision: Precision
    divisor: int
    years: float
    min_span: float  # in years: a corpus that spans less is read more finely


_GRAINS = _Grain("year", _YEAR, 1, 10), _Grain("month", _MONTH, 1 / 12, 0.5), _Grain("day", 1, 1 / 372, 0)


@dataclass
class Gap:
    """A long time without text, between these dates."""

    after: str
    before: str


class Moments:
    """Years, months or days with text, in order. Documents whose dates overlap cannot be told apart, and share one."""

    def __init__(self, first_days: Array, last_days: Array) -> None:
        span = _in_years(last_days.max()) - _in_years(first_days.min())
        self._grain = next(grain for grain in _GRAINS if span >= grain.min_span)
        order = np.argsort(first_days, kind="stable")
        firsts, reach = first_days[order], np.maximum.accumulate(last_days[order])
        opens = np.append(True, firsts[1:] // self._grain.divisor > reach[:-1] // self._grain.divisor)
        self.of_documents: Ints = np.empty(len(order), np.int64)
        self.of_documents[order] = np.cumsum(opens) - 1
        self._firsts: list[int] = firsts[opens].tolist()
        self._lasts: list[int] = reach[np.roll(opens, -1)].tolist()
        self.times: Floats = (_in_years(firsts[opens]) + _in_years(reach[np.roll(opens, -1)])) / 2

    def __len__(self) -> int:
        return len(self._firsts)

    def years(self, moment: int) -> tuple[int, int]:
        return self._firsts[moment] // _YEAR, self._lasts[moment] // _YEAR

    def start(self, moment: int) -> str:
        return self._written(self._firsts[moment], moment)

    def end(self, moment: int) -> str:
        return self._written(self._lasts[moment], moment)

    def stretch(self, first: int, last: int) -> str:
        """Years are joined as --periods takes them."""
        if self._precision(first) == self._precision(last) == "year":
            return years_text(self.years(first)[0], self.years(last)[1])
        return " to ".join(dict.fromkeys([self.start(first), self.end(last)]))

    def gaps(self) -> list[Gap]:
        """Where no text comes for a tenth of the whole span, or for ten usual steps. Widest first."""
        if len(self) < 2:
            return []
        widths = _in_years(np.array(self._firsts[1:])) - _in_years(np.array(self._lasts[:-1]))
        wide = min(float(np.ptp(self.times)) / 10, 10 * float(np.median(np.diff(self.times))))
        order = np.argsort(-widths, kind="stable")
        found = order[widths[order] >= max(wide, _MIN_GAP * self._grain.years)].tolist()
        return [Gap(self.end(moment), self.start(moment + 1)) for moment in found]

    def _written(self, day: int, moment: int) -> str:
        return str(Date(day, day, self._precision(moment)))

    def _precision(self, moment: int) -> Precision:
        """No finer than the documents' own."""
        first, last = self._firsts[moment], self._lasts[moment]
        if self._grain.precision == "year" or (first % _YEAR, last % _YEAR) == (101, 1231):
            return "year"
        return "month" if first % _MONTH == 1 and last % _MONTH >= 28 else self._grain.precision


def _in_years(days: Array) -> Floats:
    years: Floats = days // _YEAR + (days % _YEAR // _MONTH - 1) / 12 + (days % _MONTH - 1) / 372
    return years
