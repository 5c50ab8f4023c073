"""Whether a group of usages is tied to a time. Documents, not usages, are the evidence."""

from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.stats.evidence import permutation_test, unit_matrix

_LEAST_DOCUMENTS = 3  # on each side of a turn
_TESTED, _CHANGE_P = 240, 0.005
_ABSENT, _VERDICT_P = 0.1, 0.002  # all but absent: a tenth of its share at other times
_ABSENT_WITH_DOUBTFUL = 0.25
_MOST_WEIGHT = 10  # of one document, in usages
_ABSENT_TEXT, _ABSENT_TIME = 0.25, 0.2  # the least of the corpus that it must be absent from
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


class Coverage(NamedTuple):
    """How much of the corpus lies before each of some dates, or after it: its share of the words, and of the time."""

    text: Floats
    time: Floats

    @classmethod
    def before(cls, dates: Floats, corpus_dates: Floats, words: Array) -> "Coverage":
        order = np.argsort(corpus_dates)
        text = np.append(0, np.cumsum(words[order])) / words.sum()
        time = (dates - corpus_dates.min()) / (np.ptp(corpus_dates) or 1)
        return cls(text[np.searchsorted(corpus_dates[order], dates)], time)


def gained_or_lost(
    chronology: Chronology, members: Array, sure: Array, corpus_dates: Array, words: Array
) -> str | None:
    """A cluster that came and went is lost. Its doubtful usages can only speak against a verdict.

    Dates are in years, and `corpus_dates` and `words` are those of all the corpus's documents. Only the time in which
    the word is used counts, since a cluster cannot be absent from a word that is.
    """
    in_use = (corpus_dates >= chronology.dates[0]) & (corpus_dates <= chronology.dates[-1])
    corpus_dates, words = corpus_dates[in_use], words[in_use]
    tallies = np.array(
        [np.bincount(chronology.owners, each) for each in (members & sure, members, np.ones(len(members)))]
    )
    for verdict, step in (("lost", -1), ("gained", 1)):
        coverage = Coverage.before(step * chronology.dates[::step], step * corpus_dates, words)
        cuts = chronology.cuts() if step > 0 else len(chronology.dates) - chronology.cuts()
        if _starts_late(tallies[:, ::step], cuts, coverage) or _is_unattested(tallies[:, ::step], coverage):
            return verdict
    return None


def _starts_late(tallies: Array, cuts: Ints, coverage: Coverage) -> bool:
    """Whether it is all but absent from the first documents, by more than chance.

    `tallies` has each document's sure members, members and usages.
    """
    from scipy.special import betaln

    def log_ways(whole: Array | int, chosen: Array | int) -> Floats:
        ways: Floats = -np.log(whole + 1) - betaln(whole - chosen + 1, chosen + 1)
        return ways

    cuts = cuts[(coverage.text[cuts] >= _ABSENT_TEXT) & (coverage.time[cuts] >= _ABSENT_TIME)]
    shares, count = tallies / tallies[2], tallies.shape[1]
    running = np.cumsum(shares * tallies[2].clip(max=_MOST_WEIGHT), 1)
    before, after = (sums / sums[2] for sums in (running[:, cuts - 1], running[:, -1:] - running[:, cuts - 1]))
    is_absent = (before[0] <= _ABSENT * after[0]) & (before[1] <= _ABSENT_WITH_DOUBTFUL * after[1])
    has_it = shares[0] > shares[0].mean() / 2
    seen, total = np.cumsum(has_it)[cuts - 1], int(has_it.sum())
    log_chance = log_ways(cuts, seen) + log_ways(count - cuts, total - seen) - log_ways(count, total)
    return bool((is_absent & (log_chance < np.log(_VERDICT_P))).any())


def _is_unattested(tallies: Array, coverage: Coverage) -> bool:
    """Whether much of the corpus has the word but never this use, though its rate in the rest would have shown it."""
    sure, members, usages = tallies
    attested = np.flatnonzero(sure)
    if len(attested) < 2 or usages[: (first := attested[0])].sum() < _LEAST_OTHERS:
        return False
    silent = float(coverage.text[first])
    is_absent = members[:first].sum() * (1 - silent) <= _ABSENT_WITH_DOUBTFUL * members[first:].sum() * silent
    is_long = silent >= _SILENT_TEXT and coverage.time[first] >= _ABSENT_TIME
    return bool(is_absent and is_long and (1 - silent) ** sure.clip(max=_FROM_ONE_DOCUMENT).sum() < _VERDICT_P)
