"""One whole version of an index, whatever a writer does meanwhile."""

from pathlib import Path

import numpy as np

from wordrift.compute.arrays import starts_of
from wordrift.errors import StoreError
from wordrift.store.manifest import Manifest, damaged_files, read_manifest
from wordrift.store.segment import Segment


class Snapshot:
    """Rows are numbered through the segments in order: segment i holds bases[i]:bases[i + 1]."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest, self.settings = folder, manifest, manifest.settings
        self.segments = [Segment(folder / "segments" / e.name, e, self.settings) for e in manifest.segments]
        self.bases = starts_of(np.array([entry.rows for entry in manifest.segments], np.int64))
        self.rows = int(self.bases[-1])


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
            raise StoreError(f"The index is damaged: {'; '.join(faults)}. Restore it from a copy, or rebuild it.")
