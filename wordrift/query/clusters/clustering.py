"""A word's clusters, and its usages in them under a question's filters, which only count and never refit."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordrift.compute.arrays import Ints
from wordrift.errors import TooFewUsagesError
from wordrift.query.clusters.fit import SAMPLE, Population, unfiltered
from wordrift.query.clusters.methods import Clusterer, cluster_method
from wordrift.query.clusters.model import DefaultModel, Model, PublishedModel
from wordrift.query.clusters.upgrade import upgraded
from wordrift.query.concordance import describe
from wordrift.query.lookup import find, find_some
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.stats.clustering.partition import Placement
from wordrift.store.edits import edit_key
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usage, Usages


@dataclass
class Clustering:
    scope: Scope
    word: str
    method: Clusterer
    model: Model
    hits: UsageRanges
    notes: list[str] = field(default_factory=list)

    @cached_property
    def usages(self) -> Usages:
        return self.hits.all()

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
        periods = self.members(cluster).periods
        return np.bincount(periods[periods >= 0], minlength=len(self.scope.labels))

    def records(self, usages: Usages) -> list[Usage]:
        records = describe(self.scope, self.hits, usages)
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
    return DefaultModel(word, population, population.fit(k))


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
