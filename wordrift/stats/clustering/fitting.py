"""Finds the centres of a word's clusters in a sample of its usages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, unit
from wordrift.stats.clustering.groupings import by_size, centres
from wordrift.stats.clustering.timing import Chronology, has_changed, turn

MOST_CLUSTERS = 8
_MOST_WITH_DATES = 10
# Distances are 1 - cosine, for sense-tuned vectors.
_SEED_CUT = 0.35
_SEPARATE, _FEW_PENALTY = 0.2, 0.4  # the penalty is divided by the root of the smaller group's size
_TIGHT_RATIO, _TIGHT_GAP = 1.2, 0.1  # nearer groups part if they are sizeable, and this much farther apart than wide
_KNOT, _KNOTS = 0.06, 100
_NAME_RATIO = 0.9  # a name lies closer to another of its bearers than two senses do
_SIZEABLE, _SIZEABLE_SHARE = 8, 0.04
# With other evidence, it is enough that their centres are this far apart.
_NAME_GAP, _DATED_GAP = 0.12, 0.06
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

    def shift(self, groups: Sequence[Ints]) -> float:
        """The most that the share of any of these groups surely moves over time."""
        turns = (turn(self.chronology, np.isin(np.arange(len(self.directions)), group)) for group in groups)
        return max((each.shift for each in turns if each.z > _DATED_Z), default=0.0)

    def is_sizeable(self, usages: int) -> bool:
        return usages >= max(_SIZEABLE, _SIZEABLE_SHARE * len(self.directions))


class _Distances(NamedTuple):
    """Between each two of some groups, on the scale of sense-tuned vectors."""

    widths: Floats  # of each group: the mean distance between two of its members
    gaps: Floats  # between centres, free of the scatter that a small group leaves in its mean
    separations: Floats  # midway between the gap and the mean distance of their members, less for a few usages

    @classmethod
    def of(cls, products: Floats, sizes: Ints, scale: float) -> "_Distances":
        """`products` are the dot products of the groups' sums."""
        across = products / np.outer(sizes, sizes)
        own = np.where(sizes > 1, (products.diagonal() - sizes) / np.maximum(sizes * (sizes - 1), 1), 1).clip(min=0.01)
        gaps = (1 - across / np.sqrt(np.outer(own, own))) / scale
        separations = (gaps + (1 - across) / scale) / 2 - _FEW_PENALTY / np.sqrt(np.minimum.outer(sizes, sizes))
        return cls((1 - own) / scale, gaps, separations)


class _Pair:
    """Two groups of the sample, as candidates for two clusters."""

    def __init__(self, sample: Sample, first: Ints, second: Ints) -> None:
        self.sample, self.groups = sample, (first, second)
        sums, sizes = _sums(sample, self.groups)
        widths, gaps, separations = _Distances.of(sums @ sums.T, sizes, sample.scale)
        self.smaller, self.width, self.gap, self.separation = sizes.min(), widths.max(), gaps[0, 1], separations[0, 1]
        # How much of the scatter it takes away to keep them apart: Ward's criterion
        self.gain = float(((sums[0] / sizes[0] - sums[1] / sizes[1]) ** 2).sum() * sizes.prod() / sizes.sum())

    @property
    def is_distinct(self) -> bool:
        low, high = sorted(self.sample.capitals[group].mean() for group in self.groups)
        if self.smaller < 2:
            return False
        if high >= _NAME_CAPITALS and low <= _OTHER_CAPITALS and self.gap > _NAME_GAP:
            return True
        ratio = _NAME_RATIO if high >= _ALL_CAPITALS else _TIGHT_RATIO
        are_tight = self.sample.is_sizeable(self.smaller) and self.gap > max(_TIGHT_GAP, ratio * self.width)
        return bool(are_tight or self.separation > _SEPARATE)

    @property
    def shows_change(self) -> bool:
        """Whether one takes over from the other, on a scale that shows in the whole word's shares."""
        if self.smaller < _DATED_USAGES or self.gap <= _DATED_GAP:
            return False
        both = np.concatenate(self.groups)
        found = turn(self.sample.chronology.part(both), np.arange(len(both)) < len(self.groups[0]))
        return found.z > _DATED_Z and self.sample.shift(self.groups) > _DATED_SHIFT and self.sample.has_changed


def fit_centres(sample: Sample, k: int | None = None) -> Floats:
    """A unit vector for each cluster: `k` of them, if it is given and the sample has as many different usages.

    Dates only choose among splits that the vectors alone propose, and only if the word has changed.
    """
    groups = _regrouped(sample, _separate(sample, _seeds(sample))[:MOST_CLUSTERS])
    while alike := [pair for pair in _pairs(sample, groups) if not pair.is_distinct]:
        groups = _joined(groups, min(alike, key=lambda pair: pair.separation))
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
    return [] if sample.shift(groups) > _DATED_SHIFT else [pair for pair in splits if pair.shows_change]


def _seeds(sample: Sample) -> list[Ints]:
    """Close-knit groups, by average linkage. Strays are in none."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    directions = sample.directions
    everything: list[Ints] = [np.arange(len(directions))]
    if len(directions) < 4:
        return everything
    tree = hierarchy.linkage((1 - squareform(directions @ directions.T, checks=False)).clip(min=0), "average")
    labels = hierarchy.fcluster(tree, _SEED_CUT * sample.scale, "distance")
    return [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) > 1)] or everything


def _separate(sample: Sample, groups: list[Ints]) -> list[Ints]:
    """Joins the nearest two until all are well apart. Largest first."""
    sums, sizes = _sums(sample, groups)
    products = sums @ sums.T
    while len(groups) > 1:
        separations = _Distances.of(products, sizes, sample.scale).separations
        np.fill_diagonal(separations, np.inf)
        if separations.min() > _SEPARATE:
            break
        kept, gone = sorted(divmod(int(separations.argmin()), len(groups)))
        groups[kept] = np.append(groups[kept], groups.pop(gone))
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        products = np.delete(np.delete(products, gone, 0), gone, 1)
        sizes[kept] += sizes[gone]
        sizes = np.delete(sizes, gone)
    return sorted(groups, key=len, reverse=True)


def _halvings(sample: Sample, group: Ints) -> Iterator[_Pair]:
    """Two-means, started from each of the two main axes and from the capitals."""
    vectors = sample.directions[group]
    centred = vectors - vectors.mean(0)
    if not (np.abs(centred) > 1e-4).any():
        return
    axes = centred[np.argsort(-(centred * centred).sum(1), kind="stable")[:4]].T
    for _ in range(4):  # subspace iteration: a full decomposition would take most of a fit's time
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    if (name := _commonest_name(sample, group)).any() and not name.all():
        yield _Pair(sample, group[~name], group[name])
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


def _commonest_name(sample: Sample, group: Ints) -> Array:
    """Which of the group lie around its densest knot of capitalised usages. Two-means would cut a wider slice."""
    vectors, capitalised = sample.directions[group], sample.directions[group[sample.capitals[group] == 1]]
    if not sample.is_sizeable(len(capitalised)):
        return np.zeros(len(group), bool)
    are_near = capitalised[:_KNOTS] @ capitalised.T > 1 - _KNOT * sample.scale
    knot = unit(capitalised[are_near[are_near.sum(1).argmax()]].sum(0))
    around: Array = vectors @ knot > 1 - _KNOT * sample.scale
    return around


def _sums(sample: Sample, groups: Sequence[Ints]) -> tuple[Floats, Ints]:
    return np.array([sample.directions[group].sum(0) for group in groups]), np.array(list(map(len, groups)))


def _centres(sample: Sample, groups: list[Ints]) -> Floats:
    return unit(_sums(sample, groups)[0])


def _regrouped(sample: Sample, groups: list[Ints]) -> list[Ints]:
    """Strays join the nearest group."""
    labels = by_size((sample.directions @ _centres(sample, groups).T).argmax(1))
    return [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]


def _pairs(sample: Sample, groups: list[Ints]) -> list[_Pair]:
    return [_Pair(sample, *pair) for pair in combinations(groups, 2)]


def _joined(groups: list[Ints], pair: _Pair) -> list[Ints]:
    rest = [group for group in groups if not any(group is own for own in pair.groups)]
    return [*rest, np.concatenate(pair.groups)]
