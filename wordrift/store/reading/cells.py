"""The coarse level of search: a segment's rows grouped by nearest centroid, with no second copy of the vectors."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, starts_of, unit
from wordrift.compute.vector_codes import decode
from wordrift.store.cache import cached
from wordrift.store.manifest import Settings
from wordrift.store.segment import VECTORS, Segment
from wordrift.store.snapshot import Snapshot
from wordrift.store.vectors import centroids, coded_index, knn, search_one

_CELL_ROWS = 500
_SEGMENT_CELLS = 9000
_MAX_FLAT_CELLS = 128
_TRAINING_ROWS = 40  # for each centroid
_CHUNK = 1 << 16


class Cells(NamedTuple):
    centroids: Floats
    bounds: Array  # cell i holds rows[bounds[i]:bounds[i + 1]]
    rows: Array


class Coarse:
    """The cells of all segments together."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._cells = [cells_of(segment, snapshot.settings) for segment in snapshot.segments]
        self._centroids = coded_index(np.concatenate([cells.centroids for cells in self._cells]))
        self._sizes = np.concatenate([np.diff(cells.bounds) for cells in self._cells])
        self._firsts = starts_of(np.array([len(cells.centroids) for cells in self._cells]))

    def outwards(self, query: Floats, step: int) -> Iterator[list[tuple[int, Array]]]:
        """Batches of segments' rows, nearest cells first. The first has `step` rows, and later ones grow slowly."""
        seen, count, taken = np.zeros(len(self._sizes), bool), 0, 0
        order: Array = np.empty(0, np.int64)
        while count < len(seen):
            if not len(order):  # ranking every cell would take longer than most searches
                ranked = search_one(self._centroids, query, min(len(seen), max(8 * count, 1 + step // 50)))[1]
                order = ranked[~seen[ranked]]
            wanted_rows = taken // 2 if taken else step
            enough = np.cumsum(self._sizes[order]).searchsorted(wanted_rows) + 1
            chosen, order = order[:enough], order[enough:]
            seen[chosen] = True
            count += len(chosen)
            taken += int(self._sizes[chosen].sum())
            chosen.sort()
            edges = chosen.searchsorted(self._firsts).tolist()
            yield [(i, self._rows(i, chosen[a:b])) for i, (a, b) in enumerate(pairwise(edges)) if a < b]

    def _rows(self, segment: int, chosen: Array) -> Array:
        cells = self._cells[segment]
        bounds = cells.bounds[(chosen - self._firsts[segment])[:, None] + (0, 1)].tolist()
        return np.concatenate([cells.rows[start:stop] for start, stop in bounds])


def cells_of(segment: Segment, settings: Settings) -> Cells:
    """Built on first use. The key is the vectors' checksum, so an append leaves the old segments' cells valid."""
    key = segment.entry.files[VECTORS].sha256
    return Cells(**cached("cells", key, lambda: _build(segment, settings)._asdict()))


def _build(segment: Segment, settings: Settings) -> Cells:
    """A frequent word has cells of its own, which are far tighter than mixed ones. The other words share theirs."""
    generator = np.random.default_rng(0)

    def vectors(rows: Array) -> Floats:
        return unit(decode(segment.codes(rows).view(settings.code)))

    def split(rows: Array, count: int) -> tuple[Floats, list[Array]]:
        training = np.sort(generator.choice(rows, min(len(rows), count * _TRAINING_ROWS), replace=False))
        means = centroids(vectors(training), count)
        chunks = (rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK))
        owners = np.concatenate([knn(vectors(chunk), means, 1)[1][:, 0].astype(np.int16) for chunk in chunks])
        sizes = np.bincount(owners, minlength=count)
        groups = np.split(rows[np.argsort(owners, kind="stable")], np.cumsum(sizes)[:-1])
        return means[sizes > 0], [group for group in groups if len(group)]

    def divide(rows: Array) -> list[tuple[Floats, list[Array]]]:
        """Two levels of k-means cost the square root of one flat level with as many cells."""
        count = 1 + len(rows) // cell_rows
        branches = split(rows, int(count**0.5))[1] if count > _MAX_FLAT_CELLS else [rows]
        return [split(branch, 1 + len(branch) // cell_rows) for branch in branches]

    every, sizes = np.arange(segment.entry.rows, dtype=np.uint32), np.diff(segment.word_rows)
    if not len(every):
        return Cells(np.empty((0, settings.dimensions), np.float32), np.zeros(1, np.int64), every)
    cell_rows = max(_CELL_ROWS, len(every) // _SEGMENT_CELLS)
    frequent = [every[slice(*segment.word_rows[word : word + 2])] for word in np.flatnonzero(sizes >= cell_rows)]
    rare = every[np.repeat(sizes < cell_rows, sizes)]
    leaves = [leaf for rows in (*frequent, rare) if len(rows) for leaf in divide(rows)]
    cells = [cell for _, leaf_cells in leaves for cell in leaf_cells]
    bounds = starts_of(np.array([len(cell) for cell in cells]))
    return Cells(np.concatenate([means for means, _ in leaves]), bounds, np.concatenate(cells))
