"""Reading a segment. Its files are mapped, so a query touches, and checks, only the rows that it needs."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array, Ints
from wordrift.compute.strings import Strings
from wordrift.store.checked import CheckedFile, damage
from wordrift.store.columns import Numbers, Rows, Texts
from wordrift.store.manifest import BLOCK, SegmentEntry, Settings

TABLES = ("parts", "sentences", "forms", "usages", "words")
VECTORS = "vectors.faiss"
RUN_VECTORS = "vectors.bin"
DATABASE = "tables.duckdb"

_EVERY = slice(None)
_NO_BYTES = pa.py_buffer(b"")


class Segment:
    """Also reads a run, which is a segment without its FAISS header, its database and its checksums.

    The files are read only through `numbers`, `texts`, `codes` and `metadata`, which are told the rows, and through
    `strings` and `table`, which hand out a whole column or table. Each checks the bytes that it reads.
    """

    def __init__(self, folder: Path, entry: SegmentEntry, settings: Settings) -> None:
        self.folder, self.entry = folder, entry
        self.vector_file = folder / (VECTORS if VECTORS in entry.files else RUN_VECTORS)
        # Mapped now, the files outlive a compaction that deletes them.
        self._files = {table: self.open_file(table_file(entry, table)) for table in TABLES}
        vectors = self.open_file(self.vector_file.name)
        # A flat FAISS index ends with its codes.
        self.code_offset = vectors.buffer.size - entry.rows * settings.code_size
        self._codes = Numbers(vectors, vectors.buffer[self.code_offset :], "uint8", (entry.rows, settings.code_size))
        self._tables: dict[str, pa.Table] = {}
        self._number_columns: dict[tuple[str, str], Numbers] = {}
        self._text_columns: dict[tuple[str, str], Texts] = {}

    def open_file(self, name: str) -> CheckedFile:
        return CheckedFile(self.folder / name, self.entry.files.get(name))

    def size(self, table: str) -> int:
        return len(self._unchecked(table))

    def numbers(self, table: str, name: str, rows: Rows = _EVERY) -> Array:
        if (table, name) not in self._number_columns:
            column = self._unchecked(table)[name]
            buffer = column.chunk(0).buffers()[1] if len(column) else _NO_BYTES
            self._number_columns[table, name] = Numbers(self._files[table], buffer, str(column.type), (len(column),))
        return self._number_columns[table, name][rows]

    def texts(self, table: str, name: str, rows: Sequence[int]) -> list[str]:
        return self._text_column(table, name).take(rows)

    def codes(self, rows: Rows = _EVERY) -> Array:
        """The usages' stored vectors, as bytes."""
        return self._codes[rows]

    def metadata(self, part: int) -> dict[str, str]:
        bounds, names, values = self._metadata_columns
        cells = range(*bounds[part : part + 2].tolist())
        return dict(zip(names.take(cells), values.take(cells), strict=True))

    def strings(self, table: str, name: str) -> Strings:
        return self._text_column(table, name).whole()

    def table(self, name: str) -> pa.Table:
        self._files[name].check_all()
        return self._unchecked(name)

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

    def _unchecked(self, table: str) -> pa.Table:
        """Only the table's layout is checked, which an Arrow file keeps at its two ends."""
        if table not in self._tables:
            file = self._files[table]
            file.check(0, BLOCK)
            file.check(max(0, file.buffer.size - BLOCK), file.buffer.size)
            try:
                parsed = pa.ipc.open_file(file.buffer).read_all()
                parsed.validate()
            except pa.ArrowException as error:
                raise damage([f"{file.path} cannot be read ({error})"]) from None
            self._tables[table] = parsed
        return self._tables[table]

    def _text_column(self, table: str, name: str) -> Texts:
        if (table, name) not in self._text_columns:
            column = self._unchecked(table)[name]
            self._text_columns[table, name] = _texts(self._files[table], column.chunk(0) if len(column) else ())
        return self._text_columns[table, name]

    @cached_property
    def _metadata_columns(self) -> tuple[Numbers, Texts, Texts]:
        """Where each part's cells lie, and the names and values of all cells."""
        file, cells = self._files["parts"], self._unchecked("parts")["metadata"].chunk(0)
        bounds = Numbers(file, cells.buffers()[1], "int32", (len(cells) + 1,))
        return bounds, _texts(file, cells.keys), _texts(file, cells.items)


def table_file(entry: SegmentEntry, table: str) -> str:
    """Annotating writes `parts` again, under a new name."""
    return next((name for name in entry.files if name.startswith(f"{table}.")), f"{table}.arrow")


def _texts(file: CheckedFile, array: pa.Array) -> Texts:
    if not len(array):
        return Texts(file, pa.py_buffer(bytes(8)), "int64", _NO_BYTES, 0)
    _, offsets, data = array.buffers()
    return Texts(file, offsets, "int64" if array.type == pa.large_string() else "int32", data or _NO_BYTES, len(array))
