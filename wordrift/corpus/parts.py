"""Cuts long documents into parts, at the same places however the text arrives."""

import hashlib
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from operator import itemgetter

from wordrift.corpus.model import PART_CHARACTERS, Date, Document, TokenColumns

# Best first. Each matches up to the last such place: a paragraph, a sentence, a line, a word.
_BREAKS = [
    re.compile(f".*(?:{place})", re.DOTALL)
    for place in (
        r"\n\n",
        r"""[.!?](?<!\b[A-Z].)(?<!\b[A-Z][a-z].)(?<!\bMrs.)["'”’»)]?\s(?=[^a-z])""",
        "[。！？।]",
        r"\n(?<![-‐‑¬⸗\xad\s]\n)",
        r"\s(?<![-‐‑¬⸗\xad\s@]\s)",
        r"\W",
    )
]
_SURROGATE = re.compile("[\ud800-\udfff]")
_START, _END = itemgetter(0), itemgetter(1)


def cut_point(text: str, start: int, end: int, longest: int) -> int:
    """Where to end a piece that begins at `start`, so that it has at most `longest` characters."""
    if end - start <= longest:
        return end
    for place in _BREAKS:
        if found := place.match(text, start + longest // 2, start + longest):
            return found.end()
    return start + longest


def parts(
    name: str,
    date: Date,
    blocks: Iterable[str],
    metadata: dict[str, str],
    source: str,
    find_end: Callable[[str, int, int, int], int] = cut_point,
) -> Iterator[Document]:
    offset, pending = 0, ""
    for block in blocks:
        pending += block
        start = 0
        while len(pending) - start > PART_CHARACTERS:
            end = find_end(pending, start, len(pending), PART_CHARACTERS)
            yield Document(name, date, pending[start:end], metadata, source, offset + start)
            start = end
        offset, pending = offset + start, pending[start:]
    if pending:
        yield Document(name, date, pending, metadata, source, offset)


def divide(document: Document) -> Iterator[Document]:
    """Parts of a document that may have its own sentences and tokens, each with its share of them."""
    start = 0
    while start < len(document.text):
        end = _part_end(document, start)
        yield _slice(document, start, end)
        start = end


def _part_end(document: Document, start: int) -> int:
    text, sentences, tokens = document.text, document.sentences or [], document.tokens or TokenColumns()
    if len(text) - start <= PART_CHARACTERS:
        return len(text)
    last = bisect_right(sentences, start + PART_CHARACTERS, key=_START) - 1
    if last >= 0 and sentences[last][0] > start:
        return sentences[last][0]
    end = cut_point(text, start, len(text), PART_CHARACTERS)
    last = bisect_left(tokens.starts, end) - 1
    first, stop = (tokens.starts[last], tokens.ends[last]) if last >= 0 else (start, start)
    return first if start < first < end < stop else end


def _slice(document: Document, start: int, end: int) -> Document:
    sentences, tokens = document.sentences, document.tokens
    if sentences is not None:
        within = sentences[bisect_right(sentences, start, key=_END) : bisect_left(sentences, end, key=_START)]
        sentences = [(max(first, start) - start, min(last, end) - start) for first, last in within]
    if tokens is not None:
        tokens = tokens.within(start, end)
    text = document.text[start:end]
    return replace(document, text=text, offset=document.offset + start, sentences=sentences, tokens=tokens)


def content_id(date: Date, text: str) -> str:
    return hashlib.sha256(f"{date.first} {date.last} {text}".encode()).hexdigest()[:16]


def tidy(text: str) -> str:
    """So that values that look the same are the same to --where."""
    return text if text.isascii() else unicodedata.normalize("NFC", storable(text))


def storable(text: str) -> str:
    """Without lone surrogates, which UTF-8 cannot hold. Offsets stay as they are."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
