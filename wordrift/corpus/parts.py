"""Cuts long documents into parts, at the same places however the text arrives."""

import re
from collections.abc import Iterable, Iterator

from wordrift.corpus.model import PART_CHARACTERS, Date, Document

# Best first. Each matches up to the last such place: a paragraph, a sentence, a word.
_BREAKS = [
    re.compile(f".*(?:{place})", re.DOTALL)
    for place in (
        r"\n\n",
        r"""(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bMrs)[.!?]["'”’»)]?\s(?![a-z])|[。！？।]""",
        r"\n(?<![-‐‑¬⸗\xad\s]\n)",
        r"\s(?<![-‐‑¬⸗\xad\s@]\s)",
        r"\W",
    )
]
_SURROGATE = re.compile("[\ud800-\udfff]")


def cut_point(text: str, start: int, end: int, longest: int) -> int:
    """Where to end a piece that begins at `start`, so that it has at most `longest` characters."""
    if end - start <= longest:
        return end
    for place in _BREAKS:
        if found := place.match(text, start + longest // 2, start + longest):
            return found.end()
    return start + longest


def cut(blocks: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each part's offset and text."""
    offset, pending = 0, ""
    for block in blocks:
        pending += block
        start = 0
        while len(pending) - start > PART_CHARACTERS:
            end = cut_point(pending, start, len(pending), PART_CHARACTERS)
            yield offset + start, pending[start:end]
            start = end
        offset, pending = offset + start, pending[start:]
    if pending:
        yield offset, pending


def parts(
    name: str, date: Date, blocks: Iterable[str], metadata: dict[str, str], source: str
) -> Iterator[Document]:
    for offset, text in cut(blocks):
        yield Document(name, date, text, metadata, source, offset)


def storable(text: str) -> str:
    """Without lone surrogates, which UTF-8 cannot hold. Offsets stay as they are."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
