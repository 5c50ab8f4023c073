"""The usages nearest to a vector: exactly among few rows, and through the nearest cells among many."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakKeyDictionary

import numpy as np

from wordrift.arrays import Array, Floats, unit
from wordrift.query.hits import Hits
from wordrift.query.lookup import forms_tagged
from wordrift.query.scope import Scope
from wordrift.query.usage_set import UsageSet
from wordrift.store.cells import Coarse
from wordrift.store.snapshot import Snapshot
from wordrift.store.vectors import nearest

EXACT_ROWS = 100_000  # up to here a full scan is quicker than building cells
_WORDS_FOLLOWED = 5
_CHUNK = 1 << 15
Batches = Iterator[list[tuple[int, Array]]]  # each of segments' numbers and rows in them
_threads = ThreadPoolExecutor(os.cpu_count())  # they start on first use
_coarse: WeakKeyDictionary[Snapshot, Coarse] = WeakKeyDictionary()


def neighbours(
    scope: Scope,
    vector: Floats,
    count: int,
    *,
    within: Hits | None = None,
    without: Hits | None = None,
    period: int | None = None,
    exact: bool = False,
) -> tuple[UsageSet, Floats]:
    """The `count` nearest usages in the scope, best first, and their cosines. Fewer only if no more exist.

    `within` keeps to some usages, such as a word's, and `without` leaves some out.
    `period`, a period's number, goes with a search of the whole scope.
    """
    snapshot, query = scope.snapshot, unit(vector).astype(np.float32)
    if within is not None and (within.total <= EXACT_ROWS or within.starts.shape[1] > 1):
        usages = within.all()
        usages = usages if without is None else usages[~without.covers(usages.rows)]
    else:
        is_scan = exact or snapshot.rows <= EXACT_ROWS
        passing = scope.view.listed_words if within is None else snapshot.rows
        # About 7,000 rows of two million, and 110,000 of a hundred million, keep recall above 0.95.
        # Other words' usages lie farther off, and are strewn over more cells, than a word's own.
        budget = max(int(0.28 * passing**0.7), 2000, 30 * count) * (1 if without is None else 4)
        sieve = _Sieve(scope, within, without, period)
        if is_scan:
            rows = _compare(sieve, _every_row(snapshot), query, count, snapshot.rows)
        else:
            rows = _compare(sieve, _nearest_cells(snapshot, query, budget), query, count, budget)
            # A rare word's usages may be too few to have a cell, but they are one range of rows.
            words = dict.fromkeys(_best(UsageSet(snapshot, rows), query, count)[0].strings("forms", "word"))
            ranges = _rows_of_words(snapshot, list(words)[:_WORDS_FOLLOWED], 3 * budget)
            rows = np.union1d(rows, _compare(sieve, ranges, query, count, budget))
        usages = UsageSet(snapshot, rows)
        usages.periods = usages.gather("parts", scope.view.part_periods.__getitem__)
    return _best(usages, query, count)


def _best(usages: UsageSet, query: Floats, count: int) -> tuple[UsageSet, Floats]:
    # Not through BLAS, whose threads would cost more than they give.
    similarities = np.einsum("ij,j->i", unit(usages.vectors()), query).clip(-1, 1)
    order = np.lexsort([usages.rows, -similarities])[:count]
    return usages[order], similarities[order]


def _compare(sieve: "_Sieve", batches: Batches, query: Floats, count: int, budget: int) -> Array:
    """A shortlist of the nearest rows, from as many batches as it takes for `budget` rows to pass the sieve."""
    snapshot, found = sieve.scope.snapshot, [np.empty(0, np.int64)]

    def search(piece: tuple[int, Array]) -> tuple[int, list[Array]]:
        number, rows = piece[0], sieve.passed(*piece)
        return len(rows), [snapshot.bases[number] + own for own in _shortlist(snapshot, number, rows, query, count)]

    for batch in batches:
        is_large = len(batch) > 1 and sum(len(rows) for _, rows in batch) > _CHUNK
        for passed, shortlists in _threads.map(search, batch) if is_large else map(search, batch):
            budget -= passed
            found += shortlists
        if budget <= 0:
            break
    return np.concatenate(found)


class _Sieve:
    def __init__(self, scope: Scope, within: Hits | None, without: Hits | None, period: int | None) -> None:
        self.scope, self.within, self.without, self.period = scope, within, without, period
        self.tagged = [forms_tagged(scope, segment) for segment in scope.snapshot.segments] if scope.pos else None

    def passed(self, number: int, rows: Array) -> Array:
        """Those of a segment's rows that every filter lets through."""
        scope, base = self.scope, self.scope.snapshot.bases[number]
        segment = scope.snapshot.segments[number]
        if not scope.view.is_whole:
            rows = rows[scope.view.listed_sentences[number].take(segment.numbers("usages", "sentence").take(rows))]
        if self.period is not None:
            parts = segment.numbers("sentences", "part").take(segment.numbers("usages", "sentence").take(rows))
            rows = rows[scope.view.part_periods[number].take(parts) == self.period]
        if self.tagged is not None:
            rows = rows[self.tagged[number][segment.numbers("usages", "form")[rows]]]
        if self.within is not None:
            rows = rows[self.within.covers(rows + base)]
        if self.without is not None:
            rows = rows[~self.without.covers(rows + base)]
        return rows[~np.isin(rows + base, scope.state.excluded_rows)] if len(scope.state.excluded_rows) else rows


def _shortlist(snapshot: Snapshot, number: int, rows: Array, query: Floats, count: int) -> Iterator[Array]:
    # Codes have unit length only to a rounding error, so a few spare ones go on to the exact ordering.
    wanted = 2 * count + 16
    for start in range(0, len(rows), _CHUNK):
        own = rows[start : start + _CHUNK].astype(np.int64)
        codes = snapshot.segments[number].codes
        yield (own if len(own) <= wanted else own[nearest(codes.take(own, 0), query, wanted, snapshot.settings)[1]])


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


def _nearest_cells(snapshot: Snapshot, query: Floats, step: int) -> Batches:
    if snapshot not in _coarse:
        _coarse[snapshot] = Coarse(snapshot)
    return _coarse[snapshot].outwards(query, step)
