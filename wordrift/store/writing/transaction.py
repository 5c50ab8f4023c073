"""The one writer of an index: its lock, its journal of finished work, and its commit."""

import errno
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import msgspec
import numpy as np

from wordrift.compute.arrays import Array
from wordrift.errors import StoreError
from wordrift.store import disk
from wordrift.store.checked import SMALL, damage, damaged_files
from wordrift.store.manifest import (
    BLOCKS_SUFFIX,
    FORMAT,
    MANIFEST,
    File,
    Manifest,
    Name,
    SegmentEntry,
    Settings,
    read_manifest,
    write_manifest,
)
from wordrift.store.segment import Segment
from wordrift.store.snapshot import open_snapshot
from wordrift.store.writing.runs import write_metadata, write_segment

SEGMENT_BYTES = 1 << 30  # of codes
SEGMENT_ROWS = 8_000_000
_SMALL_SEGMENTS = 6  # appends may leave this many before they are merged
_LOCK = "writer.lock"
_JOURNAL = "staging/journal.json"


class Journal(msgspec.Struct):
    """Work that is safe on disk but not yet committed."""

    settings: Settings
    precision: str
    version: Name  # that the commit will have
    files: dict[Name, File] = {}
    segments: list[SegmentEntry] = []
    runs: list[SegmentEntry] = []


class Writer:
    def __init__(self, folder: Path) -> None:
        self.folder, self.staging = folder, folder / "staging"
        self.segment_folder, self.run_folder = folder / "segments", self.staging / "runs"
        self.scratch = self.staging / "scratch"
        self.manifest = open_snapshot(folder).manifest if (folder / MANIFEST).exists() else None
        self.journal = self._read_journal()
        # The last writer died between its commit and its clearing up.
        self.found_committed = bool(self.manifest and self.journal and self.journal.version == self.manifest.version)
        if self.found_committed:
            self.journal = None

    def open_all(self, entries: Sequence[SegmentEntry], settings: Settings) -> list[Segment]:
        return [
            Segment((self.segment_folder if entry.files else self.run_folder) / entry.name, entry, settings)
            for entry in entries
        ]

    def committed(self) -> list[Segment]:
        return self.open_all(self.manifest.segments, self.manifest.settings) if self.manifest else []

    def staged(self) -> Iterator[Segment]:
        """One at a time, since there may be hundreds."""
        if self.journal:
            for entry in (*self.journal.segments, *self.journal.runs):
                yield from self.open_all([entry], self.journal.settings)

    @property
    def annotated(self) -> tuple[str, ...]:
        return self.manifest.annotated if self.manifest else ()

    @property
    def began_in_format_1(self) -> bool:
        return self.manifest is not None and (self.manifest.format == 1 or self.manifest.began_in_format_1)

    def make_folders(self) -> None:
        for folder in (self.segment_folder, self.run_folder, self.scratch):
            folder.mkdir(parents=True, exist_ok=True)

    def save(self, journal: Journal) -> None:
        disk.replace(self.folder / _JOURNAL, msgspec.json.encode(journal))
        self.journal = journal

    def discard_journal(self) -> None:
        (self.folder / _JOURNAL).unlink(missing_ok=True)
        self.journal = None

    def add_run(self, journal: Journal, run: SegmentEntry) -> None:
        if journal.runs and sum(entry.rows for entry in journal.runs) + run.rows > _capacity(journal.settings):
            full, journal.runs = journal.runs, [*journal.runs, run]
            self.save(journal)
            self._seal(journal, full)
        else:
            journal.runs.append(run)
            self.save(journal)

    def finish(self, journal: Journal) -> None:
        """Commit the journal's documents, in place of any that have their ids."""
        for runs in _groups(journal.runs, journal.settings):
            self._seal(journal, runs)
        new_keys = [segment.numbers("parts", "key") for segment in self.open_all(journal.segments, journal.settings)]
        segments = [*self.without(np.concatenate(new_keys)), *journal.segments]
        if not any(entry.rows for entry in segments):
            raise StoreError(f"That would leave {self.folder} without a word.")
        small = [entry for entry in segments if entry.rows < _capacity(journal.settings) // 4]
        if len(small) > _SMALL_SEGMENTS:
            segments = [entry for entry in segments if entry not in small] + self.merge(small, journal.settings)
        self.commit(Manifest(FORMAT, journal.version, journal.settings, journal.files, tuple(segments), self.annotated))

    def without(self, keys: Array) -> list[SegmentEntry]:
        """The committed segments, rewritten where they hold these documents. Nothing is committed."""
        if self.manifest is None:
            return []
        entries = []
        for segment in self.committed():
            is_dropped = np.isin(segment.numbers("parts", "key"), keys)
            if not is_dropped.any():
                entries.append(segment.entry)
            elif not is_dropped.all():
                entries += self.merge([segment.entry], self.manifest.settings, keys)
        return entries

    def merge(
        self, entries: Sequence[SegmentEntry], settings: Settings, without: Array | None = None
    ) -> list[SegmentEntry]:
        """The same rows in as few segments as hold them. Nothing is committed."""
        merged = []
        for group in _groups(entries, settings):
            if len(group) == 1 and without is None and not _lacks_blocks(group[0]):
                merged += group
                continue
            # Merging would give damaged rows a fresh checksum.
            if faults := damaged_files(self.folder, Manifest(FORMAT, "0", settings, {}, tuple(group)), read=True):
                raise damage(faults)
            merged.append(write_segment(self.segment_folder, self.open_all(group, settings), settings, without))
        return merged

    def annotate(self, metadata: Sequence[Sequence[Mapping[str, str]]], columns: Sequence[str]) -> None:
        """Commit this metadata for each part of each segment, in which these columns were set."""
        segments = [write_metadata(*pair) for pair in zip(self.committed(), metadata, strict=True)]
        self.commit_segments(segments, columns)

    def commit_segments(self, segments: Sequence[SegmentEntry], annotated: Sequence[str] = ()) -> None:
        old, columns = read_manifest(self.folder), tuple(sorted({*self.annotated, *annotated}))
        self.commit(Manifest(FORMAT, disk.unique_name(), old.settings, old.files, tuple(segments), columns))

    def commit(self, manifest: Manifest) -> None:
        manifest = msgspec.structs.replace(manifest, began_in_format_1=self.began_in_format_1)
        write_manifest(self.folder, manifest)
        self.manifest = manifest
        if self.journal and self.journal.version == manifest.version:
            self.journal = None

    def sweep(self) -> None:
        """Delete whatever neither the manifest nor the journal names."""
        staged = [*self.journal.segments, *self.journal.runs] if self.journal else []
        live = {entry.name for entry in (*staged, *(self.manifest.segments if self.manifest else ()))}
        if not self.journal:
            self.discard_journal()
        for path in (*self.segment_folder.glob("*"), *self.run_folder.glob("*")):
            if path.name not in live:
                disk.remove(path)
        for entry in self.manifest.segments if self.manifest else ():
            for path in (self.segment_folder / entry.name).glob("parts.*"):
                if path.name.removesuffix(BLOCKS_SUFFIX) not in entry.files and not path.parent.is_symlink():
                    with suppress(OSError):  # a reader on Windows may still hold it
                        path.unlink()
        disk.remove(self.scratch if self.journal else self.staging)

    def _seal(self, journal: Journal, runs: list[SegmentEntry]) -> None:
        segment = write_segment(self.segment_folder, self.open_all(runs, journal.settings), journal.settings)
        sealed = msgspec.structs.replace(
            journal, segments=[*journal.segments, segment], runs=[r for r in journal.runs if r not in runs]
        )
        self.save(sealed)
        journal.segments, journal.runs = sealed.segments, sealed.runs
        for run in runs:
            disk.remove(self.run_folder / run.name)

    def _read_journal(self) -> Journal | None:
        path = self.folder / _JOURNAL
        try:
            return msgspec.json.decode(path.read_bytes(), type=Journal) if path.exists() else None
        except msgspec.DecodeError as error:
            raise StoreError(f"{path} is damaged ({error}). Delete it to start that work again.") from None


@contextmanager
def writing(folder: Path, *, create: bool = False) -> Iterator[Writer]:
    """Hold the index's lock. A folder that this call created is removed if nothing came of it."""
    _check_destination(folder, create=create)
    is_new, is_fruitless = not folder.exists(), False
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / _LOCK, timeout=0):
            writer = _sound_writer(folder)
            writer.sweep()
            try:
                yield writer
            finally:
                # An error may have struck between a write and our note of it: trust only the disk.
                writer = Writer(folder)
                writer.sweep()
                if is_fruitless := writer.manifest is None and writer.journal is None:
                    disk.remove(writer.segment_folder)
                    (folder / "tuning.safetensors").unlink(missing_ok=True)
    except filelock.Timeout:
        raise _busy(folder) from None
    except OSError as error:
        advice = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Mend that"
        raise StoreError(f"Writing {folder} failed: {error}. {advice} and rerun; finished work is kept.") from error
    finally:
        if is_fruitless:  # only now, because Windows cannot delete a lock that is held
            with suppress(OSError):
                (folder / _LOCK).unlink(missing_ok=True)
                if is_new:
                    folder.rmdir()


def rehearsing(folder: Path) -> Writer:
    """A writer that is only to be read, if `writing` would create or open this folder now."""
    _check_destination(folder, create=True)
    if not (nearest := nearest_existing(folder)).is_dir() or not os.access(nearest, os.W_OK):
        raise StoreError(f"{nearest} is not a folder that can be written. Choose another --out.")
    if (folder / _LOCK).exists() and os.name != "nt":  # there the trial would delete a killed writer's mark
        try:
            with filelock.FileLock(folder / _LOCK, timeout=0):
                pass
        except filelock.Timeout:
            raise _busy(folder) from None
    return _sound_writer(folder)


def nearest_existing(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if path.exists())


def _busy(folder: Path) -> StoreError:
    return StoreError(f"Another wordrift is writing to {folder}. Wait for it to end; reading is fine.")


def _sound_writer(folder: Path) -> Writer:
    _refuse_links(folder)
    writer = Writer(folder)
    if writer.manifest is None and writer.journal is None and any(writer.segment_folder.glob("*")):
        raise StoreError(f"{folder} holds segments but its {MANIFEST} is missing, so it is left alone.")
    return writer


def _check_destination(folder: Path, *, create: bool) -> None:
    """It must be a sound index or, if one may be created, a place that holds nothing else."""
    if not (create and _is_vacant_or_unfinished(folder)):
        if create and not (folder / MANIFEST).exists():
            raise StoreError(f"{folder} exists and is not an index, so it is left alone. Choose another --out.")
        open_snapshot(folder)


def _is_vacant_or_unfinished(folder: Path) -> bool:
    """A killed writer leaves its lock. One that stopped in good order leaves its journal, but on Windows no lock."""
    if not folder.is_dir():
        return not folder.exists()
    return (folder / _LOCK).exists() or (folder / _JOURNAL).exists() or not any(folder.iterdir())


def _refuse_links(folder: Path) -> None:
    for name in ("segments", "staging", "staging/runs"):
        if (folder / name).is_symlink():
            raise StoreError(f"{folder / name} is a link. A writer clears that folder, so it must be a real one.")


def _lacks_blocks(entry: SegmentEntry) -> bool:
    """Whether format 1 wrote it, and it is large enough to gain from being written again."""
    return any(file.size > SMALL and not file.has_blocks for file in entry.files.values())


def _capacity(settings: Settings) -> int:
    return min(SEGMENT_ROWS, SEGMENT_BYTES // settings.code_size)


def _groups(entries: Sequence[SegmentEntry], settings: Settings) -> list[list[SegmentEntry]]:
    """First-fit packing into segments."""
    groups: list[list[SegmentEntry]] = []
    for entry in entries:
        for group in groups:
            if sum(member.rows for member in group) + entry.rows <= _capacity(settings):
                group.append(entry)
                break
        else:
            groups.append([entry])
    return groups
