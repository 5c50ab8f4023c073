"""Changing an index without embedding anything."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wordrift.errors import StoreError
from wordrift.store.keys import digest
from wordrift.store.manifest import read_manifest
from wordrift.store.writing.transaction import writing


def remove(folder: Path, ids: Sequence[str]) -> int:
    """Take documents out, and return how many usages went with them."""
    keys = np.array([digest(name) for name in ids], np.uint64)
    with writing(folder) as writer:
        manifest = read_manifest(folder)
        held = np.concatenate([segment.numbers("parts", "key") for segment in writer.committed()])
        if missing := np.flatnonzero(~np.isin(keys, held)).tolist():
            raise StoreError(f'{folder} has no document "{ids[missing[0]]}", so nothing was removed.')
        segments = writer.without(keys)
        if not (left := sum(entry.rows for entry in segments)):
            raise StoreError(f"That would leave {folder} empty. Delete the folder instead.")
        writer.commit_segments(segments)
    return sum(entry.rows for entry in manifest.segments) - left


def compact(folder: Path) -> tuple[int, int]:
    """Merge segments, and return how many there were and how many there are."""
    with writing(folder) as writer:
        manifest = read_manifest(folder)
        segments = writer.merge(manifest.segments, manifest.settings)
        if tuple(segments) != manifest.segments:
            writer.commit_segments(segments)
    return len(manifest.segments), len(segments)
