"""Columns in a checked file. Reading some rows checks the blocks that hold them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array
from wordrift.compute.strings import Strings
from wordrift.store.checked import CheckedFile
from wordrift.store.manifest import BLOCK

Rows = Array | slice | int

_LOOKUP_COST = 1 << 16  # asking whether some rows are checked takes as long as checking so many bytes
_MAX_CHECKED_AHEAD = 1 << 26  # bytes; more could mean a long wait for the disk
_FEW_ROWS = 32


class _Span:
    """The bytes of one buffer within its file."""

    def __init__(self, file: CheckedFile, buffer: pa.Buffer) -> None:
        self.file, self.size = file, buffer.size
        self.start = buffer.address - file.buffer.address
        self._is_sound, self._spent = file.is_sound or not self.size, 0

    def needs_checks(self) -> bool:
        """Once asking has cost as much as checking everything would, everything is checked."""
        if not self._is_sound:
            self._spent += _LOOKUP_COST
            if self.size <= min(self._spent, _MAX_CHECKED_AHEAD):
                self.check_all()
        return not self._is_sound

    def check(self, start: int, stop: int) -> None:
        self.file.check(self.start + start, self.start + stop)

    def check_ranges(self, starts: Array, stops: Array) -> None:
        self.file.check_ranges(self.start + starts, self.start + stops)

    def check_all(self) -> None:
        if not self._is_sound:
            self.check(0, self.size)
            self._is_sound = True


class Numbers:
    """An array whose rows may be numbers or, given `shape`, vectors."""

    def __init__(self, file: CheckedFile, buffer: pa.Buffer, dtype: str, shape: tuple[int, ...]) -> None:
        self._span = _Span(file, buffer)
        self._values = np.ndarray(shape, dtype, memoryview(buffer).toreadonly())
        self._width = max(1, self._values[:1].nbytes)
        # Rows are checked in groups of about a block, whose numbers are the quickest to work out.
        self._group_bits = max(1, BLOCK // self._width).bit_length() - 1
        self._is_group_checked = np.zeros(((shape[0] - 1) >> self._group_bits) + 1, bool)

    def __getitem__(self, rows: Rows) -> Array:
        if self._span.needs_checks():
            self._check(rows)
        return self._values.take(rows, axis=0) if isinstance(rows, np.ndarray) else self._values[rows]

    def _check(self, rows: Rows) -> None:
        if not isinstance(rows, np.ndarray):
            chosen = range(len(self._values))[rows]
            first, stop = (chosen.start, chosen.stop) if isinstance(chosen, range) else (chosen, chosen + 1)
            self._span.check(first * self._width, stop * self._width)
            return
        groups = rows >> self._group_bits
        is_checked = self._is_group_checked.take(groups)
        if not is_checked.all():
            groups = groups[~is_checked].astype(np.int64) % len(self._is_group_checked)
            group_bytes = self._width << self._group_bits
            self._span.check_ranges(groups * group_bytes, np.minimum((groups + 1) * group_bytes, self._span.size))
            self._is_group_checked[groups] = True


class Texts:
    """Text i is data[offsets[i]:offsets[i + 1]], as in Arrow."""

    def __init__(self, file: CheckedFile, offsets: pa.Buffer, offset_type: str, data: pa.Buffer, count: int) -> None:
        self._offsets, self._data = Numbers(file, offsets, offset_type, (count + 1,)), _Span(file, data)
        self._strings = Strings(np.frombuffer(offsets, offset_type, count + 1), data)
        self._is_sound = file.is_sound or not count

    def take(self, rows: Sequence[int]) -> list[str]:
        if not self._is_sound:
            self._check(rows)
        strings = self._strings
        return [strings[row] for row in rows]

    def whole(self) -> Strings:
        if not self._is_sound:
            self._offsets[:]
            self._data.check_all()
            self._is_sound = True
        return self._strings

    def _check(self, rows: Sequence[int]) -> None:
        if not self._data.needs_checks():
            self.whole()
        elif len(rows) <= _FEW_ROWS:
            for row in rows:
                self._data.check(*self._offsets[row : row + 2].tolist())
        else:
            numbers = np.asarray(rows)
            self._data.check_ranges(*(self._offsets[numbers + step].astype(np.int64) for step in (0, 1)))
