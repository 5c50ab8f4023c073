"""An open index and the questions that it answers."""

import os
import threading
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from wordrift.compute.arrays import Floats
from wordrift.encoder.workers import Worker
from wordrift.query import audit, concordance
from wordrift.query.change.comparison import MIN_COUNT
from wordrift.query.change.drift import Drift, drift, drifts
from wordrift.query.change.methods import drift_method
from wordrift.query.change.rank import Ranked, rank
from wordrift.query.clusters import editing
from wordrift.query.clusters.describe import Clusters, Point, clusters, examples, usage_map
from wordrift.query.clusters.fit import cluster_word
from wordrift.query.results import Listing
from wordrift.query.scope import Options, Scope
from wordrift.store.edits import Edits, read_edits
from wordrift.store.reading.usages import Usage
from wordrift.store.snapshot import open_snapshot, version_of

if TYPE_CHECKING:
    from wordrift.indexer.request import Outcome
    from wordrift.query.concreteness.answer import Concreteness
    from wordrift.query.concreteness.norms.combined import Files
    from wordrift.query.concreteness.ranking import Shift
    from wordrift.query.search import Sort, Words
    from wordrift.query.substitutes import Substitute


class Index:
    """Safe to share between threads. Each answer comes from one whole version, the latest when it was asked."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self.outcome: Outcome | None = None  # set by `build`
        self._worker, self._lock = Worker(), threading.Lock()
        version = version_of(self.path)
        self._latest = Scope(open_snapshot(self.path), read_edits(self.path), self._worker, version)
        weakref.finalize(self, self._worker.close)

    def __repr__(self) -> str:
        return f"<wordrift.Index {self.path}: {self._latest.snapshot.rows:,} usages>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the encoder, if a question started it."""
        self._worker.close()

    def scope(self, **options: Unpack[Options]) -> Scope:
        """The latest version under these options, for the functions in `wordrift.query`."""
        with self._lock:
            if (version := version_of(self.path)) != self._latest.version:
                has_same_rows = version.manifest == self._latest.version.manifest
                snapshot = self._latest.snapshot if has_same_rows else open_snapshot(self.path)
                self._latest = Scope(snapshot, read_edits(self.path), self._worker, version)
            return self._latest.under(options)

    def info(self, **options: Unpack[Options]) -> audit.Info:
        """What the corpus holds in each period, and any imbalance that could pass for change."""
        scope = self.scope(**options)
        return audit.info(scope.snapshot, scope.timeline)

    def words(self, prefix: str = "", *, limit: int = 20) -> Listing[concordance.WordCount]:
        """The most frequent words that start with a prefix."""
        return concordance.words(self.scope(), prefix, limit)

    def usages(
        self,
        word: str,
        *,
        period: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        **options: Unpack[Options],
    ) -> Listing[Usage]:
        """Every usage of a word, in date order."""
        return concordance.usages(self.scope(**options), word, period, limit, offset)

    def vectors(self, word: str, *, limit: int | None = None, **options: Unpack[Options]) -> Floats:
        """A row for each of `usages`, in the same order."""
        return concordance.vectors(self.scope(**options), word, limit)

    def outliers(
        self, word: str, *, limit: int | None = 20, offset: int = 0, **options: Unpack[Options]
    ) -> Listing[Usage]:
        """The usages that are least like any others of the word."""
        return concordance.outliers(self.scope(**options), word, limit, offset)

    def frequency(self, word: str, **options: Unpack[Options]) -> Listing[concordance.Frequency]:
        """Counts and rates per million words, by period."""
        return concordance.frequency(self.scope(**options), word)

    def drift(
        self,
        word: str,
        *,
        method: str | None = None,
        k: int | None = None,
        min_count: int = MIN_COUNT,
        brief: bool = False,
        **options: Unpack[Options],
    ) -> Drift:
        """How much a word changed, with its interval, p-value and series."""
        return drift(self.scope(**options), word, drift_method(method, k), min_count, brief)

    def drifts(
        self,
        words: Sequence[str],
        *,
        method: str | None = None,
        k: int | None = None,
        min_count: int = MIN_COUNT,
        brief: bool = False,
        **options: Unpack[Options],
    ) -> Listing[Drift]:
        """`drift` for each word. Among several, one that cannot be scored gets a reason and no score."""
        listed = [words] if isinstance(words, str) else words
        return drifts(self.scope(**options), listed, drift_method(method, k), min_count, brief)

    def rank(
        self,
        *,
        method: str | None = None,
        k: int | None = None,
        min_count: int = MIN_COUNT,
        screen: str | None = None,
        keep: float = 0.1,
        shuffle_dates: bool = False,
        limit: int | None = None,
        offset: int = 0,
        **options: Unpack[Options],
    ) -> Listing[Ranked]:
        """Every word with enough usages: those with q < 0.05 by size of change, then the rest by evidence."""
        scope = replace(self.scope(**options), shuffle_dates=shuffle_dates)
        return rank(scope, drift_method(method, k), min_count, screen, keep, limit, offset)

    def clusters(
        self,
        word: str,
        *,
        method: str | None = None,
        k: int | None = None,
        norms: "Files" = (),
        **options: Unpack[Options],
    ) -> Clusters:
        """A word's clusters: shares by period, substitutes, keywords, sentences and, given `norms`, concreteness."""
        clustering = cluster_word(scope := self.scope(**options), word, method, k)
        if not norms:
            return clusters(clustering)
        from wordrift.query.concreteness.norms.combined import load_norms
        from wordrift.query.concreteness.stored import stored_scores

        return clusters(clustering, stored_scores(scope, load_norms(norms, scope.language)))

    def examples(
        self,
        word: str,
        *,
        cluster: int | None = None,
        period: str | None = None,
        by_date: bool = False,
        method: str | None = None,
        k: int | None = None,
        limit: int | None = 10,
        offset: int = 0,
        **options: Unpack[Options],
    ) -> Listing[Usage]:
        """The most typical usages of a cluster, or of each cluster in turn."""
        clustering = cluster_word(self.scope(**options), word, method, k)
        return examples(clustering, cluster, period, by_date, limit, offset)

    def usage_map(
        self,
        word: str,
        *,
        method: str | None = None,
        k: int | None = None,
        limit: int = 600,
        **options: Unpack[Options],
    ) -> Listing[Point]:
        """A sample of usages on their first two principal components."""
        return usage_map(cluster_word(self.scope(**options), word, method, k), limit)

    def search(
        self,
        query: str | None = None,
        *,
        usage: str | None = None,
        cluster: int | None = None,
        words: "Words" = "any",
        sort: "Sort" = "similarity",
        exact: bool = False,
        limit: int = 20,
        offset: int = 0,
        **options: Unpack[Options],
    ) -> Listing[Usage]:
        """The usages nearest to "a [marked] sentence", to a word or one of its clusters, or to a usage's id."""
        from wordrift.query.search import search

        return search(self.scope(**options), query, usage, cluster, words, sort, exact, limit, offset)

    def substitutes(
        self,
        query: str,
        *,
        cluster: int | None = None,
        period: str | None = None,
        source: str | None = None,
        limit: int | None = 10,
        offset: int = 0,
        **options: Unpack[Options],
    ) -> "Listing[Substitute]":
        """Words that could stand in for a word or in "a [marked] sentence": from the "index", the "mask" or "both"."""
        from wordrift.query.substitutes import substitutes

        return substitutes(self.scope(**options), query, cluster, period, source, limit, offset)

    def concreteness(
        self,
        query: str | None = None,
        *,
        items: str | os.PathLike[str] | None = None,
        norms: "Files" = (),
        method: str | None = None,
        source: str | None = None,
        vectors: str | os.PathLike[str] | None = None,
        regressor: str | os.PathLike[str] | None = None,
        **options: Unpack[Options],
    ) -> "Concreteness":
        """From 1 (abstract) to 7 (concrete): of "a [marked] sentence", a file of `items`, or a word in the index."""
        from wordrift.query.concreteness.answer import concreteness

        choices = {"name": method, "norms": norms, "source": source, "vectors": vectors, "regressor": regressor}
        return concreteness(self.scope(**options), query, items, **choices)

    def rank_by_concreteness(
        self,
        *,
        norms: "Files" = (),
        min_count: int = MIN_COUNT,
        shuffle_dates: bool = False,
        limit: int | None = None,
        offset: int = 0,
        **options: Unpack[Options],
    ) -> "Listing[Shift]":
        """The words that grew more concrete or more abstract."""
        from wordrift.query.concreteness.ranking import rank_by_concreteness

        scope = replace(self.scope(**options), shuffle_dates=shuffle_dates)
        return rank_by_concreteness(scope, norms, min_count, limit, offset)

    def sql(self, query: str) -> Listing[dict[str, Any]]:
        """Run SQL over the views `occurrences` and `documents`."""
        from wordrift.store.database import run_sql

        return Listing(run_sql(self.scope().snapshot.segments, query))

    def edits(self) -> Edits:
        """The saved names, merges and exclusions."""
        return self.scope().edits

    def name_cluster(
        self,
        word: str,
        cluster: int,
        name: str,
        *,
        method: str | None = None,
        k: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        """An empty name takes the name away. The options are those under which the cluster has that number."""
        editing.edit_clusters(cluster_word(self.scope(**options), word, method, k), [cluster], name)

    def merge_clusters(
        self,
        word: str,
        clusters: Sequence[int],
        *,
        method: str | None = None,
        k: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        editing.edit_clusters(cluster_word(self.scope(**options), word, method, k), clusters, None)

    def reset_clusters(self, word: str) -> None:
        """Undo all names and merges for a word."""
        editing.reset_clusters(self.scope(), word)

    def exclude(self, *usages: str) -> None:
        """Leave usages, given by id, out of every answer."""
        editing.set_excluded(self.scope(), usages, excluded=True)

    def restore(self, *usages: str) -> None:
        """Undo `exclude`."""
        editing.set_excluded(self.scope(), usages, excluded=False)

    def excluded(self) -> Listing[Usage]:
        """The usages that `exclude` has left out."""
        return editing.excluded_usages(self.scope())


def open(path: str | os.PathLike[str]) -> Index:
    """Open an index for questions. It may be read-only, and a writer may be at work on it."""
    return Index(path)
