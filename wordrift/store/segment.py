"""Reading a segment. Its files are mapped, so a query touches only the rows that it needs."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array, Ints
from wordrift.compute.strings import Strings
from wordrift.errors import StoreError
from wordrift.store.manifest import SegmentEntry, Settings

TABLES = ("parts", "sentences", "forms", "usages", "words")
VECTORS = "vectors.faiss"
RUN_VECTORS = "vectors.bin"
DATABASE = "tables.duckdb"

Rows = Array | slice | int
_EVERY = slice(None)


class Segment:
    """Also reads a run, which is a segment without its FAISS header and its database.

    The files are read only through `numbers`, `texts`, `codes` and `metadata`, which are told the rows, and through
    `strings` and `table`, which hand out a whole column or table.
    """

    def __init__(self, folder: Path, entry: SegmentEntry, settings: Settings) -> None:
        self.folder, self.entry = folder, entry
        self.vector_file = folder / (VECTORS if VECTORS in entry.files else RUN_VECTORS)
        # Mapped now, the files outlive a compaction that deletes them.
        self._tables = {name: _read_table(folder / f"{name}.arrow") for name in TABLES}
        mapped = np.frombuffer(_map(self.vector_file), np.uint8)
        # A flat FAISS index ends with its codes.
        self.code_offset = len(mapped) - entry.rows * settings.code_size
        self._codes = mapped[self.code_offset :].reshape(entry.rows, settings.code_size)
        self._number_columns: dict[tuple[str, str], Array] = {}
        self._text_columns: dict[tuple[str, str], Strings] = {}

    def size(self, table: str) -> int:
        return len(self._tables[table])

    def numbers(self, table: str, name: str, rows: Rows = _EVERY) -> Array:
        if (table, name) not in self._number_columns:
            column = self._tables[table][name]
            buffer = column.chunk(0).buffers()[1] if len(column) else b""
            self._number_columns[table, name] = np.frombuffer(buffer, str(column.type), len(column))
        return _take(self._number_columns[table, name], rows)

    def texts(self, table: str, name: str, rows: Sequence[int]) -> list[str]:
        column = self._text_column(table, name)
        return [column[row] for row in rows]

    def codes(self, rows: Rows = _EVERY) -> Array:
        """The usages' stored vectors, as bytes."""
        return _take(self._codes, rows)

    def metadata(self, part: int) -> dict[str, str]:
        return dict(self._tables["parts"]["metadata"][part].as_py())

    def strings(self, table: str, name: str) -> Strings:
        return self._text_column(table, name)

    def table(self, name: str) -> pa.Table:
        return self._tables[name]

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
        return np.append(self.numbers("words", "form"), self.size("forms"))

    @cached_property
    def part_sentences(self) -> Array:
        """Part i owns sentences part_sentences[i]:part_sentences[i + 1]."""
        parts = np.arange(self.size("parts") + 1, dtype=np.uint32)
        return np.searchsorted(self.numbers("sentences", "part"), parts).astype(np.uint32)

    def _text_column(self, table: str, name: str) -> Strings:
        if (table, name) not in self._text_columns:
            column = self._tables[table][name]
            _, offsets, data = column.chunk(0).buffers() if len(column) else (None, bytes(8), b"")
            self._text_columns[table, name] = Strings(np.frombuffer(offsets, np.int64, len(column) + 1), data or b"")
        return self._text_columns[table, name]


def _take(values: Array, rows: Rows) -> Array:
    return values.take(rows, axis=0) if isinstance(rows, np.ndarray) else values[rows]  # `take` is the faster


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
