"""Writing runs, which workers make, and segments, which merge them."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array, Ints, starts_of
from wordrift.store import disk
from wordrift.store.checked import seal
from wordrift.store.manifest import File, SegmentEntry, Settings
from wordrift.store.segment import DATABASE, RUN_VECTORS, TABLES, VECTORS, Segment, table_file
from wordrift.store.writing.tables import PARTS, Arranged, Tables, arrange

_BATCH_BYTES = 1 << 22
_COPIERS = 4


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

    def write_arrow() -> dict[str, File]:
        _write_tables(folder, arranged)
        return {name: seal(folder / name) for name in (f"{table}.arrow" for table in TABLES)}

    def write_duckdb() -> dict[str, File]:
        write_database(folder / DATABASE, arranged.tables)
        return {DATABASE: seal(folder / DATABASE)}

    with ThreadPoolExecutor(2) as threads:
        database, tables = threads.submit(write_duckdb), threads.submit(write_arrow)
        _write_vectors(folder / VECTORS, sources, arranged.order, settings)
        synced = threads.submit(disk.sync, folder / VECTORS)
        files = {VECTORS: seal(folder / VECTORS)} | database.result() | tables.result()
        synced.result()
    disk.sync_folder(folder)
    precisions = sorted({precision for source in sources for precision in source.entry.precisions})
    return SegmentEntry(folder.name, len(arranged.order), tuple(precisions), files)


def write_metadata(segment: Segment, metadata: Sequence[Mapping[str, str]]) -> SegmentEntry:
    """The segment with this metadata for its parts. Its old files stay as they are, for those who read them."""
    parts, field = segment.table("parts"), PARTS.field("metadata")
    column = pa.chunked_array([pa.array(metadata, field.type)])
    if column.equals(parts["metadata"]):
        return segment.entry
    path = segment.folder / f"parts.{disk.unique_name()}.arrow"
    _write_table(path, parts.set_column(PARTS.get_field_index("metadata"), field, column))
    files = segment.entry.files | {path.name: seal(path)}
    del files[table_file(segment.entry, "parts")]
    disk.sync_folder(segment.folder)
    return msgspec.structs.replace(segment.entry, files=files)


def _write_tables(folder: Path, arranged: Arranged) -> None:
    for name, table in zip(TABLES, (*arranged.tables, arranged.words), strict=True):
        _write_table(folder / f"{name}.arrow", table)


def _write_table(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(str(path), table.schema) as file:
        file.write_table(table.combine_chunks())


def _write_vectors(path: Path, sources: Sequence[Segment], order: Ints, settings: Settings) -> None:
    """A batch at a time, because FAISS's own writer wants the whole index in memory.

    A merge keeps the order of each source, so a batch needs one stretch of each. These are read into one buffer,
    which stays in the processor's cache and, unlike a map of the files, does not count as our memory.
    """
    from wordrift.store.vectors import file_header

    width, sizes = settings.code_size, np.array([source.entry.rows for source in sources])
    owner_of_row, bases = np.repeat(np.arange(len(sources), dtype=np.int32), sizes), starts_of(sizes)
    step = _BATCH_BYTES // width
    path.write_bytes(header := file_header(settings, len(order)))

    def write_share(starts: Ints) -> None:
        stretches, batch = np.empty((step, width), np.uint8), np.empty((step, width), np.uint8)
        for start in starts.tolist():
            rows = order[start : start + step]
            owners = owner_of_row.take(rows).astype(np.intp)
            firsts, lasts = bases[1:].copy(), bases[:-1] - 1
            np.minimum.at(firsts, owners, rows)
            np.maximum.at(lasts, owners, rows)
            places = starts_of((lasts + 1 - firsts).clip(min=0))
            if places[-1] > len(stretches):  # the stretches hold rows that are being removed
                stretches = np.empty((places[-1], width), np.uint8)
            for owner in np.flatnonzero(lasts >= firsts).tolist():
                with sources[owner].vector_file.open("rb") as source:
                    source.seek(sources[owner].code_offset + int(firsts[owner] - bases[owner]) * width)
                    source.readinto(stretches[places[owner] : places[owner + 1]].data)
            chosen = rows + (places[:-1] - firsts).take(owners)
            with path.open("r+b") as file:
                file.seek(len(header) + start * width)
                # "raise" would copy through a buffer of its own.
                file.write(stretches.take(chosen, axis=0, out=batch[: len(rows)], mode="clip").data)

    # Copying is most of a merge, and a merge must keep up with a GPU. The threads move through the file together.
    starts = np.arange(0, len(order), step)
    count = max(1, min(_COPIERS, os.cpu_count() or 1, len(starts)))
    with ThreadPoolExecutor(count) as threads:
        list(threads.map(write_share, (starts[first::count] for first in range(count))))
