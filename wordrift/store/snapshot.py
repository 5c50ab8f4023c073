"""One whole version of an index, whatever a writer does meanwhile."""

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from wordrift.compute.arrays import starts_of
from wordrift.store.checked import damage, damaged_files
from wordrift.store.edits import EDITS
from wordrift.store.manifest import MANIFEST, Manifest, read_manifest
from wordrift.store.segment import Segment

T = TypeVar("T")


class Snapshot:
    """Rows are numbered through the segments in order: segment i holds bases[i]:bases[i + 1]. So are parts."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest, self.settings = folder, manifest, manifest.settings
        self.segments = [Segment(folder / "segments" / e.name, e, self.settings) for e in manifest.segments]
        self.bases = starts_of(np.array([entry.rows for entry in manifest.segments], np.int64))
        self.part_bases = starts_of(np.array([segment.size("parts") for segment in self.segments], np.int64))
        self.rows = int(self.bases[-1])
        self._kept: dict[Any, Callable[..., Any]] = {}

    def kept(self, derive: Callable[..., T], *arguments: object) -> T:
        """`derive(self, *arguments)`. Its latest few results stay in memory for as long as this version does."""
        if derive not in self._kept:
            # With no cycle of references, an old version's files are let go at once.
            self._kept[derive] = lru_cache(maxsize=16)(partial(derive, weakref.proxy(self)))
        result: T = self._kept[derive](*arguments)
        return result


class Version(NamedTuple):
    """Stamps that change with every commit and with every edit, and cost no read."""

    manifest: object
    edits: object


def version_of(folder: Path) -> Version:
    def stamp(name: str) -> object:
        try:
            status = (folder / name).stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    return Version(stamp(MANIFEST), stamp(EDITS))


def open_snapshot(folder: Path, *, verify: bool = False) -> Snapshot:
    manifest = read_manifest(folder)
    while True:
        try:
            faults = damaged_files(folder, manifest, read=verify)
            if not faults:
                return Snapshot(folder, manifest)
        except FileNotFoundError as error:
            faults = [str(error)]
        # A compaction may have swept the files away between our two looks.
        before, manifest = manifest, read_manifest(folder)
        if manifest == before:
            raise damage(faults)
