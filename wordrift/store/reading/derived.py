"""A number for every usage of an index, worked out once and cached."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats
from wordrift.compute.vector_codes import decode
from wordrift.store.cache import cached
from wordrift.store.reading.usages import Usages
from wordrift.store.reading.vocabulary import Vocabulary
from wordrift.store.snapshot import Snapshot

_CHUNK = 1 << 13


class Block(NamedTuple):
    """All the usages of some documents, by word."""

    vectors: Iterator[Floats]  # in chunks
    words: Array  # their numbers in the vocabulary
    sentences: Array  # a number that the usages of one sentence share
    starts: Array


def derived_values(
    snapshot: Snapshot, kind: str, key: object, derive: Callable[[Block], Array]
) -> Callable[[Usages], Floats]:
    """A function from usages to what `derive` gives for them. A phrase gets the mean of its words."""

    @cache
    def of_segment(number: int) -> Array:
        whole_key = snapshot.manifest, number, key
        return cached(kind, whole_key, lambda: {"values": derive(_block(snapshot, number))}, derive)["values"]

    def values(usages: Usages) -> Floats:
        return usages.mean_of_words(lambda number, rows: of_segment(number)[rows], lambda own: own.astype(np.float32))

    return values


def _block(snapshot: Snapshot, number: int) -> Block:
    segment = snapshot.segments[number]
    chunks = (slice(start, start + _CHUNK) for start in range(0, segment.entry.rows, _CHUNK))
    return Block(
        (decode(segment.codes(rows).view(snapshot.settings.code)) for rows in chunks),
        np.repeat(snapshot.kept(Vocabulary).numbers_in(number).astype(np.int32), np.diff(segment.word_rows)),
        segment.numbers("usages", "sentence"),
        segment.numbers("usages", "start"),
    )
