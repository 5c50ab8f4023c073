"""What the senses objective learns from, whichever format it came in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from wordrift.corpus.text.lemmas import lemma_of


class Usage(NamedTuple):
    text: str
    start: int
    end: int
    lemma: str
    pos: str = ""

    @property
    def form(self) -> str:
        return self.text[self.start : self.end].lower()


class Tagged(NamedTuple):
    usage: Usage
    sense: str


class Pair(NamedTuple):
    first: Usage
    second: Usage
    relatedness: float  # 0 for unrelated meanings, 1 for the same


class Synset(NamedTuple):
    pos: str
    lemmas: tuple[str, ...]
    definition: str
    supersense: int
    relatives: tuple[str, ...]  # hypernyms, derivations and near synonyms


@dataclass
class Annotations:
    tagged: list[Tagged] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    synsets: dict[str, Synset] = field(default_factory=dict)

    def without(self, lemmas: Iterable[str], language: str) -> "Annotations":
        """Drops every usage of these lemmas, in any inflection and part of speech."""
        allowed = lemma_filter(lemmas, language)
        return Annotations(
            [tagged for tagged in self.tagged if allowed(tagged.usage)],
            [pair for pair in self.pairs if allowed(pair.first) and allowed(pair.second)],
            self.synsets,
        )


def lemma_filter(lemmas: Iterable[str], language: str) -> Callable[[Usage], bool]:
    """True of a usage that is none of these lemmas, by its tag or by its form."""
    banned = {lemma.lower() for lemma in lemmas}
    if language == "en":
        banned |= {form for lemma in banned for form in regular_forms(lemma)}
    return lambda usage: banned.isdisjoint((usage.lemma, usage.form, lemma_of(usage.form, language)))


def regular_forms(lemma: str) -> set[str]:
    """Every spelling that an English suffix rule could give. Some are not words, which does no harm."""
    stems = {lemma, lemma + lemma[-1:]}
    if lemma.endswith("e"):
        stems.add(lemma[:-1])
    if lemma.endswith("y"):
        stems.add(lemma[:-1] + "i")
    return {lemma, lemma + "s"} | {stem + suffix for stem in stems for suffix in ("es", "ed", "ing")}
