"""The corpus, read once into a scratch file.

So every fault in the input shows before any embedding, and a one-shot iterable can be planned for.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from wordrift.corpus.model import PART_CHARACTERS, Document
from wordrift.store.database import connect
from wordrift.store.keys import digest
from wordrift.store.writing.ledger import Entry, Ledger, Naming

_BATCH = 50_000
_HASH = re.compile("[0-9a-f]{16}")


class Spool:
    """A document goes by the position of its first part."""

    def __init__(self, file: BinaryIO, ledger: Ledger) -> None:
        self._file, self.ledger = file, ledger
        self._new_ids: dict[int, str] = {}
        self._new_metadata: dict[int, Mapping[str, str]] = {}

    def fill(self, parts: Iterable[Document]) -> None:
        """The parts of a document come together and in order."""
        entries: list[Entry] = []
        metadata: list[dict[str, str]] = []
        previous = None
        for part in parts:
            previous = self._write(part, previous)
            entries.append(previous)
            metadata.append(part.metadata)
            if len(entries) == _BATCH:
                self.ledger.add(entries, metadata)
                entries, metadata = [], []
        self.ledger.add(entries, metadata)

    def first_part(self, document: int) -> Document:
        """As the corpus gave it."""
        return unpack(self._read(document))

    def rename(self, ids: Mapping[int, str]) -> None:
        if ids:
            self._new_ids |= ids
            self.ledger.rekey({document: digest(name) for document, name in ids.items()})

    def add_metadata(self, document: int, metadata: Mapping[str, str]) -> None:
        if metadata:
            self._new_metadata[document] = metadata

    def shards(self, entries: Iterable[Entry], words: float) -> Iterator[tuple[list[bytes], int]]:
        """Packed documents in groups of about so many words, each with its count of words."""
        shard: list[bytes] = []
        count = 0
        for entry in entries:
            shard.append(self._amended(entry))
            count += entry.words
            if count >= words:
                yield shard, count
                shard, count = [], 0
        if shard:
            yield shard, count

    def _write(self, part: Document, previous: Entry | None) -> Entry:
        packed = msgspec.msgpack.encode(part)
        self._file.write(len(packed).to_bytes(8, "little"))
        position = self._file.tell()
        self._file.write(packed)
        key, content = digest(part.id), part_digest(part)
        if previous and previous.key == key and previous.offset < part.offset:
            document, naming = previous.document, previous.naming
        else:
            document, naming = position, _naming(part, content)
        # A guess, for estimates and shard sizes only. The second term is for scripts without spaces.
        words = max(part.text.count(" ") + 1, len(part.text) // 8)
        former = digest(part.former_id) if part.former_id else 0
        return Entry(key, part.offset, content, part.date.first, words, position, document, naming, former)

    def _read(self, position: int) -> bytes:
        self._file.seek(position - 8)
        return self._file.read(int.from_bytes(self._file.read(8), "little"))

    def _amended(self, entry: Entry) -> bytes:
        packed = self._read(entry.position)
        if entry.document not in self._new_ids and entry.document not in self._new_metadata:
            return packed
        part = unpack(packed)
        part.id = self._new_ids.get(entry.document, part.id)
        part.metadata |= self._new_metadata.get(entry.document, {})
        return msgspec.msgpack.encode(part)


@contextmanager
def open_spool(scratch: Path, annotated: Sequence[str] = ()) -> Iterator[Spool]:
    """The `annotated` columns of an index are not the corpus's, so documents are compared without them."""
    with (scratch / "spool").open("w+b") as file, connect(scratch / "ledger") as connection:
        yield Spool(file, Ledger(connection, annotated))


def unpack(packed: bytes) -> Document:
    return msgspec.msgpack.decode(packed, type=Document)


def part_digest(document: Document) -> int:
    return digest(f"{document.date.first} {document.date.last} {document.text}")


def _naming(first_part: Document, content: int) -> Naming:
    """An id that the corpus did not give is the hash of the document, or the path of the file that it came from."""
    name = first_part.id
    if _HASH.fullmatch(name):
        # The hash of a long or annotated document covers more than this part, so it cannot be checked.
        is_more = len(first_part.text) >= PART_CHARACTERS // 2 or first_part.sentences or first_part.tokens
        if name == content.to_bytes(8, "little").hex() or (is_more and not name.isdigit()):
            return Naming.CONTENT
    elif "/" in name:
        file_name = name.rpartition("/")[2].partition("#")[0]
        source = "/" + unicodedata.normalize("NFC", first_part.source).replace("\\", "/")
        _, found, rest = source.rpartition(f"/{file_name}")
        if found and file_name and not rest[:1].isalnum():
            return Naming.PATH
    return Naming.GIVEN
