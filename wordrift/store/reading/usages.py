"""Usages of an index: a record of one, and a set of many whose sentences and vectors are read on demand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.compute.vector_codes import decode
from wordrift.corpus.model import Date, Precision
from wordrift.store.segment import Segment
from wordrift.store.snapshot import Snapshot

_LINKS = {"sentences": ("usages", "sentence"), "forms": ("usages", "form"), "parts": ("sentences", "part")}


@dataclass(slots=True)
class Usage:
    """`sentence[start:end] == form`. The `id` is the document's id and the offset in it, and never changes.

    A phrase's id ends in "+" and its length, which tells it from its first word.
    """

    id: str
    form: str
    year: int
    date: str
    period: str | None
    document: str
    sentence: str
    start: int
    end: int
    metadata: dict[str, str]
    similarity: float | None = None
    cluster: int | None = None
    flag: str | None = None  # "name" or "phrase"
    doubtful: bool | None = None  # whether it lies between clusters, or far from all


class Usages:
    """Some usages, in a given order, with their periods' numbers. Everything else is read on demand.

    `members` has a row for each usage: one row of the index for a word, several for a phrase. Rows identify
    usages within one snapshot only; what is saved names them by id.
    """

    def __init__(self, snapshot: Snapshot, members: Array, periods: Array | None = None) -> None:
        self.snapshot = snapshot
        self.members = members[:, None] if members.ndim == 1 else members
        self.rows = self.members[:, 0]
        self.periods = np.full(len(members), -1) if periods is None else periods
        self._known_places: dict[str, Array] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Array | slice) -> "Usages":
        return Usages(self.snapshot, self.members[chosen], self.periods[chosen])

    def __add__(self, more: "Usages") -> "Usages":
        return Usages(self.snapshot, np.append(self.members, more.members, 0), np.append(self.periods, more.periods))

    def extended_by(self, following: "Usages") -> "Usages":
        """Phrases that are one word longer."""
        return Usages(self.snapshot, np.column_stack([self.members, following.rows]), self.periods)

    @cached_property
    def parts(self) -> Array:
        """Each usage's place in the arrays of `Documents`."""
        parts: Array = self._places("parts") + self.snapshot.part_bases[self._segments]
        return parts

    @cached_property
    def documents(self) -> Array:
        """A number that the usages of one document share."""
        return self._numbers("parts", "key")

    @cached_property
    def sentences(self) -> list[str]:
        return self._texts("sentences", "text")

    @property
    def sentence_digests(self) -> Array:
        """Equal for sentences with the same text."""
        return self._numbers("sentences", "digest")

    @property
    def sentence_offsets(self) -> Array:
        """Where each sentence starts in its document."""
        return self._numbers("sentences", "offset")

    @property
    def forms(self) -> list[str]:
        """As written. Of a phrase, its first word."""
        return self._texts("forms", "form")

    @property
    def words(self) -> list[str]:
        """The forms as the vocabulary has them."""
        return self._texts("forms", "word")

    @property
    def corpus_tags(self) -> list[str]:
        """Empty where the corpus gives none."""
        return self._texts("forms", "pos")

    def distinct_forms(self) -> tuple["Usages", Array]:
        """One usage of each form, with its lemma and tag; and each usage's place among those."""
        _, firsts, places = np.unique(
            self._segments << 32 | self._places("forms"), return_index=True, return_inverse=True
        )
        return self[firsts], places

    @property
    def are_phrases(self) -> Array:
        """Among phrases, a single word repeats its row."""
        phrases: Array = self.members[:, -1] != self.rows
        return phrases

    def last_words(self) -> "Usages":
        return self if self.members.shape[1] == 1 else Usages(self.snapshot, self.members[:, -1], self.periods)

    @cached_property
    def starts(self) -> Array:
        """In the sentence."""
        return self._numbers("usages", "start")

    @cached_property
    def ends(self) -> Array:
        last = self.last_words()
        ends: Array = last.starts + last._numbers("forms", "length")
        return ends

    @cached_property
    def offsets(self) -> Array:
        """In the document."""
        offsets: Array = self.sentence_offsets + self.starts
        return offsets

    def positions(self, characters: Array) -> Array:
        """Numbers that differ by the distance in characters within a sentence, and by far more across two."""
        positions: Array = self._segments << 48 | self._places("sentences").astype(np.int64) << 24 | characters
        return positions

    def date_order(self) -> Ints:
        first_days, last_days = self._numbers("parts", "first"), self._numbers("parts", "last")
        return np.lexsort([self.offsets, self.documents, last_days, first_days])

    def vectors(self) -> Floats:
        """As stored. A phrase's vector is the mean of its words'."""
        segments, code = self.snapshot.segments, self.snapshot.settings.code
        return self.mean_of_words(lambda number, rows: segments[number].codes(rows).view(code), decode)

    def mean_of_words(self, read: Callable[[int, Array], Array], as_floats: Callable[[Array], Floats]) -> Floats:
        """For use within the store. `read` is given a segment's number and rows in it."""
        if self.members.shape[1] == 1:
            return as_floats(self._gather("usages", read))
        each = as_floats(Usages(self.snapshot, self.members.ravel())._gather("usages", read))
        mean: Floats = each.reshape(*self.members.shape, *each.shape[1:]).mean(1)
        return mean

    def records(self, labels: Sequence[str] = ()) -> list[Usage]:
        """`labels` names the periods."""
        documents: dict[tuple[int, int], tuple[str, int, str, dict[str, str]]] = {}
        columns = (self._segments, self._places("parts"), self.periods, self.starts, self.ends, self.offsets)
        usages = []
        for sentence, segment, part, period, start, end, offset, is_phrase in zip(
            self.sentences, *(column.tolist() for column in (*columns, self.are_phrases)), strict=True
        ):
            if (segment, part) not in documents:
                documents[segment, part] = _document(self.snapshot.segments[segment], part)
            name, year, date, metadata = documents[segment, part]
            label = labels[period] if 0 <= period < len(labels) else None
            own_id = f"{name}:{offset}+{end - start}" if is_phrase else f"{name}:{offset}"
            usages.append(Usage(own_id, sentence[start:end], year, date, label, name, sentence, start, end, metadata))
        return usages

    @cached_property
    def _segments(self) -> Ints:
        return np.searchsorted(self.snapshot.bases, self.rows, "right") - 1

    @cached_property
    def _groups(self) -> list[tuple[int, Array | slice]]:
        """Each segment's number, and which of the usages lie in it."""
        if len(self.snapshot.segments) == 1 or not len(self):
            return [(0, slice(None))]
        order = np.argsort(self._segments, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(self._segments[order])) + 1)
        return [(self._segments[group[0]], group) for group in groups]

    def _places(self, table: str) -> Array:
        """Each usage's row in a table of its own segment."""
        if table not in self._known_places:
            is_linked = table in _LINKS
            places = self._numbers(*_LINKS[table]) if is_linked else self.rows - self.snapshot.bases[self._segments]
            self._known_places[table] = places
        return self._known_places[table]

    def _gather(self, table: str, read: Callable[[int, Array], Array]) -> Array:
        places = self._places(table)
        pieces = [read(number, places[group]) for number, group in self._groups]
        if len(pieces) == 1:
            return pieces[0]
        values = np.empty((len(self), *pieces[0].shape[1:]), pieces[0].dtype)
        for (_, group), piece in zip(self._groups, pieces, strict=True):
            values[group] = piece
        return values

    def _numbers(self, table: str, column: str) -> Array:
        return self._gather(table, lambda number, rows: self.snapshot.segments[number].numbers(table, column, rows))

    def _texts(self, table: str, column: str) -> list[str]:
        def read(number: int, rows: Array) -> Array:
            return np.array(self.snapshot.segments[number].texts(table, column, rows.tolist()), object)

        texts: list[str] = self._gather(table, read).tolist()
        return texts


def date_of(snapshot: Snapshot, part: int) -> str:
    """As a usage in that part of a document has it."""
    number = int(snapshot.part_bases.searchsorted(part, "right")) - 1
    return _document(snapshot.segments[number], part - int(snapshot.part_bases[number]))[2]


def _document(segment: Segment, part: int) -> tuple[str, int, str, dict[str, str]]:
    first, last = (int(segment.numbers("parts", end, part)) for end in ("first", "last"))
    precision = cast(Precision, segment.texts("parts", "precision", [part])[0])
    year, metadata = first // 10000, segment.metadata(part)
    date = metadata.get("period", str(year)) if precision == "label" else str(Date(first, last, precision))
    return segment.texts("parts", "id", [part])[0], year, date, metadata
