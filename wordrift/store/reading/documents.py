"""The documents of an index, as arrays. A long one is stored in parts, so each array has an item for each part."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array
from wordrift.store.snapshot import Snapshot


class Column(NamedTuple):
    values: list[str]  # distinct; a missing value is empty
    numbers: Array  # each part's, among the values

    def map(self, function: Callable[[str], object], dtype: type | None = None) -> Array:
        """The function of each part's value."""
        return np.array([function(value) for value in self.values], dtype)[self.numbers]


class Sentences(NamedTuple):
    """An item for each sentence of the index."""

    parts: Array
    digests: Array  # equal for equal texts
    words: Array
    pieces: Array  # the tokenizer's


class Documents:
    def __init__(self, snapshot: Snapshot) -> None:
        self.segments, self.bases = snapshot.segments, snapshot.part_bases
        self._columns: dict[str, Column] = {}

    @cached_property
    def keys(self) -> Array:
        """A number that the parts of one document share."""
        return self._joined("parts", "key")

    @cached_property
    def digests(self) -> Array:
        return self._joined("parts", "digest")

    @cached_property
    def words(self) -> Array:
        return self._joined("parts", "words")

    @cached_property
    def first_days(self) -> Array:
        """The earliest day that the date can mean, as the number YYYYMMDD."""
        return self._joined("parts", "first")

    @cached_property
    def last_days(self) -> Array:
        return self._joined("parts", "last")

    @property
    def are_dated_by_label(self) -> bool:
        return all(segment.texts("parts", "precision", [0]) == ["label"] for segment in self.segments)

    def ids(self) -> Column:
        return _encoded(self._whole("id"))

    @cached_property
    def column_names(self) -> list[str]:
        """Those of the metadata, sorted."""
        return sorted({name for chunk in self._whole("metadata").chunks for name in chunk.keys.unique().to_pylist()})

    def column(self, name: str) -> Column:
        if name not in self._columns:
            import pyarrow.compute as pc

            values = pc.map_lookup(self._whole("metadata"), _scalar(name), "first")
            self._columns[name] = _encoded(pc.coalesce(values, _scalar("")))
        return self._columns[name]

    def sentences(self) -> Sentences:
        pairs = zip(self.segments, self.bases[:-1].tolist(), strict=True)
        parts = np.concatenate([segment.numbers("sentences", "part") + base for segment, base in pairs])
        return Sentences(parts, *(self._joined("sentences", name) for name in ("digest", "words", "pieces")))

    def _joined(self, table: str, name: str) -> Array:
        return np.concatenate([segment.numbers(table, name) for segment in self.segments])

    def _whole(self, name: str) -> pa.ChunkedArray:
        return pa.concat_tables(segment.table("parts") for segment in self.segments)[name]


class Stretches(NamedTuple):
    """A segment's runs of parts that share a period."""

    bounds: Array  # run i holds sentences bounds[i]:bounds[i + 1]
    periods: Array
    listed: Array


class Selection:
    """Each part's period, and whether its usages are listed, laid out for quick lookups in each segment."""

    def __init__(self, documents: Documents, periods: Array, listed: Array) -> None:
        self.periods, self.listed, self.is_whole = periods, listed, bool(listed.all())
        self.words = int(documents.words[listed].sum())
        self._segments = documents.segments
        self.segment_periods = np.split(periods, documents.bases[1:-1])
        self._segment_listed = np.split(listed, documents.bases[1:-1])
        self.stretches = [self._stretches(number) for number in range(len(self._segments))]

    @cached_property
    def listed_sentences(self) -> list[Array]:
        pairs = zip(self._segments, self._segment_listed, strict=True)
        return [listed[segment.numbers("sentences", "part")] for segment, listed in pairs]

    def _stretches(self, number: int) -> Stretches:
        periods = self.segment_periods[number]
        starts = np.flatnonzero(np.diff(periods, prepend=periods[0] - 1))
        bounds = self._segments[number].part_sentences[np.append(starts, len(periods))]
        return Stretches(bounds, periods[starts], self._segment_listed[number][starts])


def _encoded(texts: pa.ChunkedArray) -> Column:
    encoded = texts.combine_chunks().dictionary_encode()
    return Column(encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices))


def _scalar(text: str) -> pa.Scalar:
    """Arrow's conversions, such as `pa.scalar` and `to_numpy`, import pandas, which takes longer than a question."""
    data = text.encode()
    return pa.StringArray.from_buffers(1, pa.py_buffer(np.array([0, len(data)], np.int32)), pa.py_buffer(data))[0]
