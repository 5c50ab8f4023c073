"""What all the words of one question about change share: the moments, and what is dealt out at random."""

import re
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array
from wordrift.query.change.measuring.chronology import Chronology
from wordrift.query.change.measuring.methods import Method
from wordrift.query.scope import Scope
from wordrift.query.time.timeline import Timeline
from wordrift.stats.samples import scramble
from wordrift.store.reading.documents import Documents
from wordrift.store.reading.usages import Usages
from wordrift.store.snapshot import Snapshot

_AUTHOR = re.compile(
    "(doc|text|u|user)?(author|speaker|writer|creator|who|byline|user|screen|auteur|orateur|autore?|oratore|orador"
    "|redner|sprecher|verfasser|forfatter|författare|spreker|автор)s?(id|name)?"
)
_MIN_AUTHORS, _MIN_AUTHORS_A_PERIOD = 12, 4  # fewer could hardly reach a p that survives a ranking
_PASSAGES, _CHARACTERS_A_WORD = 200, 6


class Sizes(NamedTuple):
    """The most usages of a word that the score takes, and the test."""

    scored: int
    tested: int


FULL = Sizes(2000, 300)  # so that most words' scores depend on no seed


class _ByMoment(Scope):
    """Finds a word's usages by moment, and not by period."""

    @cached_property
    def timeline(self) -> Chronology:
        shuffle = (self.seed, self.unit) if self.shuffle_dates else None
        return self.snapshot.kept(Chronology, self.periods, self.where, shuffle)


class Setting:
    """`by_period` and `by_moment` are the scope that was asked for, with its unit settled."""

    def __init__(self, scope: Scope, method: Method, min_count: int, sizes: Sizes = FULL) -> None:
        self.asked, self.method, self.min_count, self.sizes = scope, method, min_count, sizes
        wants_passages = scope.unit == "passage" and "passage" not in scope.documents.column_names
        self.authors = None if scope.unit else scope.snapshot.kept(_Authors.of, scope.periods, scope.where)
        unit = self.authors.column if self.authors and self.authors.are_enough else scope.unit
        self.by_period = replace(scope, unit=None if wants_passages else unit)
        self.by_moment = _ByMoment(**{field.name: getattr(self.by_period, field.name) for field in fields(Scope)})
        self.chronology = self.by_moment.timeline
        self.by_passage = wants_passages or (unit in (None, "document") and self.chronology.has_few_documents)
        self.permuted = "passage" if self.by_passage else unit or "document"

    @property
    def scope(self) -> Scope:
        """The one to find usages in. The published methods compare periods, and search for nothing."""
        return self.by_period if self.method.published else self.by_moment

    def units(self, usages: Usages) -> Array:
        """A number that the usages of one unit share."""
        keys = self.by_period.units(usages)
        if not self.by_passage:
            return keys
        widths = self._passage_widths[self.chronology.part_periods[usages.parts]]
        passages: Array = scramble(keys, 0) + (usages.sentence_offsets // widths).astype(np.uint64)
        return passages

    @cached_property
    def _passage_widths(self) -> Array:
        """In characters, so that each moment has as many passages."""
        words = self.chronology.words
        return np.maximum(1, _CHARACTERS_A_WORD * words * np.count_nonzero(words) // _PASSAGES)


@dataclass(frozen=True)
class _Authors:
    column: str
    count: int
    are_enough: bool

    @staticmethod
    def of(snapshot: Snapshot, periods: str | None, where: tuple[str, ...]) -> "_Authors | None":
        """From the metadata column that names the most authors or speakers of these documents, if one names any."""
        documents, found = snapshot.kept(Documents), []
        for name in documents.column_names:
            if _AUTHOR.fullmatch(re.sub(r"[\W_]", "", name.lower())):
                timeline = snapshot.kept(Timeline, periods, where, None)
                units, numbers = timeline.units(name), timeline.part_periods
                count = len(np.unique(units[(numbers >= 0) & (units != documents.keys)]))
                sides = [units[numbers == period] for period in (0, 1) if len(timeline.periods) == 2]
                are_enough = all(len(np.unique(side)) >= _MIN_AUTHORS_A_PERIOD for side in sides)
                found.append(_Authors(name, count, are_enough and count >= _MIN_AUTHORS))
        return max((authors for authors in found if authors.count), key=lambda authors: authors.count, default=None)
