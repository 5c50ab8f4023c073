"""edits.json: a log of what users changed by hand. It names no row, so it outlives every rewrite of the index."""

import hashlib
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec

from wordrift.corpus.text.words import word_key
from wordrift.errors import StoreError
from wordrift.store import disk

EDITS = "edits.json"
FORMAT = 2


class Anchor(msgspec.Struct, frozen=True):
    """A usage, with enough of its text that no other can be taken for it."""

    id: str
    form: str
    sentence: str  # its digest
    start: int


class Centre(msgspec.Struct, omit_defaults=True):
    """A point that usages gather at. Under another encoder, it is found again from its usages or its sentence."""

    vector: bytes  # little-endian float32
    encoder: str
    reach: float
    bias: float
    since: int | None = None  # as YYYYMMDD
    until: int | None = None
    usages: list[Anchor] = []
    sentence: str | None = None


class Pin(msgspec.Struct, omit_defaults=True):
    """A word's clusters, from 1, as they were at its first edit."""

    centres: list[Centre]
    moments: bytes | None = None  # the mean and deviation that unprojected vectors were standardised by
    scale: float | None = None  # how much wider the encoder's distances are than sense-tuned ones
    rules: dict[str, float] = {}  # by which definitions share out usages


class _Entry(msgspec.Struct, tag_field="action", tag=str.lower, kw_only=True):
    time: str | None = msgspec.field(default_factory=lambda: datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))


class Exclude(_Entry):
    usages: list[Anchor]


class Restore(_Entry):
    usages: list[Anchor]


class Undo(_Entry):
    edit: int  # its place in the log, from 1


class Reset(_Entry):
    word: str


class ClusterEdit(_Entry):
    word: str
    pin: int  # its place in `Edits.pins`
    cluster: int


class Name(ClusterEdit):
    name: str


class Merge(ClusterEdit):
    others: list[int]  # largest first


class Split(ClusterEdit):
    new: int
    centres: list[Centre]  # of the part that stays, and of the new one


class Define(ClusterEdit):
    name: str
    examples: list[Centre]
    spared: list[int] = []  # the clusters that had been named or shaped, which it never takes over


class Move(ClusterEdit):
    usages: list[Anchor]


Entry = Exclude | Restore | Undo | Reset | Name | Merge | Split | Define | Move


class OldEdit(msgspec.Struct):
    """The clusters that these groups of usages fell in became one."""

    groups: list[list[str]]
    name: str | None = None


class OldEdits(msgspec.Struct, forbid_unknown_fields=True):
    """Format 1."""

    format: int = 1
    excluded: list[str] = []
    clusters: dict[str, list[OldEdit]] = {}


class Edits(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    log: tuple[Entry, ...] = ()
    pins: tuple[Pin, ...] = ()
    old: OldEdits | None = None  # in place of the rest, until `query.clusters.upgrade` has read it against the index

    @cached_property
    def undone(self) -> set[int]:
        """Places in the log, from 1. An undo may itself be undone."""
        undone: set[int] = set()
        for place, entry in reversed(list(enumerate(self.log, 1))):
            if isinstance(entry, Undo) and place not in undone:
                undone.add(entry.edit)
        return undone

    @cached_property
    def standing(self) -> dict[int, Entry]:
        return {place: entry for place, entry in enumerate(self.log, 1) if place not in self.undone}

    @cached_property
    def excluded(self) -> tuple[Anchor, ...]:
        """Those of format 1 have only their ids."""
        found = dict.fromkeys(Anchor(name, "", "", 0) for name in (self.old.excluded if self.old else ()))
        for entry in self.standing.values():
            if isinstance(entry, Exclude):
                found |= dict.fromkeys(entry.usages)
            elif isinstance(entry, Restore):
                for anchor in entry.usages:
                    found.pop(anchor, None)
        return tuple(found)

    @cached_property
    def clusters(self) -> dict[str, list[ClusterEdit]]:
        """The edits that shape each pinned word, in order."""
        found: dict[str, list[ClusterEdit]] = {}
        for entry in self.standing.values():
            if isinstance(entry, ClusterEdit):
                found.setdefault(entry.word, []).append(entry)
            elif isinstance(entry, Reset):
                found.pop(entry.word, None)
        return found

    @property
    def words(self) -> list[str]:
        return sorted(self.old.clusters if self.old else self.clusters)

    def with_entry(self, entry: Entry) -> "Edits":
        return Edits((*self.log, entry), self.pins)


class _File(msgspec.Struct):
    format: int = 1
    checksum: str = ""
    edits: msgspec.Raw = msgspec.field(default_factory=msgspec.Raw)


def edit_key(word: str) -> str:
    return ",".join(sorted({word_key(" ".join(variant.split())) for variant in word.split(",")}))


def read_edits(folder: Path) -> Edits:
    path = folder / EDITS
    try:
        content = path.read_bytes()
        file = msgspec.json.decode(content, type=_File)
        if file.format > FORMAT:
            raise StoreError(f"{path} has format version {file.format}. Upgrade wordrift.")
        if file.format == 1:
            return Edits(old=msgspec.json.decode(content, type=OldEdits))
        if file.format != FORMAT or file.checksum != _checksum(bytes(file.edits)):
            raise ValueError("its checksum does not match")
        return msgspec.json.decode(file.edits, type=Edits)
    except FileNotFoundError:
        return Edits()
    except (msgspec.DecodeError, ValueError) as error:
        raise StoreError(f"{path} is damaged: {error}. Restore it from a copy.") from None


def change_edits(folder: Path, change: Callable[[Edits], Edits]) -> Edits:
    """`change` is given the edits as they now are, and no other writer can come between."""
    import filelock

    try:
        with filelock.FileLock(folder / "edits.lock", timeout=10):
            edits = change(read_edits(folder))
            body = msgspec.json.encode(edits)
            file = _File(FORMAT, _checksum(body), msgspec.Raw(body))
            disk.replace(folder / EDITS, msgspec.json.format(msgspec.json.encode(file)))
    except OSError as error:
        raise StoreError(f"Edits cannot be saved in {folder}: {error}") from error
    return edits


def _checksum(body: bytes) -> str:
    """Blind to layout, so that the file survives a change of line ends."""
    return hashlib.sha256(msgspec.json.format(body, indent=-1)).hexdigest()
