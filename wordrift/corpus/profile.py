"""What is learnt of a corpus while it is read: where its dates came from, and a sample of its text."""

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wordrift.corpus.language import Identified, identify
from wordrift.corpus.model import Date, Document, Origin, years_text

_PASSAGES = 200  # and up to twice as many
_PASSAGE_CHARACTERS = 500
_GIVEN = Origin("the documents as given")


@dataclass
class _DateSource:
    example: str
    first: int
    last: int
    documents: int = 0


class Profile:
    def __init__(self) -> None:
        self.passages: list[str] = []  # a random sample of the whole text
        self._random = random.Random(0)
        self._share = 1.0  # of the passages that are kept; it halves whenever the sample is full
        self._to_pass_over = 0
        self._date_sources: dict[str, _DateSource] = {}
        self._labels: dict[Date, str] = {}
        self._encodings: dict[str, str] = {}  # each detected one, with its first file

    def watch(self, parts: Iterable[Document]) -> Iterator[Document]:
        for part in parts:
            self.sample(part.text)
            if not part.offset:
                self._note_origin(part)
            part.origin = None  # the indexer has no use for it
            yield part

    def dates(self) -> str:
        """Where they came from, with their range and an example."""
        if self._labels:
            return f"none; the periods are {', '.join(self._labels[date] for date in sorted(self._labels))}"
        described = []
        for dated_by, source in self._date_sources.items():
            first, last = source.first // 10000, source.last // 10000
            noun = "document" if source.documents == 1 else "documents"
            count = f" for {source.documents:,} {noun}" if len(self._date_sources) > 1 else ""
            described.append(f"{years_text(first, last)}{count}, from {dated_by} ({source.example})")
        return "; ".join(described)

    def encodings(self) -> str:
        """Those that were detected, besides UTF-8."""
        return ", ".join(f"{encoding} ({source})" for encoding, source in self._encodings.items())

    def _note_origin(self, document: Document) -> None:
        date, origin = document.date, document.origin or _GIVEN
        if origin.detected_encoding:
            self._encodings.setdefault(origin.detected_encoding, document.source)
        if date.precision == "label":
            self._labels.setdefault(date, document.metadata.get("period", str(date)))
            return
        source = self._date_sources.get(origin.dated_by)
        if source is None:
            written = f'"{origin.date_as_written}" in ' if origin.date_as_written else ""
            example = f"{written}{document.source} is {date}"
            source = self._date_sources[origin.dated_by] = _DateSource(example, date.first, date.last)
        source.first, source.last = min(source.first, date.first), max(source.last, date.last)
        source.documents += 1

    def sample(self, text: str) -> None:
        start = self._to_pass_over * _PASSAGE_CHARACTERS
        while start < len(text):
            self.passages.append(text[start : start + _PASSAGE_CHARACTERS])
            if len(self.passages) == 2 * _PASSAGES:
                self.passages, self._share = self._random.sample(self.passages, _PASSAGES), self._share / 2
            # Steps are of random length, or a corpus that alternates two languages could show only one.
            start += self._random.randint(1, round(2 / self._share) - 1) * _PASSAGE_CHARACTERS
        self._to_pass_over = start // _PASSAGE_CHARACTERS - math.ceil(len(text) / _PASSAGE_CHARACTERS)


def language_of(texts: Iterable[str]) -> Identified:
    profile = Profile()
    for text in texts:
        profile.sample(text)
    return identify(profile.passages)
