"""The sentences around a usage, in its document."""

from functools import cache

import numpy as np

from wordrift.compute.arrays import Array, spread
from wordrift.store.reading.documents import Documents
from wordrift.store.reading.usages import Usages
from wordrift.store.snapshot import Snapshot


def surroundings(usages: Usages, count: int | None) -> list[tuple[str, str]]:
    """For each usage, the text of `count` sentences before its own, and of as many after. None means all."""
    snapshot = usages.snapshot
    parts, keys = snapshot.kept(_parts_by_document)

    @cache
    def sentences_of(key: int) -> tuple[Array, Array, Array]:
        own = slice(keys.searchsorted(np.uint64(key)), keys.searchsorted(np.uint64(key), "right"))
        return _sentences(snapshot, parts[own])

    found = []
    for key, offset in zip(usages.documents.tolist(), usages.sentence_offsets.tolist(), strict=True):
        columns = sentences_of(key)
        place, reach = int(columns[0].searchsorted(offset)), len(columns[0]) if count is None else count
        before, after = slice(max(0, place - reach), place), slice(place + 1, place + 1 + reach)
        found.append((_text(snapshot, columns, before), _text(snapshot, columns, after)))
    return found


def _parts_by_document(snapshot: Snapshot) -> tuple[Array, Array]:
    keys = snapshot.kept(Documents).keys
    order = np.argsort(keys)
    return order, keys[order]


def _sentences(snapshot: Snapshot, parts: Array) -> tuple[Array, Array, Array]:
    """The offset, segment and row of each sentence of a document, whose parts may lie in several segments."""
    owners, pieces = snapshot.part_bases.searchsorted(parts, "right") - 1, []
    for number in np.unique(owners).tolist():
        segment, own = snapshot.segments[number], parts[owners == number] - snapshot.part_bases[number]
        firsts, stops = (segment.part_sentences[bound].astype(np.int64) for bound in (own, own + 1))
        rows = spread(firsts, stops - firsts)
        pieces.append([segment.numbers("sentences", "offset", rows), np.full(len(rows), number), rows])
    table = np.hstack(pieces)
    offsets, segments, rows = table[:, np.argsort(table[0])]
    return offsets, segments, rows


def _text(snapshot: Snapshot, columns: tuple[Array, Array, Array], chosen: slice) -> str:
    """The index does not keep what lay between sentences, so a space stands for it."""
    pieces: list[str] = []
    end = 0
    for offset, segment, row in zip(*(column[chosen].tolist() for column in columns), strict=True):
        (sentence,) = snapshot.segments[segment].texts("sentences", "text", [row])
        pieces.append(f" {sentence}" if pieces and offset > end else sentence)
        end = offset + len(sentence)
    return "".join(pieces)
