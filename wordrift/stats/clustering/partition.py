"""Which cluster any vector belongs to, how surely, and how edits change that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, unit
from wordrift.stats.clustering.fitting import Sample

# Distances are 1 - cosine, for sense-tuned vectors.
EXAMPLE_REACH, EXAMPLE_BIAS = 0.35, 0.03  # one usage lies farther from its fellows than their centre does
_REACH_RATIO, _REACH_ALLOWANCE, _LEAST_ALLOWANCE = 1.75, 0.05, 0.1
_SURE = 0.45  # how far a usage must lie from the border towards its own centre
# A first attestation is the one stray among many usages, so at a time when a cluster is unknown it takes more.
_OTHER_TIMES, _UNTIMELY_SURE, _UNTIMELY_REACH = 0.15, 0.65, 0.8
_BIAS, _MOST_BIAS = 0.1, 0.3  # as shares of the distance to the next centre
_CLAIMED, _ADOPTED, _EARLIER = 0.22, 0.5, 0.05


class Placement(NamedTuple):
    clusters: Ints
    similarity: Floats  # to the nearest centre of its cluster
    doubtful: Array


@dataclass
class Node:
    vector: Floats
    reach: float  # a usage that is farther away is doubtful
    bias: float  # added to its cosines when usages choose among nodes
    since: int | None = None  # the dates of its typical usages, where much of the word's history lies beyond them
    until: int | None = None
    cluster: int = 0
    children: list["Node"] = field(default_factory=list)
    is_example: bool = False
    is_claimed: bool = False  # by a definition
    vouches: bool = True  # whether being near it makes a usage sure


def nodes_at(centres: Floats, sample: Sample) -> list[Node]:
    """Measured on a sample. Borders lie nearer to the smaller cluster, as the odds would have it."""
    cosines, scale, dates = sample.directions @ centres.T, sample.scale, sample.dates
    labels, distances = cosines.argmax(1), 1 - cosines.max(1)
    sizes = np.bincount(labels, minlength=len(centres)).clip(min=1)
    gaps = (1 - centres @ centres.T + np.eye(len(centres))).min(1)
    biases = gaps * np.maximum(_BIAS * np.log(sizes / sizes.max()), -_MOST_BIAS)
    nodes = []
    for label, (centre, bias) in enumerate(zip(centres, biases.round(4).tolist(), strict=True)):
        usual = float(np.median(distances[labels == label])) if label in labels else 0.0
        limit = max(EXAMPLE_REACH * scale, usual + _LEAST_ALLOWANCE * scale)
        nodes.append(node := Node(centre, round(min(limit, _REACH_RATIO * usual + _REACH_ALLOWANCE * scale), 4), bias))
        if len(typical := dates[(labels == label) & (distances <= usual)]):
            node.since = int(typical.min()) if np.mean(dates < typical.min()) > _OTHER_TIMES else None
            node.until = int(typical.max()) if np.mean(dates > typical.max()) > _OTHER_TIMES else None
    return nodes


class Partition:
    """A usage goes to the nearest root, and on to the nearest child, so a split moves no usage of another cluster.

    An edit of a cluster that is not there does nothing: the edit that made it may have been undone.
    """

    def __init__(self, roots: Sequence[Node], scale: float) -> None:
        self.roots = [replace(node, cluster=number) for number, node in enumerate(roots, 1)]
        self.scale = scale
        self.names: dict[int, str] = {}
        self.kept: set[int] = set()  # clusters that a user has shaped, which no definition takes over
        self._definitions: list[tuple[int, Floats]] = []

    @property
    def numbers(self) -> list[int]:
        return sorted({leaf.cluster for leaf in _leaves(self.roots)})

    def clusters(self, directions: Floats) -> Ints:
        return _descend(self.roots, directions)

    def place(self, directions: Floats, dates: Array, chosen: Ints | None = None) -> Placement:
        """Where `chosen` has a cluster's number, and not 0, the usage is surely in that cluster."""
        chosen = np.zeros(len(directions), np.int64) if chosen is None else chosen
        clusters = np.where(chosen > 0, chosen, self.clusters(directions))
        leaves = [leaf for leaf in _leaves(self.roots) if leaf.vouches]
        centres, numbers = np.array([leaf.vector for leaf in leaves]), np.array([leaf.cluster for leaf in leaves])
        cosines, is_own = directions @ centres.T, clusters[:, None] == numbers
        own = np.where(is_own, cosines, -1)
        nearest, similarity = own.argmax(1), own.max(1)
        since = np.array([-np.inf if leaf.since is None else leaf.since for leaf in leaves])
        until = np.array([np.inf if leaf.until is None else leaf.until for leaf in leaves])
        is_untimely = ((dates < since[nearest]) | (dates > until[nearest]))[:, None]
        reaches = np.array([leaf.reach for leaf in leaves]) * np.where(is_untimely, _UNTIMELY_REACH, 1)
        margins = (1 - centres @ centres.T)[nearest] * np.where(is_untimely, _UNTIMELY_SURE, _SURE)
        is_near, is_clear = (own >= 1 - reaches).any(1), is_own | (similarity[:, None] - cosines >= margins)
        return Placement(clusters, similarity, ~(is_near & is_clear.all(1)) & (chosen == 0))

    def name(self, cluster: int, name: str) -> None:
        if cluster in self.numbers:
            self.names[cluster] = name

    def merge(self, clusters: Sequence[int]) -> None:
        """The first gives its number, and the first that has a name gives that."""
        names = [self.names.pop(cluster, "") for cluster in clusters]
        for leaf in _leaves(self.roots):
            if leaf.cluster in clusters:
                leaf.cluster = clusters[0]
        self._definitions = [(clusters[0] if own in clusters else own, each) for own, each in self._definitions]
        self.kept.add(clusters[0])
        self.name(clusters[0], next(filter(None, names), ""))

    def split(self, cluster: int, new: int, parts: Sequence[Node]) -> None:
        for leaf in list(_leaves(self.roots)):
            if leaf.cluster == cluster:
                leaf.children = [replace(part, cluster=own) for part, own in zip(parts, (cluster, new), strict=True)]

    def define(self, cluster: int, name: str, examples: Sequence[Node]) -> None:
        """The examples draw usages to them, and take over the unnamed clusters that they stand for."""
        vectors = np.array([example.vector for example in examples])
        mean = [replace(examples[0], vector=unit(vectors.mean(0)))] if len(examples) > 1 else []
        self.roots += [replace(node, cluster=cluster, is_example=True) for node in (*examples, *mean)]
        self.names[cluster] = name
        self._definitions += [(cluster, vector) for vector in vectors]
        self._claim()

    def _claim(self) -> None:
        leaves = [leaf for leaf in _leaves(self.roots) if not leaf.is_example]
        owners = np.array([cluster for cluster, _ in self._definitions])
        distances = 1 - np.array([vector for _, vector in self._definitions]) @ np.array([n.vector for n in leaves]).T
        for place, leaf in enumerate(leaves):
            if leaf.cluster in self.kept or (self.names.get(leaf.cluster) and not leaf.is_claimed):
                continue
            own = distances[:, place]
            inside = (own <= distances.min(1)) & (own <= max(leaf.reach, _CLAIMED * self.scale))
            # One definition says nothing of the other clusters. Several are a user's own set of senses.
            near = (own <= _ADOPTED * self.scale) & (len(set(owners)) > 1)
            if len(rivals := np.flatnonzero(inside if inside.any() else near)):
                # Between examples that are about as near, the earlier keeps what it has.
                winner = rivals[np.argmax(own[rivals] <= own[rivals].min() + _EARLIER * self.scale)]
                leaf.cluster, leaf.is_claimed, leaf.vouches = int(owners[winner]), True, bool(inside.any())


def _leaves(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from _leaves(node.children) if node.children else [node]


def _descend(nodes: Sequence[Node], directions: Floats) -> Ints:
    biases = np.array([node.bias for node in nodes], np.float32)
    nearest = (directions @ np.array([node.vector for node in nodes]).T + biases).argmax(1)
    clusters: Ints = np.array([node.cluster for node in nodes])[nearest]
    for place, node in enumerate(nodes):
        if node.children:
            clusters[nearest == place] = _descend(node.children, directions[nearest == place])
    return clusters
