"""A word's clusters: found on a sample, changed by the user's edits, and extended to any other usage."""

from dataclasses import dataclass

import numpy as np

from wordrift.compute.arrays import Floats, Ints, next_at_least, unit
from wordrift.corpus.text.words import word_key
from wordrift.errors import QueryError
from wordrift.query.clusters.methods import Clusterer, cluster_method
from wordrift.query.lookup import find_some
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.stats.clusterers import by_size, centres, squared_distances
from wordrift.store.reading.ids import rows_of
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

SAMPLE = 1000
_CHUNK = 50_000


@dataclass
class Clustering:
    """Labels count from 0 here, and from 1 wherever a user sees them."""

    scope: Scope
    word: str
    method: Clusterer
    hits: UsageRanges
    sample: Usages
    vectors: Floats  # those that the method saw
    found: Ints  # the sample's labels before edits
    converged: bool
    merged: Ints  # what each found cluster became
    names: dict[int, str]

    @property
    def labels(self) -> Ints:
        return self.merged[self.found]

    @property
    def count(self) -> int:
        return int(self.merged.max()) + 1

    def label_of(self, number: int) -> int:
        if not 1 <= number <= self.count:
            raise QueryError(f'"{self.word}" has no cluster {number}; its clusters are 1 to {self.count}.')
        return number - 1

    def assign(self, usages: Usages) -> tuple[Ints, Floats]:
        """Each usage's label, and its cosine to the centre of that cluster. The sample keeps its labels."""
        means = centres(self.vectors, self.found)
        labels, typicality = np.empty(len(usages), np.int64), np.empty(len(usages), np.float32)
        for start in range(0, len(usages), _CHUNK):
            chunk = usages[start : start + _CHUNK]
            vectors = self.method.space(self.scope, chunk)
            cosines = unit(vectors) @ unit(means).T
            nearest = squared_distances(vectors, means).argmin(1) if self.method.published else cosines.argmax(1)
            twin = next_at_least(self.sample.rows, chunk.rows)
            nearest = np.where(self.sample.rows[twin] == chunk.rows, self.found[twin], nearest)
            labels[start : start + _CHUNK] = self.merged[nearest]
            typicality[start : start + _CHUNK] = cosines[np.arange(len(chunk)), nearest]
        return labels, typicality

    def members(self, label: int) -> Usages:
        """The sample's usages in a cluster, most typical first."""
        own = np.flatnonzero(self.labels == label)
        vectors = unit(self.vectors[own])
        return self.sample[own[np.argsort(-vectors @ vectors.mean(0), kind="stable")]]


def edit_key(word: str) -> str:
    return ",".join(sorted({word_key(" ".join(variant.split())) for variant in word.split(",")}))


def cluster_word(scope: Scope, word: str, method: str | None = None, k: int | None = None) -> Clustering:
    return cluster_hits(scope, word, find_some(scope, word), cluster_method(method, k))


def cluster_hits(scope: Scope, word: str, hits: UsageRanges, method: Clusterer) -> Clustering:
    sample = plain_sample(scope, hits, method.max_usages if method.published else SAMPLE)
    vectors = method.space(scope, sample)
    found, converged = method.cluster(scope, vectors)
    clustering = Clustering(
        scope, word, method, hits, sample, vectors, found, converged, np.arange(found.max() + 1), {}
    )
    _apply_edits(clustering)
    return clustering


def _apply_edits(clustering: Clustering) -> None:
    edits = clustering.scope.edits.clusters.get(edit_key(clustering.word), [])
    if not edits:
        return
    snapshot, merged = clustering.scope.snapshot, clustering.merged.copy()
    names: dict[int, str] = {}
    groups = [group for edit in edits for group in edit.groups]
    rows = iter(np.split(rows_of(snapshot, [i for g in groups for i in g]), np.cumsum([len(g) for g in groups])))
    for edit in edits:
        targets = [_majority(clustering, next(rows)) for _ in edit.groups]
        if found := [target for target in targets if target is not None]:
            merged[np.isin(merged, merged[found])] = merged[found[0]]
            if edit.name is not None:
                names.pop(found[0], None)
                names[found[0]] = edit.name
    clustering.merged[clustering.found] = by_size(merged[clustering.found])
    latest = {int(clustering.merged[label]): name for label, name in names.items()}
    clustering.names = {label: name for label, name in latest.items() if name}


def _majority(clustering: Clustering, rows: Ints) -> int | None:
    """The cluster that these usages fall in, unless their use is absent under the present filters."""
    usages = Usages(clustering.scope.snapshot, rows[rows >= 0])
    if not len(usages):
        return None
    labels, typicality = clustering.assign(usages)
    label = int(np.bincount(labels).argmax())
    members = unit(clustering.vectors[clustering.found == label])
    usual = np.quantile(members @ unit(members.mean(0)), 0.1)
    return label if np.median(typicality[labels == label]) >= usual - 1e-3 else None
