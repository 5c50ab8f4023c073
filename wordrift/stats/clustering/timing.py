"""Whether a group of usages is tied to a time. Documents, not usages, are the evidence."""

from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.stats.evidence import permutation_test, unit_matrix

_LEAST_DOCUMENTS = 3  # on each side of a turn
_TESTED, _CHANGE_P = 240, 0.005
_ABSENT, _VERDICT_P = 0.1, 0.002  # all but absent: a tenth of its share at other times
_ABSENT_TEXT = 0.25  # the least of the corpus that it must be absent from
_SILENT_TEXT, _LEAST_OTHERS, _FROM_ONE_DOCUMENT = 0.4, 10, 4


class Chronology(NamedTuple):
    """Usages by document, and documents by date."""

    owners: Ints  # each usage's document, numbered from the earliest
    dates: Array  # each document's

    @classmethod
    def of(cls, documents: Array, dates: Array) -> "Chronology":
        _, first, owners = np.unique(documents, return_index=True, return_inverse=True)
        order = np.argsort(dates[first], kind="stable")
        return cls(np.argsort(order)[owners], dates[first][order])

    def part(self, usages: Array) -> "Chronology":
        documents, owners = np.unique(self.owners[usages], return_inverse=True)
        return Chronology(owners, self.dates[documents])

    def shares(self, members: Array) -> Floats:
        """How much of each document's usages are members."""
        return np.bincount(self.owners, members) / np.bincount(self.owners)

    def cuts(self) -> Ints:
        """The ways to part earlier from later documents, as the number of earlier ones."""
        cuts = np.flatnonzero(np.diff(self.dates)) + 1
        return cuts[np.minimum(cuts, len(self.dates) - cuts) >= _LEAST_DOCUMENTS]


class Turn(NamedTuple):
    """Where a group's share differs most surely between earlier and later documents."""

    cut: int = 0
    before: float = 0.0
    after: float = 0.0
    z: float = 0.0

    @property
    def shift(self) -> float:
        return abs(self.after - self.before)


def turn(chronology: Chronology, members: Array) -> Turn:
    shares, cuts = chronology.shares(members), chronology.cuts()
    if not len(cuts) or not np.ptp(shares):
        return Turn()
    earlier, rest = np.cumsum(shares)[cuts - 1], len(shares) - cuts
    before, after = earlier / cuts, (shares.sum() - earlier) / rest
    z = np.abs(after - before) / shares.std(ddof=1) * np.sqrt(cuts * rest / len(shares))
    best = z.argmax()
    return Turn(int(cuts[best]), float(before[best]), float(after[best]), float(z[best]))


def has_changed(directions: Floats, chronology: Chronology) -> bool:
    """The drift test, tried at each quarter of the documents."""
    directions, chronology = directions[:_TESTED], chronology.part(np.arange(min(len(directions), _TESTED)))
    count, cuts = len(chronology.dates), chronology.cuts()
    if not len(cuts):
        return False
    tried = {int(cuts[np.abs(cuts - count * quarter / 4).argmin()]) for quarter in (1, 2, 3)}
    matrix = unit_matrix(directions, chronology.owners)
    return any(permutation_test(matrix, np.arange(count) >= cut).p * len(tried) < _CHANGE_P for cut in tried)


def gained_or_lost(chronology: Chronology, members: Array, text_before: Floats, text_after: Floats) -> str | None:
    """A cluster that came and went is lost.

    For each document, `text_before` and `text_after` are the shares of the corpus's words that are of other dates.
    """
    shares, cuts = chronology.shares(members), chronology.cuts()
    counts, totals = np.bincount(chronology.owners, members), np.bincount(chronology.owners)
    late_cuts, early_cuts = cuts[text_after[cuts - 1] >= _ABSENT_TEXT], cuts[text_before[cuts] >= _ABSENT_TEXT]
    if _starts_late(shares[::-1], len(shares) - late_cuts) or _is_unattested(
        counts[::-1], totals[::-1], text_after[::-1]
    ):
        return "lost"
    return "gained" if _starts_late(shares, early_cuts) or _is_unattested(counts, totals, text_before) else None


def _starts_late(shares: Floats, cuts: Ints) -> bool:
    """Whether it is all but absent from the first documents, by more than chance."""
    from scipy.special import betaln

    def log_ways(whole: Array | int, chosen: Array | int) -> Floats:
        ways: Floats = -np.log(whole + 1) - betaln(whole - chosen + 1, chosen + 1)
        return ways

    count, has_it = len(shares), shares > shares.mean() / 2
    earlier, seen, total = np.cumsum(shares)[cuts - 1], np.cumsum(has_it)[cuts - 1], int(has_it.sum())
    before, after = earlier / cuts, (shares.sum() - earlier) / (count - cuts)
    log_chance = log_ways(cuts, seen) + log_ways(count - cuts, total - seen) - log_ways(count, total)
    return bool(((before <= _ABSENT * after) & (log_chance < np.log(_VERDICT_P))).any())


def _is_unattested(counts: Array, totals: Array, text_before: Floats) -> bool:
    """Whether much of the corpus has the word but never this use, though its rate in the rest would have shown it."""
    attested = np.flatnonzero(counts)
    if len(attested) < 2 or totals[: attested[0]].sum() < _LEAST_OTHERS:
        return False
    silent = float(text_before[attested[0]])
    return silent >= _SILENT_TEXT and (1 - silent) ** counts.clip(max=_FROM_ONE_DOCUMENT).sum() < _VERDICT_P
