"""A word's clusters, and its usages in them under a question's filters, which only count and never refit."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.errors import TooFewUsagesError
from wordrift.query.clusters.fit import SAMPLE, Population
from wordrift.query.clusters.methods import Clusterer, cluster_method
from wordrift.query.clusters.model import DefaultModel, Model, PublishedModel
from wordrift.query.clusters.upgrade import upgraded
from wordrift.query.concordance import describe
from wordrift.query.lookup import find, find_some
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope, unfiltered
from wordrift.stats.clustering.partition import Placement
from wordrift.store.edits import Pin, edit_key
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usage, Usages

_MOST_COUNTED, _DRAWN, _AT_EACH_END = 1_000_000, 100_000, 2000


class Estimate(NamedTuple):
    usages: Usages
    weights: Floats  # how many each stands for

    @classmethod
    def of(cls, hits: UsageRanges) -> "Estimate":
        """The earliest and newest usages are there for the attestations, and stand for none."""
        periods, places = np.unique(hits.periods, return_inverse=True)
        drawn = hits.draw(periods.tolist(), _DRAWN // len(periods) + 1, 0)
        owners = periods.searchsorted(drawn.periods)
        weights = np.bincount(places, hits.sizes)[owners] / np.bincount(owners)[owners]
        ends = hits.earliest(_AT_EACH_END) + hits.newest(_AT_EACH_END)
        ends = ends[~np.isin(ends.rows, drawn.rows)]
        return cls(drawn + ends, np.append(weights, np.zeros(len(ends))))


@dataclass
class Clustering:
    scope: Scope
    word: str
    method: Clusterer
    model: Model
    hits: UsageRanges
    notes: list[str] = field(default_factory=list)
    estimate: Estimate | None = None

    @cached_property
    def usages(self) -> Usages:
        return self.estimate.usages if self.estimate else self.hits.all()

    def estimated(self) -> "Clustering":
        """On a sample, if there are too many usages to place them all while a user waits."""
        return replace(self, estimate=Estimate.of(self.hits)) if self.hits.total > _MOST_COUNTED else self

    def count(self, chosen: Array) -> int:
        return round(self.estimate.weights[chosen].sum()) if self.estimate else int(chosen.sum())

    @cached_property
    def placed(self) -> Placement:
        return self.model.place(self.usages)

    @cached_property
    def sample(self) -> Usages:
        """Within the filters, in random order."""
        return self.model.sample if self.method.published else plain_sample(self.scope, self.hits, SAMPLE)

    def members(self, cluster: int) -> Usages:
        """All its usages within the filters, doubtful ones too."""
        self.model.check(cluster)
        return self.usages[self.placed.clusters == cluster]

    def counts(self, cluster: int) -> Ints:
        """By period."""
        chosen = (self.placed.clusters == cluster) & (self.usages.periods >= 0)
        weights = self.estimate.weights[chosen] if self.estimate else None
        return np.bincount(self.usages.periods[chosen], weights, len(self.scope.labels)).round().astype(np.int64)

    def records(self, usages: Usages) -> list[Usage]:
        records = describe(self.scope, self.word, self.hits, usages)
        for record, *placed in zip(records, *(each.tolist() for each in self.model.place(usages)), strict=True):
            record.cluster, record.similarity, record.doubtful = placed[0], round(placed[1], 4), placed[2]
        return records


def cluster_word(scope: Scope, word: str, method: str | None = None, k: int | None = None) -> Clustering:
    clusterer, hits = cluster_method(method, k), find_some(scope, word)
    if clusterer.published:
        return Clustering(scope, word, clusterer, PublishedModel(scope, word, hits, clusterer), hits)
    model = word_model(scope, word, k)
    is_aside = not model.edits and edit_key(word) in scope.edits.words
    notes = [f'With --k {k}, these are not the edited clusters of "{word}".'] * is_aside
    return Clustering(scope, word, clusterer, model, hits, notes)


def word_model(scope: Scope, word: str, k: int | None = None) -> DefaultModel:
    """The pinned clusters, unless the word has none or `k` asks for another number of them."""
    whole, key = unfiltered(scope), edit_key(word)
    population, edits = Population(whole, find_some(whole, word)), upgraded(scope, scope.edits, key)
    if own := edits.clusters.get(key):
        pinned = DefaultModel(word, population, edits.pins[own[0].pin], own)
        # Whoever pinned the word with --k goes on giving it.
        if k in (None, len(pinned.numbers), len(pinned.pin.centres)):
            return pinned
    fitted = scope.snapshot.kept(_fitted, word, scope.lemma, k)
    if not fitted:
        fitted.append(population.fit(k))
    return DefaultModel(word, population, fitted[0])


def _fitted(*_: object) -> list[Pin]:
    """A place for a fit, since a page asks several questions about one word."""
    return []


def model_of(scope: Scope, word: str, hits: UsageRanges, clusterer: Clusterer) -> Model:
    """Fitted to just these usages, with no edits."""
    if clusterer.published:
        return PublishedModel(scope, word, hits, clusterer)
    population = Population(scope, hits)
    return DefaultModel(word, population, population.fit(None))


def cluster_usages(scope: Scope, word: str, cluster: int) -> Usages:
    """Those within the filters, which may be none."""
    model, usages = word_model(scope, word), find(scope, word).all()
    model.check(cluster)
    return usages[model.place(usages).clusters == cluster]


def cluster_core(scope: Scope, word: str, cluster: int) -> Usages:
    """Some usages that stand for a cluster, whatever the filters."""
    model = word_model(scope, word)
    model.check(cluster)
    if not len(usages := model.cores[cluster] or cluster_usages(scope, word, cluster)):
        raise TooFewUsagesError(f'Cluster {cluster} of "{word}" has no usage.')
    return usages
