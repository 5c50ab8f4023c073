"""From a usage's lasting id, "document:offset", to its row in this version of the index."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from wordrift.compute.arrays import Ints
from wordrift.errors import QueryError
from wordrift.store.keys import digest
from wordrift.store.reading.usages import Usages
from wordrift.store.snapshot import Snapshot


def rows_of(snapshot: Snapshot, ids: Sequence[str]) -> Ints:
    """-1 for an id that the index does not have."""
    wanted: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for number, name in enumerate(ids):
        if match := re.fullmatch("(.*):([0-9]{1,15})", name, re.DOTALL):
            wanted[digest(match[1])].append((number, int(match[2])))
    rows = np.full(len(ids), -1)
    for base, segment in zip(snapshot.bases, snapshot.segments if wanted else (), strict=False):
        keys, offsets = segment.numbers("parts", "key"), segment.numbers("sentences", "offset")
        places: dict[tuple[int, int], list[int]] = defaultdict(list)
        for part in np.flatnonzero(np.isin(keys, np.array(list(wanted), np.uint64))):
            first, stop = segment.part_sentences[part : part + 2].tolist()
            for number, offset in wanted[int(keys[part])]:
                sentence = first + int(np.searchsorted(offsets[first:stop], offset, "right")) - 1
                if sentence >= first:
                    places[sentence, offset - int(offsets[sentence])].append(number)
        if places:
            sentences = segment.numbers("usages", "sentence")
            is_wanted = np.zeros(len(offsets), bool)
            is_wanted[[sentence for sentence, _ in places]] = True
            near = np.flatnonzero(is_wanted[sentences])
            for row, start in zip(near.tolist(), segment.numbers("usages", "start", near).tolist(), strict=True):
                if numbers := places.get((int(sentences[row]), start)):
                    rows[numbers] = base + row
    return rows


def usages_by_id(snapshot: Snapshot, ids: Sequence[str]) -> Usages:
    rows = rows_of(snapshot, ids)
    if (rows < 0).any():
        raise QueryError(
            f'There is no usage "{ids[int(rows.argmin())]}". An id is DOCUMENT:OFFSET, as `usages` gives it.'
        )
    return Usages(snapshot, rows)
