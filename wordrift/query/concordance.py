"""A word's usages, its counts, and its vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from wordrift.compute.arrays import Array, Floats, lowest, spread
from wordrift.corpus.text.words import word_key
from wordrift.errors import QueryError, UnknownWordError
from wordrift.query.lookup import coverage_notes, find, find_some, flags_of, word_list_notes
from wordrift.query.results import Listing, page, per_million
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.stats.samples import scramble
from wordrift.store.reading.ids import usages_by_id
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.running_text import running_text
from wordrift.store.reading.surroundings import surroundings
from wordrift.store.reading.usages import Usage, Usages

Sort = Literal["date", "newest", "left", "right", "random"]
_OUTLIER_SAMPLE = 3000
_SORTING_WORDS = 3


@dataclass
class Frequency:
    word: str
    period: str
    usages: int
    words: int
    per_million: float | None
    cluster: int | None = None


@dataclass
class WordCount:
    word: str
    usages: int


@dataclass
class UsageInContext(Usage):
    before: str = ""  # the sentences before its own, in the same document
    after: str = ""


def describe(scope: Scope, word: str, hits: UsageRanges, usages: Usages) -> list[Usage]:
    """Records, with names and fixed phrases flagged. `hits` are `find(scope, word)`."""
    records = usages.records(scope.labels)
    for record, flag in zip(records, flags_of(scope, word, hits, usages), strict=True):
        record.flag = flag
    return records


def usages(
    scope: Scope, word: str, period: str | None, sort: Sort, context: int | None, wanted: slice
) -> Listing[Usage]:
    hits = every = find(scope, word)
    if period is not None:
        hits = hits.where(hits.periods == scope.period_number(period))
    notes = coverage_notes(scope, word) + ([] if scope.timeline.lists_straddlers else scope.timeline.notes)
    chosen = _first(scope, hits, sort, wanted.stop)[wanted]
    records = describe(scope, word, every, chosen)
    if context is not None:
        records, notes = _in_context(chosen, records, context), notes + _context_notes(scope)
    return Listing(records, total=hits.total, notes=notes)


def in_document(scope: Scope, usage_id: str, context: int | None) -> Listing[Usage]:
    """One usage with so many sentences on each side, or with all of its document."""
    usage = usages_by_id(scope.snapshot, [usage_id])
    usage.periods = scope.timeline.part_periods[usage.parts]
    return Listing(_in_context(usage, usage.records(scope.labels), context), notes=_context_notes(scope))


def outliers(scope: Scope, word: str, limit: int | None, offset: int) -> Listing[Usage]:
    """Usages least like their three nearest fellows, whose mean similarity they carry."""
    hits = find_some(scope, word)
    sample = plain_sample(scope, hits, _OUTLIER_SAMPLE)
    vectors = scope.directions(sample)
    # The nearest of all is the usage itself.
    nearest = -np.sort(np.partition(-vectors @ vectors.T, min(3, len(sample) - 1))[:, :4])
    closeness = nearest[:, min(1, len(sample) - 1) :].mean(1)
    order = np.argsort(closeness, kind="stable")[page(limit, offset)]
    records = describe(scope, word, hits, sample[order])
    for record, similarity in zip(records, closeness[order].tolist(), strict=True):
        record.similarity = round(similarity, 4)
    notes = [f"Among a sample of {len(sample):,} of {hits.total:,} usages."] if len(sample) < hits.total else []
    return Listing(records, total=len(sample), notes=coverage_notes(scope, word) + notes)


def frequency(scope: Scope, word: str, hits: UsageRanges | None = None) -> Listing[Frequency]:
    """Of the word, or of these of its usages."""
    rates = _rates(scope, word, find(scope, word) if hits is None else hits)
    return Listing(rates, notes=coverage_notes(scope, word) + scope.timeline.notes)


def frequencies(scope: Scope, words: Sequence[str]) -> Listing[Frequency]:
    """Word after word. Beside one that the index has, one that it lacks counts 0."""
    if not words:
        raise QueryError("Give at least one word.")
    each, unknown = [], []
    for word in words:
        try:
            each.append(frequency(scope, word))
        except UnknownWordError as error:
            unknown.append(error)
            each.append(Listing(_rates(scope, word, UsageRanges.join(scope.snapshot, [])), notes=[str(error)]))
    if len(unknown) == len(words):
        raise unknown[0]
    notes = dict.fromkeys(note for rates in each for note in rates.notes)
    return Listing((rate for rates in each for rate in rates), notes=notes)


def vectors(scope: Scope, word: str, limit: int | None) -> Floats:
    """In the order of `usages`."""
    return find(scope, word).earliest(page(limit, 0).stop).vectors()


def words(scope: Scope, prefix: str, limit: int) -> Listing[WordCount]:
    found = scope.vocabulary.complete(word_key(prefix.strip()), page(limit, 0).stop)
    return Listing(WordCount(*pair) for pair in found)


def _rates(scope: Scope, word: str, hits: UsageRanges) -> list[Frequency]:
    rows = zip(scope.labels, hits.counts(len(scope.labels)).tolist(), scope.timeline.words.tolist(), strict=True)
    return [Frequency(word, label, n, words, per_million(n, words)) for label, n, words in rows]


def _first(scope: Scope, hits: UsageRanges, sort: Sort, count: int | None) -> Usages:
    """Usages that tie are in date order."""
    if sort in ("date", "newest"):
        return hits.earliest(count) if sort == "date" else hits.newest(count)
    if sort == "random":
        keys = scramble(spread(hits.starts[:, 0], hits.sizes).astype(np.uint64), scope.seed)
    else:
        keys = _neighbour_keys(scope, hits, right=sort == "right")
    places = lowest(keys, count)
    usages = hits.at(places)
    by_date = usages.date_order()
    return usages[by_date[np.argsort(keys[places[by_date]], kind="stable")[:count]]]


def _neighbour_keys(scope: Scope, hits: UsageRanges, *, right: bool) -> Array:
    """Numbers in the order of the nearest word on that side, then the next. A sentence's edge comes last."""
    text = scope.snapshot.kept(running_text, "word")
    bits, keys = (len(text.names) + 1).bit_length(), np.zeros(hits.total, np.int64)
    for entries in text.outwards(text.edges(hits, right=right), min(_SORTING_WORDS, 63 // bits), right=right):
        keys <<= bits
        keys |= entries
    return keys


def _in_context(usages: Usages, records: list[Usage], count: int | None) -> list[Usage]:
    names = [field.name for field in fields(Usage)]
    return [
        UsageInContext(**{name: getattr(record, name) for name in names}, before=before, after=after)
        for record, (before, after) in zip(records, surroundings(usages, count), strict=True)
    ]


def _context_notes(scope: Scope) -> list[str]:
    return word_list_notes(scope, "the context skips the others")
