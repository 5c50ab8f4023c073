"""manifest.json: which files make up the current version of an index."""

import hashlib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from wordrift.compute.arrays import Array
from wordrift.errors import StoreError
from wordrift.store import disk

FORMAT = 2
MANIFEST = "manifest.json"
BLOCK = 4096  # the bytes that one checksum covers: a page, so that checking reads nothing more from the disk
BLOCKS_SUFFIX = ".blocks"

Size = TypeVar("Size", int, Array)

# Names come from a file that someone else may have written, and must stay inside the index.
Name = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9][a-z0-9.]*\Z")]


class File(msgspec.Struct, frozen=True, omit_defaults=True):
    size: int
    sha256: str  # of the file or, if it has blocks, of their checksums
    has_blocks: bool = False

    @classmethod
    def of(cls, path: Path) -> "File":
        return cls(path.stat().st_size, disk.checksum(path))


class SegmentEntry(msgspec.Struct, frozen=True):
    name: Name
    rows: int
    precisions: tuple[str, ...]
    files: dict[Name, File] = {}


class Settings(msgspec.Struct, frozen=True):
    """What decides a word's vector. Everything in one index shares it."""

    model: str
    revision: str
    recipe: str
    language: str
    tuning: str  # "senses", "fast", "plain", "custom", "fitted" or "none"
    dimensions: int
    code: Literal["uint8", "float16"]
    words: tuple[str, ...] | None = None

    @property
    def code_size(self) -> int:
        return self.dimensions * (1 if self.code == "uint8" else 2)


class Manifest(msgspec.Struct, frozen=True, omit_defaults=True):
    format: int
    version: Name  # new with every commit
    settings: Settings
    files: dict[Name, File]
    segments: tuple[SegmentEntry, ...]
    annotated: tuple[str, ...] = ()  # the metadata columns that `annotate` has set
    began_in_format_1: bool = False  # so the readers of that time may have read some of its documents

    def all_files(self) -> dict[str, File]:
        inner = {f"segments/{s.name}/{name}": file for s in self.segments for name, file in s.files.items()}
        blocks = {
            name + BLOCKS_SUFFIX: File(8 * blocks_in(file.size), file.sha256)
            for name, file in inner.items()
            if file.has_blocks
        }
        return self.files | blocks | inner


class _Stamp(msgspec.Struct):
    format: int
    checksum: str = ""


def blocks_in(size: Size) -> Size:
    count: Size = (size + BLOCK - 1) // BLOCK
    return count


def _checksum(fields: dict[str, Any]) -> str:
    """Of the fields as they were written, so that a later release may add some with defaults."""
    return hashlib.sha256(
        msgspec.json.encode({name: fields[name] for name in fields if name != "checksum"})
    ).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        if (folder / "staging").is_dir():
            raise StoreError(f"{folder} is not finished. Rerun its `wordrift index` command to resume.") from None
        raise StoreError(f"There is no index at {folder}: {MANIFEST} is missing.") from None
    try:
        stamp = msgspec.json.decode(content, type=_Stamp)
        if stamp.format > FORMAT:
            raise StoreError(
                f"{folder} has format version {stamp.format}, and this wordrift reads up to {FORMAT}. Upgrade wordrift."
            )
        manifest = msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise StoreError(f"{path} is damaged, or is not a wordrift manifest: {error}") from None
    if stamp.checksum != _checksum(msgspec.json.decode(content)):
        raise StoreError(f"{path} is damaged: it does not match its checksum.")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    fields = msgspec.to_builtins(manifest)
    stamped = fields | {"checksum": _checksum(fields)}
    disk.replace(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(stamped)))
