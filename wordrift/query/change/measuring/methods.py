"""The measures of drift that `--method` names."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.query.clusters.methods import CLUSTERERS, PUBLISHED_USAGES, Clusterer, look_up, with_k
from wordrift.stats import measures
from wordrift.stats.clustering.groupings import Grouping
from wordrift.stats.measures import Groups

_PERMUTATIONS = 10


class Measured(NamedTuple):
    """What a measure is given, beside the groups that say which of these usages belong to each period."""

    vectors: Floats
    units: Array
    grouping: Grouping | None  # if the method has a clusterer
    seed: int

    @property
    def labels(self) -> Ints:
        assert self.grouping is not None
        return self.grouping.labels


Measure = Callable[[Measured, Groups], float]


@dataclass(frozen=True)
class Method:
    name: str
    # The default has none, since it is scored from sums. A repr is part of cache keys.
    measure: Measure | None = field(default=None, repr=False)
    published: bool = False  # by Martinc et al., and so takes all usages, unbalanced, with their stored vectors
    clusterer: Clusterer | None = None
    lowest: float = 0.0  # score

    @property
    def max_usages(self) -> int:
        """How many usages a published method takes before it samples."""
        return self.clusterer.max_usages if self.clusterer else PUBLISHED_USAGES

    def score(self, measured: Measured, groups: Groups) -> float:
        assert self.measure is not None
        return self.measure(measured, groups)

    def null_score(self, measured: Measured, groups: Groups) -> float:
        permuted = measures.permuted(groups, measured.units, measured.seed, _PERMUTATIONS)
        return float(np.mean([self.score(measured, each) for each in permuted]))


def _of_vectors(measure: Callable[[Floats, Groups], float]) -> Measure:
    return lambda measured, groups: measure(measured.vectors, groups)


def _prototypes(measured: Measured, groups: Groups) -> float:
    return measures.prototypes(measured.vectors, measured.labels, groups)


def _divergence(measured: Measured, groups: Groups) -> float:
    return measures.divergence(measured.labels, groups)


METHODS = {
    method.name: method
    for method in (
        Method("default"),
        Method("matching", _of_vectors(measures.matching)),
        Method("pairwise", _of_vectors(measures.pairwise_distance)),
        Method("nearest", _of_vectors(measures.nearest_neighbour)),
        Method("prototypes", _prototypes, clusterer=CLUSTERERS["linkage"]),
        Method("variation", _of_vectors(measures.variation), published=True),
        Method("variation-by-period", _of_vectors(measures.variation_by_period), published=True, lowest=-math.inf),
        Method("averaging", _of_vectors(measures.averaging), published=True),
        Method("averaging-by-period", _of_vectors(measures.averaging_by_period), published=True),
        *(Method(name, _divergence, each.published, each) for name, each in CLUSTERERS.items()),
    )
}


def drift_method(name: str | None = None, k: int | None = None) -> Method:
    method = look_up(name or "default", METHODS)
    return method if k is None else replace(method, clusterer=with_k(method.clusterer, k))
