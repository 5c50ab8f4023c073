"""Many texts in two arrays, which a file can hold and a process can map."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordrift.compute.arrays import Array, starts_of


class Strings(Sequence[str]):
    """Laid out as in Arrow. Reading the buffers is several times as fast as going through Arrow's scalars."""

    def __init__(self, offsets: Array, data: Any) -> None:
        self._offsets, self._data = offsets.data, memoryview(data)

    @staticmethod
    def pack(texts: Sequence[str]) -> dict[str, Array]:
        encoded = [text.encode() for text in texts]
        sizes = np.fromiter(map(len, encoded), np.int64)
        return {"offsets": starts_of(sizes), "data": np.frombuffer(b"".join(encoded), np.uint8)}

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: Any) -> Any:
        return str(self._data[self._offsets[row] : self._offsets[row + 1]], "utf-8")
