"""Reading a segment. Its files are mapped, so a query touches only the rows that it needs."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array, Ints, starts_of
from wordrift.errors import StoreError
from wordrift.store.manifest import SegmentEntry, Settings

TABLES = ("parts", "sentences", "forms", "usages", "words")
VECTORS = "vectors.faiss"
RUN_VECTORS = "vectors.bin"
DATABASE = "tables.duckdb"


class Strings(Sequence[str]):
    """A column of text. Reading its buffers is several times as fast as going through Arrow's scalars."""

    def __init__(self, offsets: Array, data: Any) -> None:
        self._offsets, self._data = offsets.data, memoryview(data)

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Strings":
        _, offsets, data = column.chunk(0).buffers() if len(column) else (None, bytes(8), b"")
        return cls(np.frombuffer(offsets, np.int64, len(column) + 1), data or b"")

    @staticmethod
    def pack(texts: Sequence[str]) -> dict[str, Array]:
        encoded = [text.encode() for text in texts]
        sizes = np.fromiter(map(len, encoded), np.int64)
        return {"offsets": starts_of(sizes), "data": np.frombuffer(b"".join(encoded), np.uint8)}

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: Any) -> Any:
        return str(self._data[self._offsets[row] : self._offsets[row + 1]], "utf-8")


class Segment:
    """Also reads a run, which is a segment without its FAISS header and its database."""

    def __init__(self, folder: Path, entry: SegmentEntry, settings: Settings) -> None:
        self.folder, self.entry = folder, entry
        self.vector_file = folder / (VECTORS if VECTORS in entry.files else RUN_VECTORS)
        # Mapped now, the files outlive a compaction that deletes them.
        self.tables = {name: _read_table(folder / f"{name}.arrow") for name in TABLES}
        mapped = np.frombuffer(_map(self.vector_file), np.uint8)
        # A flat FAISS index ends with its codes.
        self.code_offset = len(mapped) - entry.rows * settings.code_size
        self.codes = mapped[self.code_offset :].reshape(entry.rows, settings.code_size)
        self._columns: dict[tuple[str, str], Any] = {}

    def numbers(self, table: str, name: str) -> Array:
        if (table, name) not in self._columns:
            column = self.tables[table][name]
            buffer = column.chunk(0).buffers()[1] if len(column) else b""
            self._columns[table, name] = np.frombuffer(buffer, str(column.type), len(column))
        values: Array = self._columns[table, name]
        return values

    def strings(self, table: str, name: str) -> Strings:
        if (table, name) not in self._columns:
            self._columns[table, name] = Strings.of(self.tables[table][name])
        values: Strings = self._columns[table, name]
        return values

    def find(self, word: str) -> int | None:
        """The word's number, for `word_rows` and `word_forms`."""
        words = self.strings("words", "word")
        number = bisect_left(words, word)
        return number if number < len(words) and words[number] == word else None

    @cached_property
    def word_rows(self) -> Ints:
        return np.append(self.numbers("words", "row"), self.entry.rows)

    @cached_property
    def word_forms(self) -> Ints:
        return np.append(self.numbers("words", "form"), len(self.tables["forms"]))

    @cached_property
    def part_sentences(self) -> Array:
        """Part i owns sentences part_sentences[i]:part_sentences[i + 1]."""
        parts = np.arange(len(self.tables["parts"]) + 1, dtype=np.uint32)
        return np.searchsorted(self.numbers("sentences", "part"), parts).astype(np.uint32)

    def metadata(self, part: int) -> dict[str, str]:
        return dict(self.tables["parts"]["metadata"][part].as_py())

    @cached_property
    def metadata_columns(self) -> list[str]:
        chunks = self.tables["parts"]["metadata"].chunks
        return [name for chunk in chunks for name in chunk.keys.unique().to_pylist()]

    def metadata_values(self, name: str) -> tuple[list[str], Array]:
        """A column's distinct values, and each part's number among them. A missing value is empty."""
        if ("metadata", name) not in self._columns:
            import pyarrow.compute as pc

            values = pc.map_lookup(self.tables["parts"]["metadata"], name, "first").fill_null("")
            encoded = values.combine_chunks().dictionary_encode()
            self._columns["metadata", name] = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        found: tuple[list[str], Array] = self._columns["metadata", name]
        return found


def _map(path: Path) -> pa.Buffer:
    with pa.memory_map(str(path)) as file:
        return file.read_buffer()


def _read_table(path: Path) -> pa.Table:
    try:
        table = pa.ipc.open_file(_map(path)).read_all()
        table.validate()
    except pa.ArrowException as error:
        raise StoreError(f"{path} is damaged: {error}") from None
    return table
