"""The words of a whole index, and which of them are forms of one lemma."""

import difflib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Ints
from wordrift.compute.strings import Strings
from wordrift.corpus.text.lemmas import is_noun_in_ing, lemma_of, noun_lemma_of
from wordrift.store.cache import cached
from wordrift.store.snapshot import Snapshot


class Lemmas(NamedTuple):
    """Pairs of a lemma and a word's number, sorted by lemma."""

    names: Sequence[str]
    words: Array


class Vocabulary:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __contains__(self, word: str) -> bool:
        return any(segment.find(word) is not None for segment in self._snapshot.segments)

    @property
    def words(self) -> Sequence[str]:
        """Sorted."""
        return self._merged[0]

    @property
    def counts(self) -> Array:
        return self._merged[1]

    def numbers_in(self, segment: int) -> Ints:
        """The number here of each word of a segment."""
        sizes = [each.size("words") for each in self._snapshot.segments[: segment + 1]]
        return self._merged[2][sum(sizes[:-1]) : sum(sizes)]

    def count(self, word: str) -> int:
        number = bisect_left(self.words, word)
        return int(self.counts[number]) if number < len(self.words) and self.words[number] == word else 0

    def starting_with(self, prefix: str) -> Iterator[str]:
        return map(self.words.__getitem__, range(*self._bounds(prefix)))

    def _bounds(self, prefix: str) -> tuple[int, int]:
        return bisect_left(self.words, prefix), bisect_left(self.words, prefix + "\U0010ffff")

    def complete(self, prefix: str, limit: int) -> list[tuple[str, int]]:
        first, stop = self._bounds(prefix)
        best = first + np.argsort(-self.counts[first:stop], kind="stable")[:limit]
        return [(self.words[number], int(self.counts[number])) for number in best]

    def near_spellings(self, word: str) -> list[str]:
        common = [self.words[number] for number in np.argsort(-self.counts, kind="stable")[:50_000].tolist()]
        return difflib.get_close_matches(word[:64], common, 5, 0.75)

    def lemmas_of(self, word: str) -> set[str]:
        """By the corpus's own lemmas if it has any. Otherwise by the dictionary, whatever the corpus holds."""
        if any(word in self._given_lemmas(form) for form in self.forms_of(word)):
            return {word}
        given = self._given_lemmas(word)
        if given and "" not in given:
            return given
        is_own_lemma = is_noun_in_ing(word, self._snapshot.settings.language)
        return (given - {""}) | ({word} if is_own_lemma else {word, self.guess(word)})

    def _given_lemmas(self, word: str) -> set[str]:
        """With "" if some of its usages have none."""
        lemmas: set[str] = set()
        for segment in self._snapshot.segments:
            if (number := segment.find(word)) is not None:
                lemmas.update(segment.texts("forms", "lemma", range(*segment.word_forms[number : number + 2])))
        return lemmas

    def forms_of(self, lemma: str) -> list[str]:
        names, words = self.lemmas
        return [self.words[i] for i in words[bisect_left(names, lemma) : bisect_left(names, lemma + "\0")]]

    @cached_property
    def tags(self) -> set[str]:
        """The corpus's parts of speech."""
        columns = (segment.table("forms")["pos"] for segment in self._snapshot.segments)
        return {tag for column in columns for tag in column.unique().to_pylist()} - {""}

    def guess(self, word: str) -> str:
        """Its lemma by the dictionary. Where a capital marks a noun, the corpus's usual way of writing it decides."""
        language = self._snapshot.settings.language
        plain, as_noun = lemma_of(word, language), noun_lemma_of(word, language)
        return as_noun if as_noun != plain and self._is_mostly_capitalised(word) else plain

    def _is_mostly_capitalised(self, word: str) -> bool:
        lead = 0
        for segment in self._snapshot.segments:
            if (number := segment.find(word)) is not None:
                first, stop = segment.word_forms[number : number + 2].tolist()
                counts = segment.numbers("forms", "count", slice(first, stop)).tolist()
                forms = segment.texts("forms", "form", range(first, stop))
                lead += sum(count if form[0].isupper() else -count for form, count in zip(forms, counts, strict=True))
        return lead > 0

    @cached_property
    def lemmas(self) -> Lemmas:
        """The corpus's own where it has them, a dictionary's elsewhere."""

        def build() -> dict[str, Array]:
            pairs = set()
            for place, segment in enumerate(self._snapshot.segments):
                numbers = np.repeat(self.numbers_in(place), np.diff(segment.word_forms)).tolist()
                pairs |= set(zip(segment.table("forms")["lemma"].to_pylist(), numbers, strict=True))
            found = sorted({(lemma or self.guess(self.words[number]), number) for lemma, number in pairs})
            return Strings.pack([lemma for lemma, _ in found]) | {"words": np.array([n for _, n in found])}

        arrays = cached("lemmas", self._snapshot.manifest, build)
        return Lemmas(Strings(arrays["offsets"], arrays["data"]), arrays["words"])

    @cached_property
    def _merged(self) -> tuple[Sequence[str], Array, Ints]:
        segments = self._snapshot.segments
        if len(segments) == 1:
            words = segments[0].strings("words", "word")
            return words, np.diff(segments[0].word_rows), np.arange(len(words))

        def build() -> dict[str, Array]:
            import pyarrow as pa
            import pyarrow.compute as pc

            every = pa.concat_tables(segment.table("words") for segment in segments)["word"]
            distinct = pc.unique(every).sort()
            numbers = pc.index_in(every, distinct).to_numpy()
            counts = np.bincount(numbers, np.concatenate([np.diff(segment.word_rows) for segment in segments]))
            return Strings.pack(distinct.to_pylist()) | {
                "counts": counts.astype(np.int64),
                "numbers": numbers,
            }

        arrays = cached("vocabulary", self._snapshot.manifest, build)
        return Strings(arrays["offsets"], arrays["data"]), arrays["counts"], arrays["numbers"]
