"""Writing runs, which workers make, and segments, which merge them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordrift.arrays import Array, Ints, inverse
from wordrift.store import disk
from wordrift.store.manifest import File, SegmentEntry, Settings
from wordrift.store.segment import DATABASE, RUN_VECTORS, TABLES, VECTORS, Segment
from wordrift.store.tables import Arranged, Tables, arrange

_CHUNK_BYTES = 1 << 24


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

    arranged = arrange([Tables(*(source.tables[name] for name in Tables._fields)) for source in sources], without)
    folder = parent / disk.unique_name()
    folder.mkdir()

    def seal(*names: str) -> dict[str, File]:
        return {name: File.of(folder / name) for name in names}

    def write_rows() -> dict[str, File]:
        _write_tables(folder, arranged)
        write_database(folder / DATABASE, arranged.tables)
        return seal(DATABASE, *(f"{name}.arrow" for name in TABLES))

    with ThreadPoolExecutor(2) as threads:
        rows = threads.submit(write_rows)
        _write_vectors(folder / VECTORS, sources, arranged.order, settings)
        synced = threads.submit(disk.sync, folder / VECTORS)
        files = seal(VECTORS) | rows.result()
        synced.result()
    disk.sync_folder(folder)
    precisions = sorted({precision for source in sources for precision in source.entry.precisions})
    return SegmentEntry(folder.name, len(arranged.order), tuple(precisions), files)


def _write_tables(folder: Path, arranged: Arranged) -> None:
    for name, table in zip(TABLES, (*arranged.tables, arranged.words), strict=True):
        with pa.ipc.new_file(str(folder / f"{name}.arrow"), table.schema) as file:
            file.write_table(table.combine_chunks())


def _write_vectors(path: Path, sources: Sequence[Segment], order: Ints, settings: Settings) -> None:
    import faiss

    from wordrift.store.vectors import empty_index

    index = empty_index(settings.dimensions, settings.code)
    row = np.dtype((np.void, settings.code_size))
    index.codes.resize(len(order) * row.itemsize)
    index.ntotal = len(order)
    if len(order):
        codes = faiss.rev_swig_ptr(index.codes.data(), index.codes.size()).view(row)
        places, done = inverse(order, sum(source.entry.rows for source in sources)), 0
        for source in sources:
            # Read, not mapped: mapped pages would count as our memory.
            with source.vector_file.open("rb") as file:
                file.seek(source.code_offset)
                while len(chunk := np.frombuffer(file.read(_CHUNK_BYTES // row.itemsize * row.itemsize), row)):
                    targets = places[done : done + len(chunk)]
                    kept = slice(None) if targets.min() >= 0 else targets >= 0
                    codes[targets[kept]] = chunk[kept]
                    done += len(chunk)
    try:
        faiss.write_index(index, str(path))
    except RuntimeError as error:
        raise OSError(f"could not write {path}: {str(error).rpartition('failed: ')[2]}") from error
