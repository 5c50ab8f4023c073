"""One file of a corpus as bytes or text, whatever its compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from wordrift.corpus import limits
from wordrift.corpus.limits import UnusableFileError
from wordrift.errors import CorpusError

BLOCK = 1 << 16

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz)$", re.I)
_SUFFIX = re.compile(r"\.[A-Za-z][\w-]{0,7}$")
_START = 8192
# In order of preference. Any further single-byte encoding would fit the same bytes, and be a guess.
_ENCODINGS = ["utf_8", "cp1252"]
# UTF-32's mark comes first, because it starts with UTF-16's.
_MARKS = {"utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)}
_ENCODING_SEARCH_BYTES = 64_000_000
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?!(?i:utf))([\w-]+)""")
# Whole words of accented letters are another script; the rest are UTF-8 letters and quotes.
_NOT_WINDOWS_1252 = re.compile(rb"[\xc0-\xff]{5}|(?:[\x81-\x83][\x9f-\xf1]){3}|\xc3[\xa0-\xbc]|\xe2\x80[\x90-\x9d]")
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
_CONTINUATIONS = bytes(range(0x80, 0xC0))
_NOT_TEXT = "it is a binary file, not text (UTF-16 with no byte-order mark needs --encoding utf-16-le)"


def plain_name(name: str) -> str:
    """Without the suffix of its compression."""
    return _COMPRESSED.sub("", name)


@dataclass
class CorpusFile:
    location: str  # a Path for each of a million files would take a gigabyte
    label: str  # as the user knows it, for messages
    given_encoding: str | None = None
    id: str = ""  # the end of its path, which stays the same when the corpus moves
    folders: tuple[str, ...] = ()  # those whose names may date it, outermost first

    @classmethod
    def at(cls, path: Path, encoding: str | None = None) -> "CorpusFile":
        return cls(str(path), str(path), encoding)

    @property
    def path(self) -> Path:
        return Path(self.location)

    @property
    def name(self) -> str:
        return plain_name(self.location.rpartition(os.sep)[2])

    @property
    def suffix(self) -> str:
        return found[0].lower() if (found := _SUFFIX.search(self.name)) else ""

    @property
    def stem(self) -> str:
        return self.name[: len(self.name) - len(self.suffix)]

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        if "first_bytes" in vars(self) and len(self.first_bytes) < _START:  # a small file is opened once
            yield io.BytesIO(self.first_bytes)
            return
        try:
            with self.path.open("rb") as raw:
                magic = raw.peek(6)
                opener = next((value for key, value in _DECOMPRESSORS.items() if magic.startswith(key)), None)
                if opener is None:
                    yield raw
                else:
                    with opener(raw) as unpacked:
                        yield io.BufferedReader(_Bounded(unpacked, raw, self.label), BLOCK)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise CorpusError(f"{self.label} cannot be read: {getattr(error, 'strerror', 0) or error}.") from None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        with self.binary() as stream:
            yield stream if stream.seekable() else io.BytesIO(stream.read())

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Every kind of line end reads as a line feed."""
        encoding = self.encoding
        with self.binary() as stream, io.TextIOWrapper(stream, encoding) as decoded:
            try:
                yield decoded
            except UnicodeError:
                raise CorpusError(
                    f"{self.label} is not {encoding} throughout. Name its encoding with --encoding."
                ) from None

    def blocks(self) -> Iterator[str]:
        with self.text() as stream:
            yield from iter(partial(stream.read, BLOCK), "")

    def lines(self) -> Iterator[str]:
        with self.text() as stream:
            for line in iter(partial(stream.readline, limits.RECORD_CHARACTERS + 1), ""):
                if len(line) > limits.RECORD_CHARACTERS:
                    raise limits.too_long(self.label)
                yield line

    def line_blocks(self, size: int = BLOCK) -> Iterator[str]:
        """Whole lines, many at a time, each with its line feed."""
        with self.text() as stream:
            while block := stream.read(size):
                rest = stream.readline(limits.RECORD_CHARACTERS + 1)
                if len(rest) > limits.RECORD_CHARACTERS:
                    raise limits.too_long(self.label)
                yield block + rest.removesuffix("\n") + "\n"

    @cached_property
    def first_bytes(self) -> bytes:
        with self.binary() as stream:
            return stream.read(_START)

    @cached_property
    def head(self) -> str:
        """The start of the text, for recognising formats."""
        return self.first_bytes.decode(self.encoding, "ignore").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def encoding(self) -> str:
        declared = _XML_ENCODING.match(self.first_bytes)
        marked = next((name for name, marks in _MARKS.items() if self.first_bytes.startswith(marks)), None)
        name = self.given_encoding or marked or (declared[1].decode() if declared else self._likely_encoding())
        try:
            "".encode(name)
            name = codecs.lookup(name).name
        except LookupError:
            raise CorpusError(f'{self.label}: "{name}" is not an encoding. Try --encoding utf-8.') from None
        if not name.startswith(("utf-16", "utf-32")):
            self._require_text()
        return "utf-8-sig" if name == "utf-8" else name

    def _require_text(self) -> None:
        start = self.first_bytes
        controls = len(start) - len(start.translate(None, _CONTROLS))
        if start.startswith(b"%PDF-") or controls > max(2, len(start) // 50):
            raise UnusableFileError(self.label, _NOT_TEXT)

    def _likely_encoding(self) -> str:
        from charset_normalizer import from_bytes

        sample = self._telling_bytes()
        # With no bar on odd-looking text, any encoding that decodes the sample is a match.
        matches = from_bytes(
            sample,
            1,
            32,
            threshold=1e9,
            cp_isolation=_ENCODINGS,
            preemptive_behaviour=False,
            enable_fallback=False,
        )
        name = min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
        if name is None or (name == "cp1252" and _NOT_WINDOWS_1252.search(sample)):
            self._require_text()
            raise CorpusError(
                f"{self.label} is not UTF-8, UTF-16 or Windows-1252 throughout. Name its encoding with --encoding."
            )
        return name

    def _telling_bytes(self) -> bytes:
        """The first block that is more than ASCII, without a character that its end cuts in two."""
        with self.binary() as stream:
            for _ in range(_ENCODING_SEARCH_BYTES // BLOCK):
                block = stream.read(BLOCK)
                if len(block) < BLOCK:
                    return block
                if not block.isascii():
                    return (block + stream.read(BLOCK)).rstrip(_CONTINUATIONS)[:-1]
        return b""


class _Bounded(io.RawIOBase):
    """A decompressed stream that stops at the limit on the ratio."""

    def __init__(self, unpacked: io.BufferedIOBase, packed: IO[bytes], label: str) -> None:
        self._unpacked, self._packed, self._label, self._produced = unpacked, packed, label, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto(buffer)
        self._produced += count
        limits.check_ratio(self._label, self._packed.tell(), self._produced)
        return count
