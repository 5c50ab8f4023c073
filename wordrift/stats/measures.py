"""The other measures of change that `--method` names.

Pure functions of vectors, and of `groups`: which of them belong to each period.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, unit
from wordrift.stats.clustering.groupings import centres

Groups = Sequence[Ints]


def variation(vectors: Floats, groups: Groups) -> float:
    own = vectors[np.concatenate(groups)]
    return float(1 - (unit(own) @ unit(own.mean(0))).mean())


def variation_by_period(vectors: Floats, groups: Groups) -> float:
    return float(np.diff([variation(vectors, [group]) for group in groups]).mean())


def averaging(vectors: Floats, groups: Groups) -> float:
    return float(1 - unit(vectors[groups[0]].mean(0)) @ unit(vectors[groups[-1]].mean(0)))


def averaging_by_period(vectors: Floats, groups: Groups) -> float:
    return float(np.mean([averaging(vectors, pair) for pair in pairwise(groups)]))


def pairwise_distance(directions: Floats, groups: Groups) -> float:
    return float(1 - directions[groups[0]].mean(0) @ directions[groups[-1]].mean(0))


def nearest_neighbour(directions: Floats, groups: Groups) -> float:
    """The mean distance from a usage to the nearest in the other period, both ways."""
    return _nearest(directions[groups[0]], directions[groups[-1]])


def matching(directions: Floats, groups: Groups) -> float:
    """The mean distance under the best one-to-one matching. It falls as the sample grows."""
    from scipy.optimize import linear_sum_assignment

    size = min(len(groups[0]), len(groups[-1]))
    distances = 1 - directions[groups[0][:size]] @ directions[groups[-1][:size]].T
    return float(distances[linear_sum_assignment(distances)].mean())


def divergence(labels: Array, groups: Groups) -> float:
    """Jensen-Shannon divergence, in nats, between the first and last periods' cluster distributions."""
    shares = np.array([np.bincount(labels[g], minlength=labels.max() + 1) / len(g) for g in (groups[0], groups[-1])])
    ratios = np.divide(shares, shares.mean(0), out=np.ones_like(shares), where=shares > 0)
    return float((shares * np.log(ratios)).sum() / 2)


def prototypes(directions: Floats, labels: Array, groups: Groups) -> float:
    """The nearest-neighbour distance between the two periods' cluster centres."""
    sides = (
        unit(centres(directions[g], np.unique(labels[g], return_inverse=True)[1])) for g in (groups[0], groups[-1])
    )
    return _nearest(*sides)


def permuted(groups: Groups, units: Array, seed: int, count: int) -> Iterator[list[Ints]]:
    """Groups of the same sizes, dealt out a unit at a time."""
    every, cuts = np.concatenate(groups), np.cumsum([len(group) for group in groups[:-1]]).tolist()
    for dealt in _dealt(every, units, seed, count):
        yield [dealt[start:stop] for start, stop in pairwise([0, *cuts, len(dealt)])]


def halved(groups: Groups, units: Array, seed: int, count: int) -> Iterator[list[Ints]]:
    """Half of each group, a unit at a time. A score varies over halves as it would over fresh samples."""
    for priorities in np.random.default_rng(seed).random((count, units.max() + 1)):
        yield [g[np.argsort(priorities[units[g]], kind="stable")[: (len(g) + 1) // 2]] for g in groups]


def _nearest(earlier: Floats, later: Floats) -> float:
    similarities = earlier @ later.T
    return float(1 - (similarities.max(0).mean() + similarities.max(1).mean()) / 2)


def _dealt(usages: Ints, units: Array, seed: int, count: int) -> Ints:
    """A row for each shuffle of the units, with each unit's usages together."""
    priorities = np.random.default_rng(seed).random((count, units.max() + 1))
    return usages[np.argsort(priorities[:, units[usages]], kind="stable")]
