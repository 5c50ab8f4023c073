"""Clusters as a reader sees them: shares by period, keywords, and the sentences behind them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordrift.compute.arrays import Floats, Ints, next_at_least, rank_in_group
from wordrift.query.clusters.fit import Clustering
from wordrift.query.clusters.keywords import keywords
from wordrift.query.clusters.labels import nearest_words
from wordrift.query.concordance import describe
from wordrift.query.lookup import coverage_notes
from wordrift.query.results import Listing, Result, flat, page
from wordrift.stats.clusterers import silhouette
from wordrift.store.reading.usages import Usage, Usages

_TYPICAL = 3
_LEAST_TO_JUDGE = 10
_COUNTED_EXACTLY = 5000  # past this, a listing's total is estimated from the sample


@dataclass
class Cluster:
    cluster: int
    name: str | None
    size: int  # in the sample
    share: float
    shares: dict[str, float]  # of each period that has usages
    change: str | None  # "gained" or "lost"
    keywords: list[str]
    examples: list[Usage]  # the most typical
    earliest: Usage  # in the sample
    substitutes: list[str]
    concreteness: float | None  # only where norms are given


@dataclass
class Clusters(Result):
    word: str
    method: str
    usages: int
    sampled: int
    counts: dict[str, int]  # usages in each period
    silhouette: float | None
    converged: bool
    clusters: list[Cluster]
    notes: list[str]
    period_labels: list[str]  # those with no usage too, so that a figure can show the gaps

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"word": self.word, **flat({k: v for k, v in cluster.items() if k != "earliest"})}
            | {"example": cluster["examples"][0]["sentence"]}
            for cluster in self.to_json()["clusters"]
        ]


@dataclass
class Point:
    x: float
    y: float
    usage: Usage


def clusters(clustering: Clustering, concreteness: Callable[[Usages], Floats] | None = None) -> Clusters:
    scope, sample, labels = clustering.scope, clustering.sample, clustering.labels
    table = np.zeros((clustering.count, len(scope.labels) + 2), np.int64)
    np.add.at(table, (labels, sample.periods + 2), 1)
    present = np.flatnonzero(table[:, 2:].sum(0))
    table = table[:, 2:][:, present]
    names = [scope.labels[period] for period in present]
    members = [sample[labels == label] for label in range(clustering.count)]
    shown = [
        _varied(clustering.members(label), _TYPICAL) + own[own.date_order()[:1]] for label, own in enumerate(members)
    ]
    chosen = next_at_least(sample.rows, np.concatenate([usages.rows for usages in shown]))
    records = iter(_labelled(clustering, sample[chosen]))
    found, substitutes = [], nearest_words(scope, clustering.word, members)
    for label, words in enumerate(keywords(scope, members)):
        *examples, earliest = (next(records) for _ in range(len(shown[label])))
        shares = dict(zip(names, (table[label] / table.sum(0)).round(4).tolist(), strict=True))
        size, change = len(members[label]), _gained_or_lost(table[label], table.sum(0))
        name = clustering.names.get(label)
        share = round(size / len(sample), 4)
        score = round(float(concreteness(members[label]).mean()), 4) if concreteness else None
        found.append(
            Cluster(label + 1, name, size, share, shares, change, words, examples, earliest, substitutes[label], score)
        )
    counts = clustering.hits.counts(len(scope.labels))[present].tolist()
    width = silhouette(clustering.vectors, labels)
    return Clusters(
        clustering.word,
        clustering.method.name,
        clustering.hits.total,
        len(sample),
        dict(zip(names, counts, strict=True)),
        None if width is None else round(width, 4),
        clustering.converged,
        found,
        _notes(clustering),
        scope.labels,
    )


def examples(
    clustering: Clustering,
    cluster: int | None,
    period: str | None,
    by_date: bool,
    limit: int | None,
    offset: int,
) -> Listing[Usage]:
    """Most typical first, and without a `cluster` one from each in turn."""
    scope, hits, wanted = clustering.scope, clustering.hits, page(limit, offset)
    if period is not None:
        hits = hits.where(hits.periods == scope.period_number(period))
    label = None if cluster is None else clustering.label_of(cluster)

    def ranked(usages: Usages) -> Usages:
        labels, typicality = clustering.assign(usages)
        order = usages.date_order()
        order = order if label is None else order[labels[order] == label]
        if not by_date:
            order = order[np.argsort(-typicality[order], kind="stable")]
            order = order[np.lexsort([labels[order], rank_in_group(labels[order])])]
        return usages[order]

    # The sample comes first, so the rest of a frequent word is read only by those who page that far.
    sampled = clustering.sample[np.isin(clustering.sample.periods, hits.periods)]
    listed = ranked(sampled[:0] if by_date else sampled)
    total = round(len(listed) / max(len(sampled), 1) * hits.total)
    if wanted.stop is None or len(listed) < wanted.stop or hits.total <= _COUNTED_EXACTLY:
        rest = hits.all()
        listed += ranked(rest if by_date else rest[~np.isin(rest.rows, sampled.rows)])
        total = len(listed)
    return Listing(_labelled(clustering, listed[wanted]), total=total, notes=coverage_notes(scope, clustering.word))


def usage_map(clustering: Clustering, limit: int) -> Listing[Point]:
    """The sample's first two principal components."""
    centred = clustering.vectors[:2000] - clustering.vectors[:2000].mean(0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    places = (centred @ (axes * np.sign(axes[0] + 1e-12)))[page(limit, 0)].astype(float).round(4).tolist()
    usages = _labelled(clustering, clustering.sample[: len(places)])
    return Listing(
        (Point(x, y, usage) for (x, y), usage in zip(places, usages, strict=True)),
        total=clustering.hits.total,
    )


def _labelled(clustering: Clustering, usages: Usages) -> list[Usage]:
    records = describe(clustering.scope, clustering.hits, usages)
    labels, typicality = clustering.assign(usages)
    for record, label, similarity in zip(records, labels.tolist(), typicality.tolist(), strict=True):
        record.cluster, record.similarity = label + 1, round(similarity, 4)
    return records


def _varied(usages: Usages, count: int) -> Usages:
    """The first few, from different documents and sentences where there are any."""
    usages = usages[:50]
    repeats = rank_in_group(usages.documents) + 100 * rank_in_group(usages.sentence_digests)
    return usages[np.argsort(repeats, kind="stable")[:count]]


def _gained_or_lost(own: Ints, totals: Ints) -> str | None:
    """Gained: all but absent at first, where its later share would have shown. Lost: the reverse."""
    for verdict, step in (("gained", 1), ("lost", -1)):
        seen, chances = np.cumsum(own[::step])[:-1], np.cumsum(totals[::step])[:-1]
        later_share = (own.sum() - seen) / (totals.sum() - chances)
        expected = later_share * chances
        fits = (chances >= _LEAST_TO_JUDGE) & (expected >= 4) & (seen <= expected / 10) & (seen <= 0.02 * chances)
        # It must still be there at the far end, or it only came and went.
        tail = np.searchsorted(np.cumsum(totals[::-step]), max(_LEAST_TO_JUDGE, totals.sum() / 5)) + 1
        if (fits & (own.sum() - seen >= 5)).any() and own[::-step][:tail].sum() > 0.03 * totals[::-step][:tail].sum():
            return verdict
    return None


def _notes(clustering: Clustering) -> list[str]:
    notes = coverage_notes(clustering.scope, clustering.word) + clustering.scope.timeline.notes
    if len(clustering.sample) < clustering.hits.total:
        notes.append(f"Shares come from a sample of {len(clustering.sample):,} usages, stratified by period.")
    if not clustering.converged:
        notes.append("Affinity propagation did not converge, so these clusters may be degenerate.")
    return notes
