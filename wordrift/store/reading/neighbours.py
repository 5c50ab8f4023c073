"""The usages nearest to a vector: exactly among few rows, and through the nearest cells among many."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordrift.compute.arrays import Array, Floats, starts_of, unit
from wordrift.store.reading.cells import Coarse
from wordrift.store.reading.documents import Selection
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages
from wordrift.store.snapshot import Snapshot
from wordrift.store.vectors import nearest

EXACT_ROWS = 100_000  # up to here a full scan is quicker than building cells
_WORDS_FOLLOWED = 5
_WIDEST = 12  # times the first round
_CHUNK = 1 << 14
_WORTH_SHARING = 1 << 13  # rows, among threads
_THREADS = min(os.cpu_count() or 1, 8)
Batches = Iterator[list[tuple[int, Array]]]  # each of segments' numbers and rows in them
_threads = ThreadPoolExecutor(_THREADS)  # they start on first use


@dataclass(frozen=True)
class Sieve:
    """Which usages a search may find."""

    selection: Selection
    excluded: Array  # rows
    test: Callable[[Usages], Array] | None = None
    within: UsageRanges | None = None
    without: UsageRanges | None = None
    period: int | None = None  # goes with no `within`

    def passed(self, snapshot: Snapshot, number: int, rows: Array) -> Array:
        """Those of a segment's rows that every filter lets through."""
        segment, base = snapshot.segments[number], snapshot.bases[number]
        if not self.selection.is_whole:
            rows = rows[self.selection.listed_sentences[number].take(segment.numbers("usages", "sentence", rows))]
        if self.period is not None:
            parts = segment.numbers("sentences", "part", segment.numbers("usages", "sentence", rows))
            rows = rows[self.selection.segment_periods[number].take(parts) == self.period]
        if self.within is not None:
            rows = rows[self.within.covers(rows + base)]
        if self.without is not None:
            rows = rows[~self.without.covers(rows + base)]
        if self.test is not None:
            rows = rows[self.test(Usages(snapshot, rows + base))]
        return rows[~np.isin(rows + base, self.excluded)] if len(self.excluded) else rows


def nearest_usages(
    snapshot: Snapshot, vector: Floats, count: int, sieve: Sieve, exact: bool, leads: Sequence[str] = ()
) -> tuple[Usages, Floats]:
    """The `count` nearest usages that pass the sieve, best first, and their cosines. Fewer only if no more exist.

    `leads` are words to look at in any case: a word's minor sense can lie far from the centres of its cells.
    """
    query, within, without = unit(vector).astype(np.float32), sieve.within, sieve.without
    if within is not None and (within.total <= EXACT_ROWS or within.starts.shape[1] > 1):
        usages = within.all()
        usages = usages if without is None else usages[~without.covers(usages.rows)]
    else:
        shortlist = _Shortlist(snapshot, sieve, query, count)
        passing = sieve.selection.words if within is None else snapshot.rows
        # About 2,000 rows of two million, and 32,000 of a hundred million, keep recall above 0.95.
        first = max(int(0.08 * passing**0.7), 600, 15 * count) * (1 if without is None else 2)
        if exact or snapshot.rows <= EXACT_ROWS or first >= passing:
            shortlist.compare(_every_row(snapshot), snapshot.rows)
        else:
            _widen(shortlist, first, leads)
        usages = Usages(snapshot, shortlist.rows)
        usages.periods = sieve.selection.periods[usages.parts]
    return _best(usages, query, count)


def _best(usages: Usages, query: Floats, count: int) -> tuple[Usages, Floats]:
    # Not through BLAS, whose threads would cost more than they give.
    similarities = np.einsum("ij,j->i", unit(usages.vectors()), query).clip(-1, 1)
    order = np.lexsort([usages.rows, -similarities])[:count]
    return usages[order], similarities[order]


def _widen(shortlist: "_Shortlist", first: int, leads: Sequence[str]) -> None:
    """Compare `first` rows from the nearest cells, then half as many again each round, until none is nearer."""
    snapshot, followed, compared, least = shortlist.snapshot, set[str](), 0, first
    cells = snapshot.kept(Coarse).outwards(shortlist.query, first)
    while compared < _WIDEST * first:
        is_nearer = shortlist.compare(cells, step := max(compared // 2, least - compared))
        compared += step
        # A rare word's usages share their cells with other words, but they are one range of rows.
        new = [word for word in dict.fromkeys([*leads, *shortlist.words[:_WORDS_FOLLOWED]]) if word not in followed]
        followed.update(new)
        shortlist.compare(_rows_of_words(snapshot, new, 4 * first), 4 * first)
        # Neighbours that belong to many words are strewn over many cells, so one empty round proves little.
        least = min(len(shortlist.words), _WIDEST) * first
        if not is_nearer and compared >= least:
            break


class _Shortlist:
    """The nearest rows so far, best first."""

    def __init__(self, snapshot: Snapshot, sieve: Sieve, query: Floats, count: int) -> None:
        self.sieve, self.snapshot, self.query, self.count = sieve, snapshot, query, count
        # Codes have unit length only to a rounding error, so a few spare ones go on to the exact ordering.
        self.room = 2 * count + 16
        self.rows: Array = np.empty(0, np.int64)
        self.similarities: Array = np.empty(0, np.float32)

    def compare(self, batches: Batches, budget: int) -> bool:
        """Take batches until `budget` rows have passed the sieve, and say whether any joined the `count` best."""
        before, found = self.rows[: self.count], [(self.rows, self.similarities)]
        for batch in batches:
            size = sum(len(rows) for _, rows in batch)
            threads = min(_THREADS, len(batch)) if size > _WORTH_SHARING else 1
            shares = [batch[thread::threads] for thread in range(threads)]
            others = _threads.map(self._scan, shares[1:])
            for passed, own in (self._scan(shares[0]), *others):
                budget -= passed
                found += own
            if budget <= 0:
                break
        if len(found) == 1:
            return False
        rows, similarities = map(np.concatenate, zip(*found, strict=True))
        firsts = np.unique(rows, return_index=True)[1]
        best = firsts[np.argsort(-similarities[firsts], kind="stable")[: self.room]]
        self.rows, self.similarities = rows[best], similarities[best]
        if np.array_equal(before, self.rows[: self.count]):
            return False
        self.__dict__.pop("words", None)
        return True

    @cached_property
    def words(self) -> list[str]:
        """Those of the `count` best rows."""
        return list(dict.fromkeys(Usages(self.snapshot, self.rows[: self.count]).words))

    def _scan(self, batch: list[tuple[int, Array]]) -> tuple[int, list[tuple[Array, Floats]]]:
        snapshot, found = self.snapshot, []
        passed = [(number, self.sieve.passed(snapshot, number, rows)) for number, rows in batch]
        bounds = starts_of(np.array([len(rows) for _, rows in passed])).tolist()
        # Across segments, since a call to FAISS costs as much as a thousand rows.
        for start in range(0, bounds[-1], _CHUNK):
            cut = [
                (n, rows[max(0, start - at) : max(0, start + _CHUNK - at)])
                for (n, rows), at in zip(passed, bounds, strict=False)
            ]
            codes = np.concatenate([snapshot.segments[number].codes(rows) for number, rows in cut])
            similarities, places = nearest(codes, self.query, self.room, snapshot.settings)
            rows = np.concatenate([snapshot.bases[number] + rows.astype(np.int64) for number, rows in cut])
            found.append((rows[places], similarities))
        return bounds[-1], found


def _every_row(snapshot: Snapshot) -> Batches:
    return (
        [(number, np.arange(segment.entry.rows, dtype=np.uint32))] for number, segment in enumerate(snapshot.segments)
    )


def _rows_of_words(snapshot: Snapshot, words: list[str], most: int) -> Batches:
    """A batch for each word that has at most `most` usages."""
    for word in words:
        places = ((number, segment, segment.find(word)) for number, segment in enumerate(snapshot.segments))
        spans = [(number, s.word_rows[place : place + 2]) for number, s, place in places if place is not None]
        if sum(stop - first for _, (first, stop) in spans) <= most:
            yield [(number, np.arange(*span)) for number, span in spans]
