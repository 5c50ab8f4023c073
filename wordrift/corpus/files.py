"""One file of a corpus as bytes or text, whatever its compression and encoding."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from wordrift.corpus import encodings, limits
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.parts import tidy
from wordrift.errors import CorpusError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 1 << 16
COHA_NAME = re.compile(r"(?:(?:text|wlp)_)?(fic|mag|news|nf|acad|tvm)_(\d{4})(?:_(\d+))?", re.I)

# Reddit's dumps ask for the largest window, 2 GB. Only as much of it is used as has been unpacked.
_open_zstandard = partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31})
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstandard,
    b"\x50\x2a\x4d\x18": _open_zstandard,  # as pzstd starts it
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.I)
_SUFFIX = re.compile(r"\.[A-Za-z][\w-]{0,7}$")
_START = 8192
_ENCODING_SEARCH_BYTES = 64_000_000
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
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
    language: str | None = None  # if the user names it
    detected_encoding: str | None = None  # once it has been read, if it is not UTF-8 and states none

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
        except (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
            raise CorpusError(f"{self.label} cannot be read: {getattr(error, 'strerror', 0) or error}.") from None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        with self.binary() as stream:
            yield stream if stream.seekable() else io.BytesIO(stream.read())

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Every kind of line end reads as a line feed."""
        encoding = self.encoding
        # Windows itself reads past the five bytes that its Western code page leaves undefined.
        errors = "replace" if encoding == "cp1252" else "strict"
        with self.binary() as stream, io.TextIOWrapper(stream, encoding, errors) as decoded:
            try:
                yield decoded
            except UnicodeError:
                name = encoding.removesuffix("-sig")
                message = f"{self.label} is not {name} throughout. Name its encoding with --encoding."
                raise CorpusError(message) from None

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
        stated = self.given_encoding or encodings.stated_encoding(self.first_bytes)
        name = encodings.codec_name(stated or "utf-8")
        if name is None:
            raise CorpusError(f'{self.label}: "{stated}" is not an encoding of text files. Try --encoding utf-8.')
        if not name.startswith(("utf-16", "utf-32")):
            self._require_text()
        if not stated and not encodings.is_utf8(sample := self._sample_beyond_ascii()):
            self.detected_encoding = encodings.detect_encoding(sample, self.language)
            name = encodings.codec_name(self.detected_encoding) or name
        return "utf-8-sig" if name == "utf-8" else name

    def _require_text(self) -> None:
        start = self.first_bytes.replace(b"\t\0", b"\t")  # COHA writes NUL in an empty cell
        controls = len(start) - len(start.translate(None, _CONTROLS))
        if start.startswith(b"%PDF-") or controls > max(2, len(start) // 50):
            raise UnusableFileError(self.label, _NOT_TEXT)

    def _sample_beyond_ascii(self) -> bytes:
        """The first stretch that can show the encoding. It is cut at white space, so within no character."""
        with self.binary() as stream:
            for _ in range(_ENCODING_SEARCH_BYTES // BLOCK):
                block = stream.read(BLOCK)
                if not block.isascii():
                    block += stream.read(BLOCK)
                    return block if len(block) < 2 * BLOCK else block.rsplit(None, 1)[0]
                if len(block) < BLOCK:
                    break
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


def file_keys(file: CorpusFile) -> list[str]:
    """What a table may call a file, the most exact first."""
    steps = [*file.path.parts[-5:-1], file.name]
    keys = [file.location]
    for start in range(len(steps)):
        path = table_key("/".join(steps[start:]))
        keys += [path, path.removesuffix(file.suffix)]
    coha = COHA_NAME.fullmatch(file.stem)
    return [*keys, coha[3]] if coha and coha[3] else keys


def table_key(value: str) -> str:
    return plain_name(tidy(value).lower().replace("\\", "/").removeprefix("./"))
