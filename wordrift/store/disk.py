"""Writes that survive a crash. Every sync and rename of the store goes through here."""

import hashlib
import os
import shutil
import uuid
from pathlib import Path


def unique_name() -> str:
    return uuid.uuid4().hex[:16]


def sync(path: Path) -> None:
    if os.name == "nt" and path.is_dir():  # Windows cannot open a folder
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_folder(folder: Path) -> None:
    for path in (*folder.iterdir(), folder, folder.parent):
        sync(path)


def replace(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new, never a mix."""
    draft = path.with_name(f".{path.name}.{unique_name()}.tmp")
    try:
        draft.write_bytes(content)
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def remove(folder: Path) -> None:
    # A reader on Windows may still hold the files; the next writer sweeps them up.
    shutil.rmtree(folder, ignore_errors=True)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
