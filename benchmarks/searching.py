"""Search against an exact FAISS scan of the same codes: python benchmarks/searching.py INDEX..."""

import statistics
import sys
from functools import partial

import faiss
import numpy as np
from harness import header, ms, row, seconds

import wordrift
from wordrift.compute.arrays import unit
from wordrift.query.lookup import find_key
from wordrift.query.search import neighbours
from wordrift.store.reading.usages import Usages

QUERIES = 200


def truth(scope, queries, allowed):
    """Each query's tenth best cosine among the allowed rows, by brute force."""
    best = np.full((len(queries), 10), -1, np.float32)
    for start in range(0, scope.snapshot.rows, 50_000):
        usages = Usages(scope.snapshot, np.arange(start, min(start + 50_000, scope.snapshot.rows)))
        cosines = np.where(allowed(usages), queries @ unit(usages.vectors()).T, -1)
        for number in np.flatnonzero(cosines.max(1) > best[:, 0]):
            best[number] = np.sort(np.append(best[number], cosines[number][cosines[number] > best[number, 0]]))[-10:]
    return best[:, 0]


def measure(path, filters):
    index = wordrift.open(path)
    whole = index.scope()
    starts = Usages(whole.snapshot, np.random.default_rng(1).integers(whole.snapshot.rows, size=QUERIES))
    queries = unit(starts.vectors())
    first = seconds(lambda: neighbours(whole, queries[0], 10))
    scans = [faiss.read_index(str(s.vector_file), faiss.IO_FLAG_MMAP_IFC) for s in whole.snapshot.segments]
    last = whole.labels[-1]
    cases = {"none": (whole, False), f"period {last}": (index.scope(periods=last), False), "other words": (whole, True)}
    for name, (scope, others) in list(cases.items())[: None if filters else 1]:
        left_out = [find_key(whole, word) if others else None for word in starts.words]

        def allowed(usages, scope=scope, left_out=left_out):
            inside = scope.timeline.part_periods[usages.parts] >= 0
            return inside if left_out[0] is None else np.array([~hits.covers(usages.rows) for hits in left_out])

        searches = [partial(neighbours, scope, q, 10, without=w) for q, w in zip(queries, left_out, strict=True)]
        tenths = truth(scope, queries, allowed)
        recalls = [(search()[1] >= tenth - 1e-6).mean() for search, tenth in zip(searches, tenths, strict=True)]
        # In a pass of their own, so that no search finds its rows in the processor's cache.
        took = statistics.mean(seconds(lambda search=search: search()[0].records()) for search in searches)
        exact = min(seconds(lambda: [scan.search(queries[:1], 10) for scan in scans]) for _ in range(4))
        row(
            f"{whole.snapshot.rows:,}",
            name,
            f"{np.mean(recalls):.3f}",
            ms(took),
            ms(exact),
            f"{exact / took:.0f}x",
            f"{first:.0f}",
        )


def report(paths, filters=False):
    header("occurrences", "filter", "recall at 10", "ms", "exact scan ms", "ratio", "seconds for the first search")
    for path in paths:
        measure(path, filters)


if __name__ == "__main__":
    report(sys.argv[1:], filters=True)
