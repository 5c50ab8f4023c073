"""The norms that a question uses: several files as one, with those of other languages kept apart."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from wordrift.compute.arrays import Array, Floats
from wordrift.corpus.text.lemmas import lemma_of
from wordrift.errors import CorpusError
from wordrift.query.concreteness.norms.download import published_norms
from wordrift.query.concreteness.norms.files import Norm, NormsFile, Source, mean_norm, read_norms
from wordrift.query.options import Files
from wordrift.store import disk
from wordrift.store.cache import cache_folder, cached


@dataclass(frozen=True)
class Norms:
    language: str
    own: dict[str, Norm]
    foreign: dict[str, Norm]  # never looked up: Italian "sale" is not the English word
    names: list[str]
    notes: list[str]
    key: object  # for caches

    def rating(self, word: str, lemma: str | None = None) -> float | None:
        """By form, then by lemma. `word` is a key."""
        norm = self.own.get(word) or self.own.get(lemma or "") or self.own.get(lemma_of(word, self.language))
        return norm.rating if norm else None

    def ratings(self, words: Iterable[str]) -> Floats:
        """NaN for an unrated word."""
        return np.array([self.rating(word) for word in words], np.float32)

    def need_own(self, purpose: str) -> None:
        if not self.own:
            raise CorpusError(f'{purpose} needs --norms in the language "{self.language}", and these are in another.')

    @cached_property
    def mean(self) -> float:
        return float(np.mean([norm.rating for norm in (self.own or self.foreign).values()]))


def load_norms(files: Files, language: str) -> Norms:
    """With no files, the language's published norms."""
    given = [files] if isinstance(files, str | os.PathLike) else files
    sources = [Source.parse(os.fspath(file)) for file in given] or [published_norms(language, cache_folder() / "norms")]
    return _load(tuple((source, _checksum(source.path)) for source in dict.fromkeys(sources)), language)


def _checksum(path: Path) -> str:
    try:
        return disk.checksum(path)
    except OSError as error:
        raise CorpusError(f"The norms file {path} cannot be read: {error.strerror}.") from None


@lru_cache(maxsize=4)
def _load(sources: tuple[tuple[Source, str], ...], language: str) -> Norms:
    files = [_read(source, checksum) for source, checksum in sources]
    languages = [file.language or language for file in files]
    notes = [
        f'{file.name} is read as language "{own}" on a scale of {file.scale[0]:g}-{file.scale[1]:g}. '
        f"To say otherwise, write --norms LANGUAGE:LOW-HIGH:FILE."
        for file, own, (source, _) in zip(files, languages, sources, strict=True)
        if file.name == source.path.name and not (source.language and source.scale)
    ]
    return Norms(
        language,
        _merged([file for file, own in zip(files, languages, strict=True) if own == language]),
        _merged([file for file, own in zip(files, languages, strict=True) if own != language]),
        [file.name for file in files],
        notes,
        (language, sorted(repr((checksum, *source[1:])) for source, checksum in sources)),
    )


def _read(source: Source, checksum: str) -> NormsFile:
    def build() -> dict[str, Array]:
        return {"file": np.frombuffer(msgspec.msgpack.encode(read_norms(source)), np.uint8)}

    stored = cached("norms-read", (checksum, source.path.name, *source[1:]), build)["file"]
    return msgspec.msgpack.decode(stored.data, type=NormsFile)


def _merged(files: list[NormsFile]) -> dict[str, Norm]:
    if len(files) == 1:
        return files[0].norms
    found = defaultdict(list)
    for file in files:
        for word, norm in file.norms.items():
            found[word].append(norm)
    return {word: mean_norm(norms) for word, norms in found.items()}
