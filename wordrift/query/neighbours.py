"""The usages nearest to a vector: exactly among few rows, and through the nearest cells among many."""

from collections.abc import Iterator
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
_BREADTH = 11  # rows compared, over the square root of those that pass the filters
_CHUNK = 1 << 15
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
        # Other words' usages lie farther off, and are strewn over more cells, than a word's own.
        budget = max(int(_BREADTH * passing**0.5), 30 * count) * (1 if without is None else 4)
        sieve, found = _Sieve(scope, within, without, period), [np.empty(0, np.int64)]
        for batch in _every_row(snapshot) if is_scan else _nearest_cells(snapshot, query, budget):
            for number, rows in batch:
                rows = sieve.passed(number, rows)
                budget -= len(rows)
                found += [snapshot.bases[number] + own for own in _shortlist(snapshot, number, rows, query, count)]
            if budget <= 0 and not is_scan:
                break
        usages = UsageSet(snapshot, np.concatenate(found))
        usages.periods = usages.gather("parts", scope.view.part_periods.__getitem__)
    similarities = (unit(usages.vectors()) @ query).clip(-1, 1)
    order = np.lexsort([usages.rows, -similarities])[:count]
    return usages[order], similarities[order]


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
        yield (
            own
            if len(own) <= wanted
            else own[nearest(codes.take(own, 0), query[None], wanted, snapshot.settings)[1][0]]
        )


def _every_row(snapshot: Snapshot) -> Iterator[list[tuple[int, Array]]]:
    return ([(number, np.arange(segment.entry.rows))] for number, segment in enumerate(snapshot.segments))


def _nearest_cells(snapshot: Snapshot, query: Floats, step: int) -> Iterator[list[tuple[int, Array]]]:
    if snapshot not in _coarse:
        _coarse[snapshot] = Coarse(snapshot)
    return _coarse[snapshot].outwards(query, step)
