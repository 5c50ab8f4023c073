"""Reads a corpus for indexing, and tells the user what was found: its dates, encodings and language."""

from collections.abc import Iterator
from dataclasses import replace

from wordrift.corpus.language import identify, language_name, require_language
from wordrift.corpus.model import Document, Skip
from wordrift.corpus.profile import Profile
from wordrift.corpus.stream import Sources, read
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
            observer.found(str(found))
        else:
            outcome.language = self._language
            if self._request.language is None:
                require_language(self._profile.passages, self._language)
                observer.found(f"Language: {language_name(self._language)}, which the index has.")
        return replace(self._request, language=outcome.language)
