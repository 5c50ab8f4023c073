"""A word's clusters as a rule that places any of its usages: fitted or pinned, with the user's edits applied."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from wordrift.compute.arrays import Ints, next_at_least, unit
from wordrift.errors import QueryError
from wordrift.query.clusters.fit import Population, Space
from wordrift.query.clusters.methods import Clusterer
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.stats.clustering.groupings import centres, squared_distances
from wordrift.stats.clustering.partition import Partition, Placement
from wordrift.store.edits import Anchor, ClusterEdit, Define, Merge, Move, Name, Pin, Split
from wordrift.store.reading.anchors import anchored_rows
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

_CHUNK = 20_000


def revision_of(pin: Pin, edits: Sequence[ClusterEdit]) -> str:
    shape = [centre.vector for centre in pin.centres], [msgspec.structs.replace(edit, pin=0) for edit in edits]
    return hashlib.sha256(msgspec.json.encode(shape)).hexdigest()[:10]


class Model:
    """Clusters go by the numbers that users see."""

    word: str
    sample: Usages  # what the clusters are fitted to and labelled from, in random order
    numbers: list[int]
    names: dict[int, str]
    converged = True
    revision: str | None = None

    def place(self, usages: Usages) -> Placement:
        chunks = [self._place(usages[start : start + _CHUNK]) for start in range(0, max(1, len(usages)), _CHUNK)]
        return Placement(*map(np.concatenate, zip(*chunks, strict=True)))

    def check(self, cluster: int) -> None:
        if cluster not in self.numbers:
            listed = ", ".join(map(str, self.numbers[:30]))
            raise QueryError(f'"{self.word}" has no cluster {cluster}; its clusters are {listed}.')

    @cached_property
    def cores(self) -> dict[int, Usages]:
        """Each cluster's sure usages in the sample or, if it has none, any."""
        clusters, _, doubtful = self.place(self.sample)
        sure = {number: (clusters == number) & ~doubtful for number in self.numbers}
        return {number: self.sample[own if own.any() else clusters == number] for number, own in sure.items()}

    def _place(self, usages: Usages) -> Placement:
        raise NotImplementedError


class DefaultModel(Model):
    def __init__(self, word: str, population: Population, pin: Pin, edits: Sequence[ClusterEdit] = ()) -> None:
        self.word, self.population, self.pin, self.edits = word, population, pin, edits
        self.space = Space(population.scope, pin)
        self._partition = Partition(list(map(self.space.node, pin.centres)), self.space.scale, self.space.rules)
        self._moved: dict[Anchor, int] = {}
        for edit in edits:
            self._apply(edit)
        self.numbers = self._partition.numbers
        self.names = {number: name for number, name in self._partition.names.items() if name}
        self.spared = sorted(self._partition.spared)
        self.revision = revision_of(pin, edits)

    @cached_property
    def sample(self) -> Usages:  # type: ignore[override]
        return self.population.sample

    def _apply(self, edit: ClusterEdit) -> None:
        partition, cluster = self._partition, edit.cluster
        match edit:
            case Name():
                partition.name(cluster, edit.name)
            case Merge() if len(merged := [each for each in (cluster, *edit.others) if each in partition.numbers]) > 1:
                partition.merge(merged)
                self._moved = {usage: merged[0] if own in merged else own for usage, own in self._moved.items()}
            case Split():
                partition.split(cluster, edit.new, list(map(self.space.node, edit.centres)))
            case Define():
                partition.define(cluster, edit.name, list(map(self.space.node, edit.examples)), edit.spared)
                self._moved |= {usage: cluster for example in edit.examples for usage in example.usages}
            case Move() if cluster in partition.numbers:
                partition.kept.add(cluster)
                self._moved |= dict.fromkeys(edit.usages, cluster)

    @cached_property
    def _moved_rows(self) -> tuple[Ints, Ints]:
        """Rows, and the clusters that the user put them in."""
        rows = anchored_rows(self.population.scope.snapshot, list(self._moved)).tolist()
        pairs = zip(rows, self._moved.values(), strict=True)
        found = {-1: 0} | {row: cluster for row, cluster in pairs if cluster in self.numbers}
        return np.array(list(found)), np.array(list(found.values()))

    def _place(self, usages: Usages) -> Placement:
        chosen = None
        if self._moved:
            rows, clusters = self._moved_rows
            twins = next_at_least(rows, usages.rows)
            chosen = np.where(rows[twins] == usages.rows, clusters[twins], 0)
        dates = self.population.scope.documents.first_days[usages.parts]
        return self._partition.place(self.space.directions(usages.vectors()), dates, chosen)


class PublishedModel(Model):
    """Fitted within the filters, as in the paper. The sample keeps its labels, and no usage is doubtful."""

    def __init__(self, scope: Scope, word: str, hits: UsageRanges, method: Clusterer) -> None:
        self.word, self.sample, self.names = word, plain_sample(scope, hits, method.max_usages), {}
        vectors = self.sample.vectors()
        self._labels, self.converged = method.cluster(scope, vectors)
        self._means = centres(vectors, self._labels)
        self.numbers = list(range(1, len(self._means) + 1))

    def _place(self, usages: Usages) -> Placement:
        vectors, twins = usages.vectors(), next_at_least(self.sample.rows, usages.rows)
        nearest = squared_distances(vectors, self._means).argmin(1)
        labels = np.where(self.sample.rows[twins] == usages.rows, self._labels[twins], nearest)
        return Placement(labels + 1, (unit(vectors) * unit(self._means)[labels]).sum(1), np.zeros(len(usages), bool))
