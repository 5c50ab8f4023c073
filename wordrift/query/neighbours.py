"""The usages nearest to a vector: exactly among few rows, and through the nearest cells among many."""

from collections.abc import Callable
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from wordrift.arrays import Array, Floats, Ints, spread, starts_of, unit
from wordrift.query.hits import Hits
from wordrift.query.lookup import forms_tagged
from wordrift.query.periods import OUTSIDE, STRADDLES
from wordrift.query.scope import Scope
from wordrift.query.usage_set import UsageSet
from wordrift.store.cells import Cells, cells_of
from wordrift.store.snapshot import Snapshot
from wordrift.store.vectors import nearest

EXACT_ROWS = 100_000  # up to here a full scan is quicker than building cells
_CHUNK = 1 << 17
_cells: WeakKeyDictionary[Snapshot, list[Cells]] = WeakKeyDictionary()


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
    """
    snapshot, query = scope.snapshot, unit(vector).astype(np.float32)
    passes = _filter(scope, within, without, period)
    # Other words' usages lie farther off and are strewn over more cells than a word's own.
    budget = max(int(12 * snapshot.rows**0.5), 30 * count) * (1 if without is None else 4)
    total = snapshot.rows if within is None else within.total
    if within is not None and (exact or total <= max(EXACT_ROWS, budget) or within.starts.shape[1] > 1):
        usages = within.all()
        return _best(usages[passes(usages.rows)], query, count)
    if exact or total <= EXACT_ROWS:
        chunks = (np.arange(start, min(start + _CHUNK, total)) for start in range(0, total, _CHUNK))
        rows = np.concatenate([_best(UsageSet(snapshot, own[passes(own)]), query, count)[0].rows for own in chunks])
    else:
        rows = _probe(snapshot, query, budget, passes)
    usages, similarities = _best(UsageSet(snapshot, rows), query, count)
    usages.periods = usages.gather("parts", scope.view.part_periods.__getitem__)
    return usages, similarities


def _best(usages: UsageSet, query: Floats, count: int) -> tuple[UsageSet, Floats]:
    if count and len(usages) > 2 * count + 16 and usages.members.shape[1] == 1:
        # Codes have unit length only to a rounding error, so a few spare ones go to the exact ordering.
        usages = usages[nearest(usages.codes(), query[None], 2 * count + 16, usages.snapshot.settings)[1][0]]
    similarities = (unit(usages.vectors()) @ query).clip(-1, 1)
    order = np.lexsort([usages.rows, -similarities])[:count]
    return usages[order], similarities[order]


def _filter(scope: Scope, within: Hits | None, without: Hits | None, period: int | None) -> Callable[[Array], Array]:
    view, excluded = scope.view, scope.state.excluded_rows

    def passes(rows: Array) -> Array:
        kept = np.ones(len(rows), bool) if within is None else within.covers(rows)
        if without is not None:
            kept &= ~without.covers(rows)
        if len(excluded):
            kept &= ~np.isin(rows, excluded)
        if within is None and not view.is_whole:
            periods = UsageSet(scope.snapshot, rows).gather("parts", view.part_periods.__getitem__)
            kept &= (periods != OUTSIDE) & (view.lists_straddlers | (periods != STRADDLES))
        if period is not None:
            kept &= UsageSet(scope.snapshot, rows).gather("parts", view.part_periods.__getitem__) == period
        if within is None and scope.pos:
            kept &= UsageSet(scope.snapshot, rows).gather("forms", tagged)
        return kept

    @cache
    def tagged(number: int) -> Array:
        return forms_tagged(scope, scope.snapshot.segments[number])

    return passes


def _probe(snapshot: Snapshot, query: Floats, budget: int, passes: Callable[[Array], Array]) -> Ints:
    """Rows of the nearest cells, as many cells as it takes for `budget` rows to pass the filter."""
    if snapshot not in _cells:
        _cells[snapshot] = [cells_of(segment, snapshot.settings) for segment in snapshot.segments]
    cells = _cells[snapshot]
    closeness = np.concatenate([own.centroids @ query for own in cells])
    sizes, firsts = (
        np.concatenate([np.diff(own.bounds) for own in cells]),
        starts_of(np.array([len(own.centroids) for own in cells])),
    )
    order = np.argsort(-closeness)
    reach = np.cumsum(sizes[order])
    found: list[Array] = []
    done, have, step = 0, 0, budget
    while have < budget and done < len(order):
        stop = int(np.searchsorted(reach, (reach[done - 1] if done else 0) + step)) + 1
        chosen = np.sort(order[done:stop])
        pieces = []
        for number, part in enumerate(np.split(chosen, np.searchsorted(chosen, firsts[1:-1]))):
            own = cells[number]
            pieces.append(own.rows[spread(own.bounds[part - firsts[number]], sizes[part])] + snapshot.bases[number])
        rows = np.concatenate(pieces)
        found.append(rows[passes(rows)])
        done, have, step = stop, have + len(found[-1]), min(step * 2, 1 << 21)
    return np.concatenate(found)
