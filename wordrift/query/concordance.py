"""A word's usages, its counts, and its vectors."""

from dataclasses import dataclass

import numpy as np

from wordrift.compute.arrays import Floats
from wordrift.corpus.text.words import word_key
from wordrift.query.flags import flags
from wordrift.query.lookup import coverage_notes, find, find_some
from wordrift.query.results import Listing, page
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usage, Usages

_OUTLIER_SAMPLE = 3000


@dataclass
class Frequency:
    word: str
    period: str
    usages: int
    words: int
    per_million: float | None


@dataclass
class WordCount:
    word: str
    usages: int


def describe(scope: Scope, hits: UsageRanges, usages: Usages) -> list[Usage]:
    """Records, with names and fixed phrases flagged."""
    records = usages.records(scope.labels)
    for record, flag in zip(records, flags(scope, hits, usages) if records else (), strict=True):
        record.flag = flag
    return records


def usages(scope: Scope, word: str, period: str | None, limit: int | None, offset: int) -> Listing[Usage]:
    hits, wanted = find(scope, word), page(limit, offset)
    if period is not None:
        hits = hits.where(hits.periods == scope.period_number(period))
    notes = coverage_notes(scope, word) + ([] if scope.timeline.lists_straddlers else scope.timeline.notes)
    return Listing(describe(scope, hits, hits.earliest(wanted.stop)[wanted]), total=hits.total, notes=notes)


def outliers(scope: Scope, word: str, limit: int | None, offset: int) -> Listing[Usage]:
    """Usages least like their three nearest fellows, whose mean similarity they carry."""
    hits = find_some(scope, word)
    sample = plain_sample(scope, hits, _OUTLIER_SAMPLE)
    vectors = scope.directions(sample)
    # The nearest of all is the usage itself.
    nearest = -np.sort(np.partition(-vectors @ vectors.T, min(3, len(sample) - 1))[:, :4])
    closeness = nearest[:, min(1, len(sample) - 1) :].mean(1)
    order = np.argsort(closeness, kind="stable")[page(limit, offset)]
    records = describe(scope, hits, sample[order])
    for record, similarity in zip(records, closeness[order].tolist(), strict=True):
        record.similarity = round(similarity, 4)
    notes = [f"Among a sample of {len(sample):,} of {hits.total:,} usages."] if len(sample) < hits.total else []
    return Listing(records, total=len(sample), notes=notes)


def frequency(scope: Scope, word: str) -> Listing[Frequency]:
    counts = find(scope, word).counts(len(scope.labels)).tolist()
    rows = zip(scope.labels, counts, scope.timeline.words.tolist(), strict=True)
    return Listing(
        (Frequency(word, label, n, words, round(n / words * 1e6, 2) if words else None) for label, n, words in rows),
        notes=coverage_notes(scope, word) + scope.timeline.notes,
    )


def vectors(scope: Scope, word: str, limit: int | None) -> Floats:
    """In the order of `usages`."""
    return find(scope, word).earliest(page(limit, 0).stop).vectors()


def words(scope: Scope, prefix: str, limit: int) -> Listing[WordCount]:
    found = scope.vocabulary.complete(word_key(prefix.strip()), page(limit, 0).stop)
    return Listing(WordCount(*pair) for pair in found)
