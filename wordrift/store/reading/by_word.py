"""From words to their usages. A word's usages are one range of rows in each segment, in date order."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, inverse, ramps, rank_in_group
from wordrift.store.reading.documents import Selection
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages
from wordrift.store.reading.vocabulary import Vocabulary
from wordrift.store.snapshot import Snapshot


class Form(NamedTuple):
    """A way in which a word occurs. The lemma and the tag are empty where the corpus gives none."""

    written: str
    lemma: str
    tag: str


FormTest = Callable[[Form], bool]


def usages_of(snapshot: Snapshot, selection: Selection, words: Sequence[str], tests: Sequence[FormTest]) -> UsageRanges:
    """The words' usages in the listed documents, if their form passes every test."""
    segments = range(len(snapshot.segments))
    found = (_in_segment(snapshot, selection, number, word, tests) for word in words for number in segments)
    return UsageRanges.join(snapshot, [ranges for ranges in found if ranges is not None])


def earliest_of_each(snapshot: Snapshot, words: Array, most: int) -> Usages:
    """The first `most` usages of each word, given by its number in the vocabulary, all in date order."""
    usages, owners = _picked(snapshot, words, lambda counts, _: (counts.clip(max=most), 1.0))
    order = usages.date_order()
    return usages[order[rank_in_group(owners[order]) < most]]


def evenly_spread(snapshot: Snapshot, words: Array, most: int) -> tuple[Usages, Array]:
    """Up to about `most` usages of each word, by its number, from all dates; and each usage's place in `words`."""

    def share_out(counts: Array, totals: Array) -> tuple[Array, Array]:
        sizes = np.minimum(counts, np.ceil(most * counts / totals).astype(np.int64))
        return sizes, np.repeat(counts / sizes, sizes)

    return _picked(snapshot, words, share_out)


def _picked(
    snapshot: Snapshot, words: Array, pick: Callable[[Array, Array], tuple[Array, Array | float]]
) -> tuple[Usages, Array]:
    """From the words' counts in a segment and in all, `pick` says how many usages to take there and how far apart."""
    vocabulary = snapshot.kept(Vocabulary)
    places, rows, owners = inverse(words, len(vocabulary.words)), [], []
    for number, segment in enumerate(snapshot.segments):
        numbers = vocabulary.numbers_in(number)
        present = np.flatnonzero(places[numbers] >= 0)
        sizes, stride = pick(np.diff(segment.word_rows)[present], vocabulary.counts[numbers[present]])
        steps = ((ramps(sizes) + 0.5) * stride).astype(np.int64)
        rows.append(snapshot.bases[number] + np.repeat(segment.word_rows[present], sizes) + steps)
        owners.append(np.repeat(places[numbers[present]], sizes))
    return Usages(snapshot, np.concatenate(rows)), np.concatenate(owners)


def _in_segment(
    snapshot: Snapshot, selection: Selection, number: int, word: str, tests: Sequence[FormTest]
) -> UsageRanges | None:
    segment, base = snapshot.segments[number], snapshot.bases[number]
    if (place := segment.find(word)) is None:
        return None
    first, stop = segment.word_rows[place : place + 2].tolist()
    bounds, periods, listed = selection.stretches[number]
    edges = segment.numbers("usages", "sentence", slice(first, stop)).searchsorted(bounds)
    sizes = edges[1:] - edges[:-1]
    kept = (sizes > 0) & listed
    ranges = UsageRanges(snapshot, edges[:-1][kept, None] + (base + first), sizes[kept], periods[kept])
    if not tests:
        return ranges
    numbers = range(*segment.word_forms[place : place + 2])
    forms = map(Form, *(segment.texts("forms", column, numbers) for column in ("form", "lemma", "pos")))
    passes = np.array([all(test(form) for test in tests) for form in forms])
    if passes.all():
        return ranges
    usages = ranges.all()
    return UsageRanges.of(usages[passes[segment.numbers("usages", "form", usages.rows - base) - numbers.start]])
