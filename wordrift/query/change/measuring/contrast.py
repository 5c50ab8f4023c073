"""Which of a word's usages to compare with which: before a change and after it, or one group and the rest."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, starts_of
from wordrift.query.change.measuring.sample import Sample, Test
from wordrift.stats import excess, turning
from wordrift.stats.evidence import LEAST_UNITS, least_p, unit_matrix
from wordrift.stats.samples import pair_keys

EARLIER, LATER, AFTERWARDS = 0, 1, 2
SIGNIFICANT = 0.05
_FEW_REPEATS = 0.05
MAX_DISTINCT = 100  # past this, --min-count asks for usages but not for different sentences


class Span(NamedTuple):
    """The moments between which something happened."""

    after: int
    by: int


class Contrast(NamedTuple):
    sides: Array  # EARLIER or LATER for each moment, and AFTERWARDS once a passing change is over
    test: Test  # of these sides, had no others been tried
    tries: float = 1.0
    began: Span | None = None
    ended: Span | None = None


def find_contrast(sample: Sample, counts: Ints) -> Contrast | None:
    """None if no two sides have enough usages. `counts` has the word's usages in each moment."""
    shape, present = sample.setting.chronology.shape, np.flatnonzero(counts)
    if len(present) < 2:
        return None
    if shape == "pair" or (shape == "groups" and len(present) == 2):
        return fixed_contrast(sample, counts, np.where(np.arange(len(counts)) == present[0], EARLIER, LATER))
    search = _Search(sample, counts)
    return search.among_groups() if shape == "groups" else search.in_time()


def fixed_contrast(sample: Sample, counts: Ints, sides: Array) -> Contrast | None:
    min_count, parts = sample.setting.min_count, []
    for own in (sides != LATER, sides == LATER):
        parts.append(sample.within(own))
        if counts[own].sum() < min_count or len(parts[-1]) < min(min_count, MAX_DISTINCT):
            return None
    return Contrast(sides, sample.test(parts[0], parts[1]))


class _Search:
    """Deals out cells: the usages of one unit in one moment, in the order of the moments."""

    def __init__(self, sample: Sample, counts: Ints) -> None:
        self.sample, self.counts, self.min_count = sample, counts, sample.setting.min_count
        self.firsts = self.lasts = kept = sample.distinct(np.arange(len(sample.moments)))
        # Any one copy will do for a few repeats. Where there are many, each side must keep its own.
        keeps_copies = len(kept) < (1 - _FEW_REPEATS) * len(sample.moments)
        if keeps_copies and sample.setting.chronology.shape == "groups":
            self.firsts = kept = np.unique(pair_keys(sample.contexts, sample.moments), return_index=True)[1]
        elif keeps_copies:
            self.firsts, self.lasts = _first_and_last_copies(sample)
            kept = np.union1d(self.firsts, self.lasts)
        places = sample.few(kept, sample.setting.chronology.strata[sample.moments], sample.setting.sizes.tested)
        self.places = places[np.lexsort([sample.units[places], sample.moments[places]])]
        units, moments = sample.units[self.places], sample.moments[self.places]
        opens = np.concatenate([[True], (units[1:] != units[:-1]) | (moments[1:] != moments[:-1])])
        self.cells, self.moments, self.size = np.cumsum(opens) - 1, moments[opens], int(opens.sum())
        self.edges = np.flatnonzero(self.moments[1:] != self.moments[:-1]) + 1
        self.units_span = len(set(units[opens].tolist())) < self.size
        # Cells of one unit, or with one sentence, are not independent. They only point to the sides to test.
        self.is_retested = self.units_span or keeps_copies
        self.least_p = 1.0

    @cached_property
    def matrix(self) -> Floats:
        owners = self.sample.units[self.places] if self.units_span else None
        return unit_matrix(self.sample.directions[self.places], self.cells, owners)

    def in_time(self) -> Contrast | None:
        before, after = self.moments[self.edges - 1] + 1, self.moments[self.edges]
        is_valid = self._suffice(self.firsts, 0, before) & self._suffice(self.lasts, after, len(self.counts))
        if not len(edges := self.edges[is_valid]):
            return None
        if self.size < LEAST_UNITS or len(self.edges) == 1:
            edge = int(edges[len(edges) // 2])
            contrast = fixed_contrast(self.sample, self.counts, self._sides(edge, self.size))
            return contrast and contrast._replace(began=self._span(self.edges))
        starts, stops = (edges[each] for each in turning.passing_pairs(len(edges)))
        is_valid = self._suffice(self.firsts, self.moments[starts], self.moments[stops - 1] + 1)
        split, passing = turning.best_splits(self.matrix, edges, starts[is_valid], stops[is_valid])
        if passing is not None and self._goes_back(passing):
            split = passing
        self.least_p = float(least_p(self.size)[edges].min())
        if turning.paid(split.p, split.tries) >= SIGNIFICANT and not self.is_retested:
            return self._contrast(split, self._sides(split.start, split.stop))
        return self._dated(split, edges)

    def among_groups(self) -> Contrast | None:
        starts, stops = np.append(0, self.edges), np.append(self.edges, self.size)
        groups, everything = self.moments[starts], len(self.counts)
        enough = self._suffice(self.firsts, groups, groups + 1)
        enough &= self.counts.sum() - self.counts[groups] >= self.min_count
        if not enough.any():
            return None
        if self.size < LEAST_UNITS:
            return fixed_contrast(self.sample, self.counts, (np.arange(everything) == groups[enough][-1]) * LATER)
        self.least_p = float(least_p(self.size)[(stops - starts)[enough]].min())
        split = turning.odd_one_out(self.matrix, starts[enough], stops[enough])
        return self._contrast(split, (np.arange(everything) == self.moments[split.start]) * LATER)

    def _dated(self, split: turning.Split, valid: Ints) -> Contrast | None:
        """The split with the smallest p leans to even sides, so the change is placed afresh where it fits best."""
        leanings = self.matrix[:, split.start : split.stop].sum(1)
        is_lasting = split.stop == self.size

        def placed(first: int, stop: int, edge: int) -> tuple[int, Span]:
            edges = self.edges[(self.edges > first) & (self.edges < stop)]
            misfits = turning.misfits(leanings[first:stop], edges - first)
            if is_lasting:
                # A change is likelier to have begun in a long gap than in a short one.
                gaps = np.diff(self.sample.setting.chronology.times[self.moments])[valid - 1]
                edge = int(valid[(misfits[edges.searchsorted(valid)] - 2 * np.log(gaps)).argmin()])
            return edge, self._span(np.append(edges[misfits <= turning.PLAUSIBLE], edge))

        start, began = placed(0, split.stop, split.start)
        ended = None if is_lasting else placed(split.start, self.size, split.stop)[1]
        contrast = self._contrast(split, self._sides(start, split.stop))
        return contrast and contrast._replace(began=began, ended=ended)

    def _contrast(self, split: turning.Split, sides: Array) -> Contrast | None:
        if self.is_retested:
            contrast = fixed_contrast(self.sample, self.counts, sides)
            return contrast and contrast._replace(tries=split.tries)
        return Contrast(sides, Test(split.p, split.z, self.least_p), split.tries)

    def _goes_back(self, split: turning.Split) -> bool:
        """Whether the usages after a passing change are more like those before it than like its own."""
        parts = np.split(self.places, self.cells.searchsorted([split.start, split.stop]))
        before, during, after = (excess.Side(self.sample.directions[own], self.sample.units[own]) for own in parts)
        return 2 * excess.size(before, after).excess < min(excess.size(each, during).excess for each in (before, after))

    def _suffice(self, copies: Ints, first: Ints | int, stop: Ints | int) -> Array:
        """Whether the moments first:stop have enough usages, and enough of these copies of sentences."""
        usages = starts_of(self.counts)
        sentences = starts_of(np.bincount(self.sample.moments[copies], minlength=len(self.counts)))
        enough: Array = usages[stop] - usages[first] >= self.min_count
        return enough & (sentences[stop] - sentences[first] >= min(self.min_count, MAX_DISTINCT))

    def _sides(self, start: int, stop: int) -> Array:
        sides = np.full(len(self.counts), EARLIER)
        sides[self._cut(start) :] = LATER
        if stop < self.size:
            sides[self._cut(stop) :] = AFTERWARDS
        return sides

    def _cut(self, edge: int) -> int:
        """The first moment after an edge. Where the sample skips some, the cut falls in the widest gap."""
        first, last = self.moments[edge - 1 : edge + 1].tolist()
        present = first + np.flatnonzero(self.counts[first : last + 1])
        if len(present) == 2:
            return int(last)
        return int(present[np.diff(self.sample.setting.chronology.times[present]).argmax() + 1])

    def _span(self, edges: Ints) -> Span:
        return Span(int(self.moments[edges.min() - 1]), int(self.moments[edges.max()]))


def _first_and_last_copies(sample: Sample) -> tuple[Ints, Ints]:
    """Of each sentence. Wherever time is cut, a side that has the sentence then has a copy of it."""
    order = np.lexsort([sample.units, sample.moments, sample.contexts])
    contexts = sample.contexts[order]
    opens = np.append(True, contexts[1:] != contexts[:-1])
    firsts, lasts = order[opens], order[np.roll(opens, -1)]
    return firsts, np.where(sample.moments[firsts] == sample.moments[lasts], firsts, lasts)
