"""edits.json: what a user changed by hand. It names usages by id, so it outlives every rewrite of the rows."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from wordrift.errors import StoreError
from wordrift.store import disk

EDITS = "edits.json"
_FORMAT = 1


class ClusterEdit(msgspec.Struct):
    """Clusters are found again through their typical usages. Those that these groups fall in become one."""

    groups: list[list[str]]
    name: str | None = None


class Edits(msgspec.Struct):
    format: int = _FORMAT
    excluded: list[str] = []
    clusters: dict[str, list[ClusterEdit]] = {}  # by word


def read_edits(folder: Path) -> Edits:
    try:
        edits = msgspec.json.decode((folder / EDITS).read_bytes(), type=Edits)
    except FileNotFoundError:
        return Edits()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise StoreError(f"{folder / EDITS} is damaged: {error}") from None
    if edits.format > _FORMAT:
        raise StoreError(f"{folder / EDITS} has format version {edits.format}. Upgrade wordrift.")
    return edits


def change_edits(folder: Path, change: Callable[[Edits], None]) -> None:
    import filelock

    try:
        with filelock.FileLock(folder / "edits.lock", timeout=10):
            edits = read_edits(folder)
            change(edits)
            disk.replace(folder / EDITS, msgspec.json.format(msgspec.json.encode(edits)))
    except OSError as error:
        raise StoreError(f"Edits cannot be saved in {folder}: {error}") from error
