"""Writing runs, which workers make, and segments, which merge them."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array, Ints, starts_of
from wordrift.store import disk
from wordrift.store.manifest import File, SegmentEntry, Settings
from wordrift.store.segment import DATABASE, RUN_VECTORS, TABLES, VECTORS, Segment
from wordrift.store.tables import Arranged, Tables, arrange

_BLOCK_BYTES = 1 << 24


def write_run(parent: Path, tables: Tables, codes: Array, precision: str) -> SegmentEntry:
    arranged = arrange([tables])
    folder = parent / disk.unique_name()
    folder.mkdir()
    (folder / RUN_VECTORS).write_bytes(codes.take(arranged.order, axis=0).data)
    _write_tables(folder, arranged)
    disk.sync_folder(folder)
    return SegmentEntry(folder.name, len(codes), (precision,))


def write_segment(
    parent: Path, sources: Sequence[Segment], settings: Settings, without: Array | None = None
) -> SegmentEntry:
    from wordrift.store.database import write_database

    arranged = arrange([Tables(*(source.table(name) for name in Tables._fields)) for source in sources], without)
    folder = parent / disk.unique_name()
    folder.mkdir()

    def write_rows() -> dict[str, File]:
        _write_tables(folder, arranged)
        write_database(folder / DATABASE, arranged.tables)
        return {name: File.of(folder / name) for name in (DATABASE, *(f"{table}.arrow" for table in TABLES))}

    with ThreadPoolExecutor(1) as thread:
        rows = thread.submit(write_rows)
        files = {VECTORS: _write_vectors(folder / VECTORS, sources, arranged.order, settings)} | rows.result()
    disk.sync_folder(folder)
    precisions = sorted({precision for source in sources for precision in source.entry.precisions})
    return SegmentEntry(folder.name, len(arranged.order), tuple(precisions), files)


def _write_tables(folder: Path, arranged: Arranged) -> None:
    for name, table in zip(TABLES, (*arranged.tables, arranged.words), strict=True):
        with pa.ipc.new_file(str(folder / f"{name}.arrow"), table.schema) as file:
            file.write_table(table.combine_chunks())


def _write_vectors(path: Path, sources: Sequence[Segment], order: Ints, settings: Settings) -> File:
    """A block at a time, because FAISS's own writer wants the whole index in memory."""
    from wordrift.store.vectors import file_header

    row = np.dtype((np.void, settings.code_size))
    bases, step = starts_of(np.array([source.entry.rows for source in sources])), _BLOCK_BYTES // row.itemsize

    def block(start: int) -> Array:
        rows = order[start : start + step]
        places, codes = np.argsort(rows, kind="stable"), np.empty(len(rows), row)
        for source, base, own in zip(
            sources, bases, np.split(places, rows[places].searchsorted(bases[1:-1])), strict=False
        ):
            if len(own):  # mapped anew each time: pages that stayed mapped would count as our memory
                codes[own] = np.memmap(source.vector_file, row, "r", source.code_offset).take(rows[own] - base)
        return codes.view(np.uint8)

    checksum = hashlib.sha256(header := file_header(settings, len(order)))
    with path.open("wb") as file, ThreadPoolExecutor(1) as hashing:
        file.write(header)
        hashed = None
        for codes in map(block, range(0, len(order), step)):
            if hashed:
                hashed.result()
            hashed = hashing.submit(checksum.update, codes.data)
            file.write(codes.data)
    disk.sync(path)
    return File(path.stat().st_size, checksum.hexdigest())
