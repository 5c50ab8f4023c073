"""Arrays derived from an index, kept outside it so that a read-only index works."""

import contextlib
import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from wordrift.compute.arrays import Array
from wordrift.store import disk

_building: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def cache_folder() -> Path:
    """Deleting it loses only time."""
    import platformdirs

    return Path(os.environ.get("WORDRIFT_CACHE") or platformdirs.user_cache_path("wordrift"))


@cache
def _code() -> str:
    """What one version of wordrift derived is never served by another."""
    sources = sorted(Path(__file__).parents[1].glob("**/*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def cached(kind: str, key: object, build: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """`build()`'s arrays, from disk if it has run before. The repr of `key` must hold all they depend on."""
    name = hashlib.sha256(repr((key, _code())).encode()).hexdigest()[:32]
    folder = cache_folder() / kind / name
    with _building[name]:
        with contextlib.suppress(OSError, ValueError, EOFError):
            names = (folder / "contents").read_text().split()
            return {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names}
        arrays = build()
        draft = folder.with_name(disk.unique_name())
        with contextlib.suppress(OSError):  # a full or read-only cache only makes the next call slow
            draft.mkdir(parents=True)
            for name, array in arrays.items():
                np.save(draft / f"{name}.npy", array, allow_pickle=False)
            (draft / "contents").write_text(" ".join(arrays))
            disk.sync_folder(draft)
            disk.remove(folder)
            draft.rename(folder)
        disk.remove(draft)
        return arrays
