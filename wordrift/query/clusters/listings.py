"""A word's usages by cluster: as a list, as rates, and as a map."""

from dataclasses import dataclass

import numpy as np

from wordrift.compute.arrays import rank_in_group
from wordrift.query.clusters.labels import labels_of
from wordrift.query.clusters.membership import Clustering, cluster_usages
from wordrift.query.concordance import Frequency, frequency
from wordrift.query.lookup import coverage_notes
from wordrift.query.results import Listing
from wordrift.query.scope import Scope
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usage

_MAPPED = 2000


@dataclass
class Point:
    x: float
    y: float
    usage: Usage
    label: str  # of its cluster


def examples(
    clustering: Clustering, cluster: int | None, period: str | None, by_date: bool, doubtful: bool, wanted: slice
) -> Listing[Usage]:
    """Most typical first, and without a `cluster` one from each in turn. Doubtful usages follow the sure ones."""
    scope, usages, placed = clustering.scope, clustering.usages, clustering.placed
    kept = placed.doubtful.copy() if doubtful else np.ones(len(usages), bool)
    if period is not None:
        kept &= usages.periods == scope.period_number(period)
    if cluster is not None:
        clustering.model.check(cluster)
        kept &= placed.clusters == cluster
    order = np.flatnonzero(kept)[usages[kept].date_order()]
    if not by_date:
        order = order[np.argsort(placed.similarity[order] * (1 if doubtful else -1), kind="stable")]
    if not by_date and not doubtful:
        clusters = placed.clusters[order]
        order = order[np.lexsort([clusters, rank_in_group(2 * clusters + placed.doubtful[order])])]
    order = order[np.argsort(placed.doubtful[order], kind="stable")]
    notes = coverage_notes(scope, clustering.word) + clustering.notes
    if by_date and not doubtful and (count := int(placed.doubtful[order].sum())):
        notes.append(f"The doubtful usages ({count:,}) come after the others; --doubtful lists them alone.")
    return Listing(clustering.records(usages[order[wanted]]), total=len(order), notes=notes)


def cluster_frequency(scope: Scope, word: str, cluster: int) -> Listing[Frequency]:
    rates = frequency(scope, word, UsageRanges.of(cluster_usages(scope, word, cluster)))
    for rate in rates:
        rate.cluster = cluster
    return rates


def usage_map(clustering: Clustering, limit: int) -> Listing[Point]:
    """A sample's first two principal components."""
    sample = clustering.sample[:_MAPPED]
    centred = clustering.method.space(clustering.scope, sample)
    centred = centred - centred.mean(0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    places = (centred @ (axes * np.sign(axes[0] + 1e-12)))[:limit].astype(float).round(4).tolist()
    pairs = zip(places, clustering.records(sample[: len(places)]), strict=True)
    labels = labels_of(clustering.scope, clustering.model)
    points = (Point(x, y, usage, labels[usage.cluster or 1]) for (x, y), usage in pairs)
    return Listing(points, total=clustering.hits.total)
