"""Chosen rows of an index, with their columns fetched on demand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints
from wordrift.compute.vector_codes import decode
from wordrift.store.segment import Segment
from wordrift.store.snapshot import Snapshot

_LINKS = {"sentences": ("usages", "sentence"), "forms": ("usages", "form"), "parts": ("sentences", "part")}


@dataclass(slots=True)
class Usage:
    """`sentence[start:end] == form`. The `id` is the document's id and the offset in it, and never changes."""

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


class UsageSet:
    """`members` has a row for each usage: one index row for a word, several for a phrase."""

    def __init__(self, snapshot: Snapshot, members: Array, periods: Array | None = None) -> None:
        self.snapshot = snapshot
        self.members = members[:, None] if members.ndim == 1 else members
        self.rows = self.members[:, 0]
        self.periods = np.full(len(members), -1) if periods is None else periods
        self._places: dict[str, Array] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Array | slice) -> "UsageSet":
        return UsageSet(self.snapshot, self.members[chosen], self.periods[chosen])

    @cached_property
    def segments(self) -> Ints:
        return np.searchsorted(self.snapshot.bases, self.rows, "right") - 1

    @cached_property
    def _groups(self) -> list[tuple[int, Array | slice]]:
        if len(self.snapshot.segments) == 1 or not len(self):
            return [(0, slice(None))]
        order = np.argsort(self.segments, kind="stable")
        return [(self.segments[g[0]], g) for g in np.split(order, np.flatnonzero(np.diff(self.segments[order])) + 1)]

    def places(self, table: str) -> Array:
        """Each usage's row in a table of its own segment."""
        if table not in self._places:
            is_own = table == "usages"
            self._places[table] = (
                self.rows - self.snapshot.bases[self.segments] if is_own else self.numbers(*_LINKS[table])
            )
        return self._places[table]

    def gather(self, table: str, source: Callable[[int], Array]) -> Array:
        """`source` gives, for a segment's number, an array with an item for each row of the table."""
        places = self.places(table)
        pieces = [source(number).take(places[group], axis=0) for number, group in self._groups]
        if len(pieces) == 1:
            return pieces[0]
        values = np.empty((len(self), *pieces[0].shape[1:]), pieces[0].dtype)
        for (_, group), piece in zip(self._groups, pieces, strict=True):
            values[group] = piece
        return values

    def numbers(self, table: str, column: str) -> Array:
        return self.gather(table, lambda number: self.snapshot.segments[number].numbers(table, column))

    def strings(self, table: str, column: str) -> list[str]:
        columns = [segment.strings(table, column) for segment in self.snapshot.segments]
        return [columns[s][i] for s, i in zip(self.segments.tolist(), self.places(table).tolist(), strict=True)]

    @cached_property
    def documents(self) -> Array:
        return self.numbers("parts", "key")

    @cached_property
    def starts(self) -> Array:
        return self.numbers("usages", "start")

    @cached_property
    def ends(self) -> Array:
        last = self if self.members.shape[1] == 1 else UsageSet(self.snapshot, self.members[:, -1])
        ends: Array = last.starts + last.numbers("forms", "length")
        return ends

    @cached_property
    def offsets(self) -> Array:
        offsets: Array = self.numbers("sentences", "offset") + self.starts
        return offsets

    @cached_property
    def sentences(self) -> list[str]:
        return self.strings("sentences", "text")

    def date_order(self) -> Ints:
        return np.lexsort([self.offsets, self.documents, self.numbers("parts", "last"), self.numbers("parts", "first")])

    def codes(self) -> Array:
        return self.gather("usages", lambda number: self.snapshot.segments[number].codes)

    def vectors(self) -> Floats:
        """As stored. A phrase's vector is the mean of its words'."""
        if self.members.shape[1] == 1:
            return decode(self.codes().view(self.snapshot.settings.code))
        each = UsageSet(self.snapshot, self.members.ravel()).vectors()
        mean: Floats = each.reshape(*self.members.shape, each.shape[1]).mean(1)
        return mean

    def records(self, labels: Sequence[str] = ()) -> list[Usage]:
        """`labels` names the periods."""
        documents: dict[tuple[int, int], tuple[str, int, str, dict[str, str]]] = {}
        columns = (self.segments, self.places("parts"), self.periods, self.starts, self.ends, self.offsets)
        usages = []
        for sentence, segment, part, period, start, end, offset in zip(
            self.sentences, *(column.tolist() for column in columns), strict=True
        ):
            if (segment, part) not in documents:
                documents[segment, part] = _document(self.snapshot.segments[segment], part)
            name, year, date, metadata = documents[segment, part]
            label = labels[period] if 0 <= period < len(labels) else None
            usages.append(
                Usage(
                    f"{name}:{offset}",
                    sentence[start:end],
                    year,
                    date,
                    label,
                    name,
                    sentence,
                    start,
                    end,
                    metadata,
                )
            )
        return usages


def _document(segment: Segment, part: int) -> tuple[str, int, str, dict[str, str]]:
    year, month_day = divmod(int(segment.numbers("parts", "first")[part]), 10000)
    metadata = segment.metadata(part)
    match segment.strings("parts", "precision")[part]:
        case "day":
            date = f"{year}-{month_day // 100:02}-{month_day % 100:02}"
        case "month":
            date = f"{year}-{month_day // 100:02}"
        case "range":
            date = f"{year}-{segment.numbers('parts', 'last')[part] // 10000}"
        case "label":
            date = metadata.get("period", str(year))
        case _:
            date = str(year)
    return segment.strings("parts", "id")[part], year, date, metadata
