"""Finds the centres of a word's clusters in a sample of its usages."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, unit
from wordrift.stats.clusterers import by_size, centres
from wordrift.stats.clustering.timing import Chronology, has_changed, turn

MOST_CLUSTERS = 8
_MOST_WITH_DATES = 10
_ROUNDS = 4
# Distances are 1 - cosine, for sense-tuned vectors. Groups this far apart, on average, are two clusters:
_PAIR_APART = 0.6  # even if one has only two usages
_APART = 0.52  # if each has three
_NEAR, _NEAR_RATIO = 0.38, 1.4  # if both are sizeable, and this many times as far apart as they are wide
_FEW, _FEW_RATIO = 5, 2.1  # or if one has only a few usages, this many times
_TIGHT_RATIO, _NOISE = 1.45, 0.06  # or however near, if both are sizeable and tight
_TWO_NAMES_RATIO = 1.3  # two bearers of one name lie closer than two senses
_SIZEABLE, _SIZEABLE_SHARE = 8, 0.04
# With other evidence, it is enough that their centres are this far apart.
_NAME_GAP, _DATED_GAP, _TELLING_GAP = 0.12, 0.16, 0.08
_ALL_CAPITALS, _NAME_CAPITALS, _OTHER_CAPITALS = 0.9, 0.75, 0.4
_DATED_Z, _DATED_SHIFT, _DATED_USAGES = 3.0, 0.45, 4


@dataclass
class Sample:
    """In random order. `scale` is how much wider this encoder's distances are than sense-tuned ones."""

    directions: Floats
    capitals: Array  # 1 for a usage that is written as a name, 0 for one that is not, 0.5 if there is no telling
    chronology: Chronology
    scale: float = 1.0

    @property
    def dates(self) -> Array:
        dates: Array = self.chronology.dates[self.chronology.owners]
        return dates

    @cached_property
    def has_changed(self) -> bool:
        return has_changed(self.directions, self.chronology)

    def are_distinct(self, smaller: int, apart: float, width: float) -> bool:
        apart, width = apart / self.scale, width / self.scale
        if self.is_sizeable(smaller):
            return apart > min(_APART, max(_NEAR, _NEAR_RATIO * width), _TIGHT_RATIO * (_NOISE + width))
        if smaller >= _FEW and apart > max(_NEAR, _FEW_RATIO * width):
            return True
        return smaller > 1 and apart > (_PAIR_APART if smaller == 2 else _APART)

    def is_sizeable(self, usages: int) -> bool:
        return usages >= max(_SIZEABLE, _SIZEABLE_SHARE * len(self.directions))


class _Pair:
    """Two groups of the sample, as candidates for two clusters."""

    def __init__(self, sample: Sample, first: Ints, second: Ints) -> None:
        self.sample, self.groups = sample, (first, second)
        self.smaller = min(len(first), len(second))
        means = [sample.directions[group].mean(0) for group in self.groups]
        # The mean cosine of two different members
        own = [(len(g) * float(m @ m) - 1) / max(len(g) - 1, 1) for g, m in zip(self.groups, means, strict=True)]
        across = float(means[0] @ means[1])
        self.apart, self.width = 1 - across, 1 - (own[0] + own[1]) / 2
        # The distance between the centres, free of the scatter that a small group leaves in its mean
        self.gap = (1 - across / np.sqrt(own[0] * own[1])) / sample.scale if min(own) > 0 else 0.0
        # How much of the scatter it takes away to keep them apart: Ward's criterion
        self.gain = float(((means[0] - means[1]) ** 2).sum()) * len(first) * len(second) / (len(first) + len(second))

    @property
    def is_distinct(self) -> bool:
        low, high = sorted(self.sample.capitals[group].mean() for group in self.groups)
        if high >= _NAME_CAPITALS and low <= _OTHER_CAPITALS and self.gap > _NAME_GAP:
            return True
        is_sizeable = self.sample.is_sizeable(self.smaller)
        if (
            low >= _ALL_CAPITALS
            and is_sizeable
            and self.apart > _TWO_NAMES_RATIO * (_NOISE * self.sample.scale + self.width)
        ):
            return True
        # A few strays are far from everything, each other too, but their centre is not.
        are_strays = not is_sizeable and self.gap < self.width / self.sample.scale
        return not are_strays and self.sample.are_distinct(self.smaller, self.apart, self.width)

    def is_dated(self, least_gap: float) -> bool:
        if self.smaller < _DATED_USAGES or self.gap <= least_gap:
            return False
        both = np.concatenate(self.groups)
        found = turn(self.sample.chronology.part(both), np.arange(len(both)) < len(self.groups[0]))
        return found.z > _DATED_Z and found.shift > _DATED_SHIFT and self.sample.has_changed


def fit_centres(sample: Sample, k: int | None = None) -> Floats:
    """A unit vector for each cluster: `k` of them, if it is given and the sample has as many different usages.

    Dates only choose among splits that the vectors alone propose, and only if the word has changed.
    """
    groups = _regrouped(sample, _branches(sample)[:MOST_CLUSTERS])
    while alike := [pair for pair in _pairs(sample, groups) if not pair.is_distinct]:
        groups = _joined(groups, min(alike, key=lambda pair: pair.apart))
    splits = [pair for group in groups for pair in _halvings(sample, group)]
    while len(groups) < (k or _MOST_WITH_DATES):
        if not (options := _worth_taking(sample, groups, splits) or (splits if k else [])):
            break
        best = max(options, key=lambda pair: pair.gain)
        whole = np.concatenate(best.groups)
        groups = [group for group in groups if group[0] not in whole] + list(best.groups)
        splits = [pair for pair in splits if pair.groups[0][0] not in whole]
        splits += [pair for group in best.groups for pair in _halvings(sample, group)]
    while k and len(groups) > k:
        groups = _joined(groups, min(_pairs(sample, groups), key=lambda pair: pair.gain))
    return _centres(sample, groups)


def halve(sample: Sample) -> Floats | None:
    """The centres of the best two parts, unless all the usages are the same."""
    everything: list[Ints] = [np.arange(len(sample.directions))]
    splits = list(_halvings(sample, everything[0]))
    if not (options := _worth_taking(sample, everything, splits) or splits):
        return None
    return _centres(sample, list(max(options, key=lambda pair: pair.gain).groups))


def _worth_taking(sample: Sample, groups: list[Ints], splits: list[_Pair]) -> list[_Pair]:
    if len(groups) < MOST_CLUSTERS and (distinct := [pair for pair in splits if pair.is_distinct]):
        return distinct
    if not (dated := [pair for pair in splits if pair.is_dated(_TELLING_GAP)]):
        return []
    # A fine split is taken only while no cluster shows the word's change.
    turns = [turn(sample.chronology, np.isin(np.arange(len(sample.directions)), group)) for group in groups]
    is_shown = any(each.z > _DATED_Z and each.shift > _DATED_SHIFT for each in turns)
    return [pair for pair in dated if not is_shown or pair.gap > _DATED_GAP]


def _branches(sample: Sample) -> list[Ints]:
    """The distinct branches of the average-linkage tree, largest first. Strays are in none."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    directions, count = sample.directions, len(sample.directions)
    if count < 4:
        return [np.arange(count)]
    tree = hierarchy.linkage((1 - squareform(directions @ directions.T, checks=False)).clip(min=0), "average")
    members, distances = [[usage] for usage in range(count)], [0.0] * count  # the sum over a branch's pairs
    parted: dict[int, list[int]] = {}
    for node, (left, right, apart, _) in enumerate(tree.tolist(), count):
        small, large = sorted((int(left), int(right)), key=lambda branch: len(members[branch]))
        few, many = len(members[small]), len(members[large])
        members.append(members[large] + members[small])
        distances.append(distances[small] + distances[large] + apart * few * many)
        width = distances[small] / max(1, few * (few - 1)) + distances[large] / max(1, many * (many - 1))
        holds_clusters = small in parted or (large in parted and few >= _SIZEABLE)
        if holds_clusters or sample.are_distinct(few, apart, width):
            parted[node] = parted.get(large, [large]) + parted.get(small, [small])
        elif large in parted:
            parted[node] = parted[large]
    root = len(members) - 1
    return sorted((np.array(members[node]) for node in parted.get(root, [root])), key=len, reverse=True)


def _halvings(sample: Sample, group: Ints) -> Iterator[_Pair]:
    """Two-means, started from each of the two main axes and from the capitals."""
    vectors = sample.directions[group]
    centred = vectors - vectors.mean(0)
    if not (np.abs(centred) > 1e-4).any():
        return
    axes = centred[np.argsort(-(centred * centred).sum(1), kind="stable")[:4]].T
    for _ in range(4):  # subspace iteration: a full decomposition would take most of a fit's time
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    for side in [*(centred @ axes[:, :2] > 0).T, sample.capitals[group] > 0.5]:
        for _ in range(8):
            if side.all() or not side.any():
                break
            means = unit(centres(vectors, side.astype(np.int64)))
            before, side = side, vectors @ (means[1] - means[0]) > 0
            if (side == before).all():
                break
        if side.any() and not side.all():
            yield _Pair(sample, group[~side], group[side])


def _centres(sample: Sample, groups: list[Ints]) -> Floats:
    return unit(np.array([sample.directions[group].mean(0) for group in groups]))


def _regrouped(sample: Sample, groups: list[Ints]) -> list[Ints]:
    """Strays join the nearest group, and the borders settle."""
    for _ in range(_ROUNDS):
        labels = by_size((sample.directions @ _centres(sample, groups).T).argmax(1))
        groups = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    return groups


def _pairs(sample: Sample, groups: list[Ints]) -> list[_Pair]:
    return [_Pair(sample, *pair) for pair in combinations(groups, 2)]


def _joined(groups: list[Ints], pair: _Pair) -> list[Ints]:
    rest = [group for group in groups if not any(group is own for own in pair.groups)]
    return [*rest, np.concatenate(pair.groups)]
