"""Which documents a question covers, and in which period each lies."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np

from wordrift.compute.arrays import Array, Ints
from wordrift.errors import QueryError
from wordrift.query.periods import OUTSIDE, STRADDLES, divide, metadata_values
from wordrift.store.segment import Segment
from wordrift.store.snapshot import Snapshot

Shuffle = tuple[int, str | None]  # a seed, and the unit that keeps its documents together


class View:
    def __init__(
        self, snapshot: Snapshot, periods: str | None, where: tuple[str, ...], shuffle: Shuffle | None
    ) -> None:
        self.snapshot, segments = snapshot, snapshot.segments
        self.periods, self.part_periods = divide(periods, segments)
        for passes in _conditions(where, segments):
            self.part_periods = [np.where(*pair, OUTSIDE) for pair in zip(passes, self.part_periods, strict=True)]
        self._units: dict[str, list[Array]] = {}
        if shuffle is not None:
            self._shuffle(*shuffle)
        # Unless periods were asked for, a listing has no reason to leave out a vaguely dated document.
        self.lists_straddlers = periods is None
        self.is_whole = periods is None and not any((own == OUTSIDE).any() for own in self.part_periods)
        self.stretches = [_stretches(*pair) for pair in zip(segments, self.part_periods, strict=True)]

    @cached_property
    def words(self) -> Ints:
        """How many words each period has."""
        periods = np.concatenate(self.part_periods)
        words = np.concatenate([segment.numbers("parts", "words") for segment in self.snapshot.segments])
        return np.bincount(periods[periods >= 0], words[periods >= 0], len(self.periods)).astype(np.int64)

    @cached_property
    def listed_parts(self) -> list[Array]:
        return [self.lists(periods) for periods in self.part_periods]

    @cached_property
    def listed_sentences(self) -> list[Array]:
        pairs = zip(self.snapshot.segments, self.listed_parts, strict=True)
        return [parts[segment.numbers("sentences", "part")] for segment, parts in pairs]

    @cached_property
    def listed_words(self) -> int:
        pairs = zip(self.snapshot.segments, self.listed_parts, strict=True)
        return sum(int(segment.numbers("parts", "words")[parts].sum()) for segment, parts in pairs)

    def lists(self, periods: Array) -> Array:
        """Whether a listing shows what lies in these periods."""
        shown: Array = periods != OUTSIDE if self.lists_straddlers else periods >= 0
        return shown

    @cached_property
    def documents(self) -> Ints:
        """How many documents each period has."""
        periods = np.concatenate(self.part_periods)[np.unique(np.concatenate(self.units(None)), return_index=True)[1]]
        return np.bincount(periods[periods >= 0], minlength=len(self.periods))

    @cached_property
    def straddlers(self) -> int:
        pairs = zip(self.snapshot.segments, self.part_periods, strict=True)
        return len(np.unique(np.concatenate([s.numbers("parts", "key")[own == STRADDLES] for s, own in pairs])))

    @property
    def notes(self) -> list[str]:
        if not self.straddlers:
            return []
        return [f"Left out: {self.straddlers:,} documents whose dates straddle the edge of a period."]

    def units(self, column: str | None) -> list[Array]:
        """For each segment, a number for each part that is shared by parts with the same value in `column`."""
        if column is None or column == "document":
            return [segment.numbers("parts", "key") for segment in self.snapshot.segments]
        if column not in self._units:
            segments = self.snapshot.segments
            columns = metadata_values(column, segments, "--unit")
            known = {value: i for i, value in enumerate(sorted({v for values, _ in columns for v in values} | {""}))}
            numbers = [np.array([known[v] for v in values], np.uint64)[parts] for values, parts in columns]
            # A document with no value is a unit of its own.
            self._units[column] = [
                np.where(own == 0, segment.numbers("parts", "key"), own)
                for segment, own in zip(segments, numbers, strict=True)
            ]
        return self._units[column]

    def _shuffle(self, seed: int, unit: str | None) -> None:
        periods, units = np.concatenate(self.part_periods), np.concatenate(self.units(unit))
        dated = periods >= 0
        _, first, owners = np.unique(units[dated], return_index=True, return_inverse=True)
        if len(first) < 8:
            raise QueryError(f"--shuffle-dates has only {len(first)} {unit or 'document'}s to shuffle, and needs 8.")
        periods[dated] = np.random.default_rng(seed).permutation(periods[dated][first])[owners]
        self.part_periods = np.split(periods, np.cumsum([len(own) for own in self.part_periods[:-1]], dtype=int))


def _stretches(segment: Segment, periods: Array) -> tuple[Array, Array]:
    """Sentence bounds of the runs of parts that share a period, and that period."""
    starts = np.flatnonzero(np.diff(periods, prepend=periods[0] - 1))
    return segment.part_sentences[np.append(starts, len(periods))], periods[starts]


def _conditions(where: tuple[str, ...], segments: list[Segment]) -> list[list[Array]]:
    """For each condition and segment, which parts pass. Several values for one column mean any of them."""
    wanted: dict[tuple[str, str], set[str]] = defaultdict(set)
    for condition in where:
        if not (match := re.fullmatch("(.+?)(!?=)(.*)", condition, re.DOTALL)):
            raise QueryError(f'--where: "{condition}" is not COLUMN=VALUE or COLUMN!=VALUE.')
        wanted[match[1].strip(), match[2]].add(match[3].strip())
    masks = []
    for (name, operator), accepted in wanted.items():
        if name == "document" and not any(name in segment.metadata_columns for segment in segments):
            ids = [list(segment.strings("parts", "id")) for segment in segments]
            columns: list[tuple[list[str], Array]] = [(own, np.arange(len(own))) for own in ids]
        else:
            columns = metadata_values(name, segments, "--where")
        known = {value for values, _ in columns for value in values}
        # A value as typed, or failing that in any letter case.
        spellings = {a: {a} if a in known else {v for v in known if v.lower() == a.lower()} for a in accepted}
        accepted = set().union(*spellings.values())
        if missing := [value for value, found in spellings.items() if value and not found]:
            some = ", ".join(sorted(known - {""})[:12]) + (", ..." if len(known) > 12 else "")
            raise QueryError(f'--where: no document has {name} "{min(missing)}". Its values are {some}.')
        is_equal = operator == "="
        masks.append([np.array([(v in accepted) == is_equal for v in values])[parts] for values, parts in columns])
    return masks
