"""The corpus, read once into a scratch file.

So every fault in the input shows before any embedding, and a one-shot iterable can be planned for.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import msgspec

from wordrift.corpus.model import Document, Skipped
from wordrift.errors import CorpusError
from wordrift.store.database import connect
from wordrift.store.keys import digest
from wordrift.store.ledger import Entry, Ledger


class Spool:
    def __init__(self, file: BinaryIO, ledger: Ledger) -> None:
        self._file, self.ledger = file, ledger

    def fill(self, documents: Iterable[Document]) -> None:
        entries = map(self._write, documents)
        while batch := list(islice(entries, 50_000)):
            self.ledger.add(batch)

    def check_ids(self, skip: Callable[[Skipped], None]) -> None:
        if conflict := self.ledger.conflict():
            earlier, document = conflict[0] and self._document(conflict[0]), self._document(conflict[1])
            other = earlier.source if earlier else "the index"
            advice = "Choose another --id-column, or 'none'" if earlier else "`wordrift remove` takes it out"
            raise CorpusError(
                f'{document.source}: the id "{document.id}" is also in {other}, with other text or another '
                f"date. {advice}."
            )
        for entry in self.ledger.repeats():
            skip(Skipped(self._document(entry.position).source, "it repeats an earlier document"))

    def shards(self, entries: Iterable[Entry], words: float) -> Iterator[tuple[list[bytes], int]]:
        """Packed documents in groups of about so many words, each with its count of words."""
        shard: list[bytes] = []
        count = 0
        for entry in entries:
            shard.append(self._read(entry.position))
            count += entry.words
            if count >= words:
                yield shard, count
                shard, count = [], 0
        if shard:
            yield shard, count

    def _write(self, document: Document) -> Entry:
        packed = msgspec.msgpack.encode(document)
        self._file.write(len(packed).to_bytes(8, "little"))
        position = self._file.tell()
        self._file.write(packed)
        text = document.text
        # A guess, for estimates and shard sizes only. The second term is for scripts without spaces.
        words = max(text.count(" ") + 1, len(text) // 8)
        return Entry(digest(document.id), document.offset, part_digest(document), document.date.first, words, position)

    def _read(self, position: int) -> bytes:
        self._file.seek(position - 8)
        return self._file.read(int.from_bytes(self._file.read(8), "little"))

    def _document(self, position: int) -> Document:
        return unpack(self._read(position))


@contextmanager
def open_spool(scratch: Path) -> Iterator[Spool]:
    with (scratch / "spool").open("w+b") as file, connect(scratch / "ledger") as connection:
        yield Spool(file, Ledger(connection))


def unpack(packed: bytes) -> Document:
    return msgspec.msgpack.decode(packed, type=Document)


def part_digest(document: Document) -> int:
    return digest(f"{document.date.first} {document.date.last} {document.text}")
