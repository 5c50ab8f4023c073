"""Between usages and the anchors that edits hold them by."""

from collections.abc import Sequence

import numpy as np

from wordrift.compute.arrays import Ints, spread
from wordrift.store.edits import Anchor
from wordrift.store.keys import digest
from wordrift.store.reading.ids import phrase_length, rows_of, usages_by_id
from wordrift.store.reading.usages import Usages
from wordrift.store.snapshot import Snapshot


def anchors_of(usages: Usages) -> list[Anchor]:
    """A phrase is held by its first word."""
    return whole_anchors_of(Usages(usages.snapshot, usages.rows))


def whole_anchors_of(usages: Usages) -> list[Anchor]:
    """A phrase is held as a phrase."""
    pairs = zip(usages.records(), usages.sentence_digests.tolist(), strict=True)
    return [Anchor(usage.id, usage.form, f"{sentence:016x}", usage.start) for usage, sentence in pairs]


def anchored_rows(snapshot: Snapshot, anchors: Sequence[Anchor]) -> Ints:
    """-1 where the document no longer has that word in that sentence. A sentence that only moved is followed."""
    rows = _checked(snapshot, anchors, [anchor.id for anchor in anchors])
    if len(lost := np.flatnonzero(rows < 0)):
        missing = [anchors[place] for place in lost.tolist()]
        rows[lost] = _checked(snapshot, missing, _present_ids(snapshot, missing))
    return rows


def anchored_phrases(snapshot: Snapshot, anchors: Sequence[Anchor]) -> Usages:
    """Of the anchors that hold a phrase, those that the index still has."""
    phrases = [anchor for anchor in anchors if phrase_length(anchor.id)]
    rows = anchored_rows(snapshot, phrases)
    lengths = np.array([phrase_length(anchor.id) for anchor in phrases], np.int64)[rows >= 0]
    pairs = zip(Usages(snapshot, rows[rows >= 0]).records(), lengths.tolist(), strict=True)
    return usages_by_id(snapshot, [f"{first.id}+{length}" for first, length in pairs])


def _checked(snapshot: Snapshot, anchors: Sequence[Anchor], ids: Sequence[str]) -> Ints:
    rows = rows_of(snapshot, ids)
    places = np.flatnonzero(rows >= 0)
    usages = Usages(snapshot, rows[places])
    for place, found in zip(places.tolist(), anchors_of(usages), strict=True):
        anchor = anchors[place]
        form = anchor.form[: len(found.form)] if phrase_length(anchor.id) else anchor.form
        if anchor.sentence and (found.sentence, found.start, found.form) != (anchor.sentence, anchor.start, form):
            rows[place] = -1
    return rows


def _present_ids(snapshot: Snapshot, anchors: Sequence[Anchor]) -> list[str]:
    """The id that each would have now, if its document has its sentence exactly once."""
    documents = [anchor.id.rpartition(":")[0] for anchor in anchors]
    wanted = np.array([digest(document) for document in documents], np.uint64)
    offsets: dict[tuple[int, str], list[int]] = {}
    for segment in snapshot.segments:
        keys, bounds = segment.numbers("parts", "key"), segment.part_sentences.astype(np.int64)
        parts = np.flatnonzero(np.isin(keys, wanted))
        sizes = bounds[parts + 1] - bounds[parts]
        columns = (segment.numbers("sentences", name, spread(bounds[parts], sizes)) for name in ("digest", "offset"))
        for key, sentence, offset in zip(np.repeat(keys[parts], sizes).tolist(), *columns, strict=True):
            offsets.setdefault((key, f"{sentence:016x}"), []).append(int(offset))
    found = (offsets.get((key, anchor.sentence), []) for key, anchor in zip(wanted.tolist(), anchors, strict=True))
    return [
        f"{document}:{places[0] + anchor.start}" if len(places) == 1 else ""
        for document, anchor, places in zip(documents, anchors, found, strict=True)
    ]
