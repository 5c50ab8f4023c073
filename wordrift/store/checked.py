"""Mapped files whose bytes are compared with their checksums before anything reads them."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import xxhash

from wordrift.compute.arrays import Array, spread
from wordrift.errors import StoreError
from wordrift.store import disk
from wordrift.store.cache import cached
from wordrift.store.manifest import BLOCK, BLOCKS_SUFFIX, File, Manifest, blocks_in

SMALL = 1 << 18  # bytes. Up to here, a file is checked whole on opening
_READ_BLOCKS = 256


class CheckedFile:
    """A large file is checked a block at a time, on first use. Unfinished work has no checksums to check."""

    def __init__(self, path: Path, expected: File | None) -> None:
        self.path, self.buffer = path, _map(path)
        self.is_sound = expected is None
        if expected is None:
            return
        self._sha256, self._bytes = expected.sha256, memoryview(self.buffer)
        self._stored_sums = _map(_blocks_path(path)) if expected.has_blocks else None
        # One set of flags: the bytearray is quick for a range, and the array for many.
        self._flags = bytearray(blocks_in(len(self._bytes)))
        self._is_checked = np.frombuffer(self._flags, bool)
        if not expected.has_blocks and expected.size <= SMALL:
            self._check_sha256()
            self.is_sound = True

    def check(self, start: int, stop: int) -> None:
        """Raise if any of these bytes is damaged."""
        if not self.is_sound and self._flags.find(0, first := start // BLOCK, end := blocks_in(stop)) >= 0:
            self._check_blocks(first + np.flatnonzero(~self._is_checked[first:end]))

    def check_ranges(self, starts: Array, stops: Array) -> None:
        if self.is_sound:
            return
        start, stop = int(starts.min()), int(stops.max())
        if stop - start <= SMALL:  # quicker than working out which blocks lie between
            self.check(start, stop)
        else:
            firsts = starts // BLOCK
            blocks = spread(firsts, blocks_in(stops) - firsts)
            blocks = np.sort(blocks[~self._is_checked[blocks]])
            self._check_blocks(blocks[np.diff(blocks, prepend=-1) > 0])

    def check_all(self) -> None:
        self.check(0, self.buffer.size)
        self.is_sound = True

    def _check_blocks(self, blocks: Array) -> None:
        if (_block_sums(self._bytes, blocks) != self._sums[blocks]).any():
            raise damage([f"{self.path} does not match its checksum"])
        self._is_checked[blocks] = True

    @cached_property
    def _sums(self) -> Array:
        if self._stored_sums is not None:  # damage here shows as a mismatch too
            return np.frombuffer(self._stored_sums, "<u8")

        def build() -> dict[str, Array]:
            self._check_sha256()
            return {"sums": _block_sums(self._bytes, np.arange(len(self._flags)))}

        # Format 1 has one checksum for a whole file. Reading it once vouches for checksums of its blocks.
        return cached("blocks", self._sha256, build)["sums"]

    def _check_sha256(self) -> None:
        if hashlib.sha256(self._bytes).hexdigest() != self._sha256:
            raise damage([f"{self.path} does not match its checksum"])


def seal(path: Path) -> File:
    """A finished file's entry for the manifest. A large one gets its blocks' checksums in a file beside it."""
    if (size := path.stat().st_size) <= SMALL:
        return File.of(path)
    _blocks_path(path).write_bytes(sums := _sums_of_file(path))
    return File(size, hashlib.sha256(sums).hexdigest(), has_blocks=True)


def damaged_files(folder: Path, manifest: Manifest, *, read: bool) -> list[str]:
    """A line for each file that is missing or of the wrong size, or, if it is `read`, altered."""
    faults = []
    for name, expected in manifest.all_files().items():
        path = folder / name
        if not path.is_file():
            faults.append(f"{path} is missing")
        elif (size := path.stat().st_size) != expected.size:
            faults.append(f"{path} has {size:,} bytes instead of {expected.size:,}")
        elif read and _sha256(path, expected) != expected.sha256:
            faults.append(f"{path} does not match its checksum")
    return faults


def damage(faults: list[str]) -> StoreError:
    return StoreError(f"The index is damaged: {'; '.join(faults)}. Restore it from a copy, or rebuild it.")


def _sha256(path: Path, expected: File) -> str:
    return hashlib.sha256(_sums_of_file(path)).hexdigest() if expected.has_blocks else disk.checksum(path)


def _sums_of_file(path: Path) -> bytes:
    """Read and not mapped, since mapped pages would count as our memory."""
    chunk, sums = memoryview(bytearray(_READ_BLOCKS * BLOCK)), []
    with path.open("rb") as file:
        while size := file.readinto(chunk):
            sums.append(_block_sums(chunk[:size], np.arange(blocks_in(size))).tobytes())
    return b"".join(sums)


def _block_sums(content: memoryview, blocks: Array) -> Array:
    checksum = xxhash.xxh3_64_intdigest
    return np.array([checksum(content[start : start + BLOCK]) for start in (blocks * BLOCK).tolist()], "<u8")


def _blocks_path(path: Path) -> Path:
    return path.with_name(path.name + BLOCKS_SUFFIX)


def _map(path: Path) -> pa.Buffer:
    with pa.memory_map(str(path)) as file:
        return file.read_buffer()
