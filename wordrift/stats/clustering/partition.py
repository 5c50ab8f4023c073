"""Which cluster any vector belongs to, how surely, and how edits change that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, unit
from wordrift.stats.clustering.fitting import Sample

# Distances are 1 - cosine, for sense-tuned vectors.
_REACH, _REACH_RATIO, _ALLOWANCE = 0.25, 1.75, 0.05
_EXAMPLE_REACH, _EXAMPLE_BIAS = 0.3, 0.03  # one usage lies farther from its fellows than their centre does
_EXAMPLE_LEEWAY = 0.6
_SURE = 0.45  # how far a usage must lie from the border towards its own centre
# A first attestation is the one stray among many usages, so at a time when a cluster is unknown it takes more.
_OTHER_TIMES, _UNTIMELY_SURE, _UNTIMELY_REACH = 0.07, 0.7, 0.8
_TYPICAL_STRAYS = 0.02
_BIAS, _MOST_BIAS = 0.1, 0.3  # as shares of the distance to the next centre
_SHARED = 0  # in place of a cluster: the node's usages go on to the nearest example


class Rules(NamedTuple):
    """How definitions share out usages. A pin saves its own, so that new values here move none of its usages."""

    head_start: float  # times the log of a definition's place, since users begin with the commoner senses
    adopted: float  # a cluster this near to one of several definitions is shared among them


RULES = Rules(head_start=0.05, adopted=0.5)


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
    cluster: int = _SHARED
    children: list["Node"] = field(default_factory=list)
    is_example: bool = False
    is_claimed: bool = False  # by a definition
    vouches: bool = True  # whether being near it makes a usage sure


def example_at(direction: Floats, scale: float) -> Node:
    return Node(direction, _EXAMPLE_REACH * scale, _EXAMPLE_BIAS * scale)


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
        limit = max(_REACH * scale, usual + _ALLOWANCE * scale)
        nodes.append(node := Node(centre, round(min(limit, _REACH_RATIO * usual + _ALLOWANCE * scale), 4), bias))
        if len(typical := dates[(labels == label) & (distances <= usual)]):
            strays = int(_TYPICAL_STRAYS * len(typical))
            since, until = np.sort(typical)[[strays, -1 - strays]].tolist()
            node.since = since if np.mean(dates < since) > _OTHER_TIMES else None
            node.until = until if np.mean(dates > until) > _OTHER_TIMES else None
    return nodes


class Partition:
    """A usage goes to the nearest root, and on to the nearest child, so a split moves no usage of another cluster.

    An edit of a cluster that is not there does nothing: the edit that made it may have been undone.
    """

    def __init__(self, roots: Sequence[Node], scale: float, rules: Rules = RULES) -> None:
        self.roots = [replace(node, cluster=number) for number, node in enumerate(roots, 1)]
        self._rules = Rules(*(distance * scale for distance in rules))
        self.names: dict[int, str] = {}
        self.kept: set[int] = set()  # clusters that a user has shaped
        self._examples: list[Node] = []
        self._candidates: list[tuple[int, Node]] = []
        self._lures: list[Node] = []  # at each example that lies outside its own cluster, to draw usages to it
        self._head_starts: dict[int, float] = {}

    @property
    def numbers(self) -> list[int]:
        return sorted({leaf.cluster for leaf in self._leaves()} - {_SHARED})

    @property
    def spared(self) -> set[int]:
        """The clusters that a definition leaves alone, but for what earlier definitions gave them."""
        return self.kept | {cluster for cluster, name in self.names.items() if name}

    def clusters(self, directions: Floats) -> Ints:
        clusters = _descend(self.roots + self._lures, directions)
        if (shared := clusters == _SHARED).any():
            clusters[shared] = _descend(self._examples, directions[shared])
        return clusters

    def place(self, directions: Floats, dates: Array, chosen: Ints | None = None) -> Placement:
        """Where `chosen` has a cluster's number, and not 0, the usage is surely in that cluster."""
        chosen = np.zeros(len(directions), np.int64) if chosen is None else chosen
        clusters = np.where(chosen > 0, chosen, self.clusters(directions))
        nodes = [node for node in _nodes(self.roots + self._examples) if node.vouches]
        centres = np.array([node.vector for node in nodes])
        numbers = np.array([-1 if node.children else node.cluster for node in nodes])
        cosines, is_own = directions @ centres.T, clusters[:, None] == numbers
        own = np.where(is_own, cosines, -1)
        nearest, similarity = own.argmax(1), own.max(1)
        since = np.array([-np.inf if node.since is None else node.since for node in nodes])
        until = np.array([np.inf if node.until is None else node.until for node in nodes])
        is_untimely = ((dates < since[nearest]) | (dates > until[nearest]))[:, None]
        reaches = np.array([node.reach for node in nodes]) * np.where(is_untimely, _UNTIMELY_REACH, 1)
        # Much of the distance between two examples is their own scatter.
        leeway = np.where([node.is_example for node in nodes], _EXAMPLE_LEEWAY, 1)
        gaps = (1 - centres @ centres.T) * np.outer(leeway, leeway)
        margins = gaps[nearest] * np.where(is_untimely, _UNTIMELY_SURE, _SURE)
        is_near, is_clear = (own >= 1 - reaches).any(1), similarity[:, None] - cosines >= margins
        for number in self.numbers:
            rivals = set(map(id, _rivals(self.roots + self._examples, number)))
            is_clear[clusters == number] |= np.array([id(node) not in rivals for node in nodes])
        return Placement(clusters, similarity, ~(is_near & is_clear.all(1)) & (chosen == 0))

    def name(self, cluster: int, name: str) -> None:
        if cluster in self.numbers:
            self.names[cluster] = name

    def merge(self, clusters: Sequence[int]) -> None:
        """The first gives its number, and the first that has a name gives that."""
        names = [self.names.pop(cluster, "") for cluster in clusters]
        for leaf in self._leaves():
            if leaf.cluster in clusters:
                leaf.cluster, leaf.is_claimed = clusters[0], False
        self._candidates = [(clusters[0] if own in clusters else own, example) for own, example in self._candidates]
        self.kept.add(clusters[0])
        self.name(clusters[0], next(filter(None, names), ""))

    def split(self, cluster: int, new: int, parts: Sequence[Node]) -> None:
        for leaf in self._leaves():
            if leaf.cluster == cluster:
                leaf.children = [replace(part, cluster=own) for part, own in zip(parts, (cluster, new), strict=True)]

    def define(self, cluster: int, name: str, examples: Sequence[Node], spared: Sequence[int] = ()) -> None:
        """The examples draw usages to them, and take over the unnamed clusters that they stand for.

        `spared` are those that were spared when the definition was made, whatever has been undone since.
        """
        mean = unit(np.array([example.vector for example in examples]).mean(0))
        examples = [*examples, replace(examples[0], vector=mean)] if len(examples) > 1 else examples
        behind = self._rules.head_start * math.log(1 + len(self._head_starts))
        bias = self._head_starts.setdefault(cluster, -behind)
        self._examples += [replace(example, cluster=cluster, bias=bias, is_example=True) for example in examples]
        self._candidates += [(cluster, example) for example in examples]
        self.names[cluster] = name
        self._claim(self.spared | set(spared))
        around = _descend(self.roots, np.array([example.vector for _, example in self._candidates]))
        self._lures = [example for (own, example), at in zip(self._candidates, around, strict=True) if at != own]

    def _claim(self, spared: set[int]) -> None:
        """A cluster with one definition in it goes to that whole. With several, each usage goes to the nearest.

        An example beyond a cluster's reach is not in it: that is how a user picks out a sense that the fit missed.
        """
        leaves, examples = list(_leaves(self.roots)), list(_leaves(self._examples))
        owners = np.array([example.cluster for example in examples])
        distances = 1 - np.array([each.vector for each in examples]) @ np.array([each.vector for each in leaves]).T
        for leaf, own in zip(leaves, distances.T, strict=True):
            if leaf.cluster in spared and not leaf.is_claimed:
                continue
            inside = set(owners[(own <= distances.min(1)) & (own <= leaf.reach)].tolist())
            # One definition says nothing of the other clusters. Several are a user's own set of senses.
            is_near = len(set(owners)) > 1 and own.min() <= self._rules.adopted
            if inside or is_near:
                leaf.is_claimed, leaf.vouches = True, len(inside) == 1
                leaf.cluster = inside.pop() if leaf.vouches else _SHARED

    def _leaves(self) -> list[Node]:
        return list(_leaves(self.roots + self._examples))


def _leaves(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from _leaves(node.children) if node.children else [node]


def _nodes(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _nodes(node.children)


def _rivals(nodes: Sequence[Node], cluster: int) -> Iterator[Node]:
    """What a cluster's usages must be clear of. Another that was split counts whole, so the split casts no doubt."""
    for node in nodes:
        is_other = all(leaf.cluster not in (cluster, _SHARED) for leaf in _leaves([node]))
        yield from [node] if is_other else _rivals(node.children, cluster)


def _descend(nodes: Sequence[Node], directions: Floats) -> Ints:
    biases = np.array([node.bias for node in nodes], np.float32)
    nearest = (directions @ np.array([node.vector for node in nodes]).T + biases).argmax(1)
    clusters: Ints = np.array([node.cluster for node in nodes])[nearest]
    for place, node in enumerate(nodes):
        if node.children:
            clusters[nearest == place] = _descend(node.children, directions[nearest == place])
    return clusters
