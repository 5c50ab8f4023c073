"""Reads a corpus for indexing, and tells the user what was found: its dates, encodings and language."""

from collections.abc import Iterator
from dataclasses import replace

from wordrift.corpus.language import identify, language_name
from wordrift.corpus.model import Document, Skip
from wordrift.corpus.profile import Profile
from wordrift.corpus.stream import Sources, read
from wordrift.errors import CorpusError
from wordrift.indexer.request import Observer, Outcome, Request


class Intake:
    def __init__(self, request: Request, language: str | None) -> None:
        """`language` is the one that the user named or that the index has, if any."""
        self._request, self._language, self._profile = request, language, Profile()

    def documents(self, sources: Sources, skip: Skip) -> Iterator[Document]:
        return self._profile.watch(read(sources, replace(self._request.read, language=self._language), skip))

    def conclude(self, observer: Observer, outcome: Outcome) -> Request:
        """Once the documents are read: the request, with its language settled."""
        outcome.dates = self._profile.dates()
        observer.found(f"Dates: {outcome.dates}.")
        if encodings := self._profile.encodings():
            observer.found(f"Encodings: {encodings}. If that is wrong, give --encoding.")
        if self._language is None:
            found = identify(self._profile.passages)
            outcome.language = found.code
            observer.found(f"Language: {language_name(found.code)}, {found.evidence}. If not, give --language.")
        else:
            outcome.language = self._language
            if self._request.language is None:
                observer.found(f"Language: {language_name(self._language)}, which the index has.")
                outcome.notes += self._mismatch(self._language)
        return replace(self._request, language=outcome.language)

    def _mismatch(self, language: str) -> list[str]:
        try:
            found = identify(self._profile.passages)
        except CorpusError:
            return [f"Not all of this corpus reads as {language_name(language)}, the index's language."]
        if found.code == language or found.is_assumed:
            return []
        return [f"This corpus reads as {language_name(found.code)}, but the index is in {language_name(language)}."]
