"""A corpus in which the truth is known: random dates, and a foreign use planted in some nouns."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from wordrift.corpus.model import Date, Document, Origin
from wordrift.corpus.profile import language_of
from wordrift.corpus.text.words import word_spans
from wordrift.errors import CorpusError

EARLIER, LATER = 1900, 2000
_USES, _DOCUMENTS = range(50, 401), 30
# With no tagger, a noun is a word that often follows a determiner and often closes its phrase.
_DETERMINERS = "the a an its their our this these il lo la le gli un una der die das den dem ein eine les el los las"
_CLOSERS = "of in to for and that which is are by with on di del della che e und von de des du et y en que"


class _Place(NamedTuple):
    document: int
    start: int
    end: int


@dataclass
class Planted:
    documents: list[Document]
    donors: dict[str, str]  # by target
    onsets: dict[str, int]  # the year from which each target has its donor's use too


def plant(
    corpus: Iterable[Document], language: str | None, words: int, targets: int, seed: int, decades: int | None = None
) -> Planted:
    """The documents get two dates a century apart, or years in so many `decades`, in any of which a change begins."""
    generator = random.Random(seed)
    documents = _sample(corpus, words, generator)
    years = [
        EARLIER + 10 * (number % decades) + generator.randrange(10) if decades else (EARLIER, LATER)[number % 2]
        for number in range(len(documents))
    ]
    for document, year in zip(documents, years, strict=True):
        document.date = Date.years(year, year)
    nouns = _nouns(documents, language or language_of(document.text for document in documents).code)

    def since(year: int, noun: str) -> list[_Place]:
        return [place for place in nouns[noun] if years[place.document] >= year]

    free = sorted(nouns)
    generator.shuffle(free)
    donors: dict[str, str] = {}
    onsets: dict[str, int] = {}
    swaps: list[tuple[_Place, str]] = []
    while free and len(donors) < targets:
        target, onset = free.pop(), EARLIER + 10 * generator.randrange(1, decades) if decades else LATER
        needed = len(since(onset, target))
        # A donor gives as many usages as the target has, and is not the same word inflected.
        fitting = (noun for noun in free if len(since(onset, noun)) >= needed > 0 and noun[:4] != target[:4])
        if donor := next(fitting, None):
            free.remove(donor)
            donors[target], onsets[target] = donor, onset
            swaps += [(place, target) for place in generator.sample(since(onset, donor), needed)]
    if len(donors) < targets:
        raise CorpusError(
            f"Only {len(donors)} of {targets} changes could be planted. That takes pairs of nouns with "
            f"{_USES[0]} to {_USES[-1]} uses in {_DOCUMENTS} documents or more; give a larger corpus."
        )
    for place, target in sorted(swaps, reverse=True):
        document = documents[place.document]
        document.text = document.text[: place.start] + target + document.text[place.end :]
    return Planted(documents, donors, onsets)


def _sample(corpus: Iterable[Document], words: int, generator: random.Random) -> list[Document]:
    parts: dict[str, list[Document]] = defaultdict(list)
    for part in corpus:
        parts[part.id].append(part)
    names = sorted(parts)
    generator.shuffle(names)
    documents: list[Document] = []
    for name in names:
        if words <= 0:
            break
        text = "\n".join(part.text for part in parts[name])
        # An author's documents now lie at random dates, so the document is the unit.
        plain = replace(parts[name][0], text=text, metadata={}, sentences=None, tokens=None)
        documents.append(replace(plain, origin=Origin("a random draw")))
        words -= len(text.split())
    return documents


def _nouns(documents: list[Document], language: str) -> dict[str, list[_Place]]:
    determiners, closers = set(_DETERMINERS.split()), set(_CLOSERS.split())
    places: dict[str, list[_Place]] = defaultdict(list)
    opened: Counter[str] = Counter()
    closed: Counter[str] = Counter()
    for number, document in enumerate(documents):
        spans = word_spans(document.text, language)
        forms = [document.text[start:end] for start, end in spans]
        for (start, end), form, before, after in zip(spans, forms, ["", *forms], [*forms[1:], ""], strict=False):
            has_case_of_noun = not form.islower() if language == "de" else form.islower()
            if len(form) > 3 and form.isalpha() and has_case_of_noun:
                places[form].append(_Place(number, start, end))
                opened[form] += before.lower() in determiners
                closed[form] += after in closers or document.text[end : end + 1] in ",.;"
    return {
        word: own
        for word, own in places.items()
        if len(own) in _USES
        and len({place.document for place in own}) >= _DOCUMENTS
        and opened[word] > 0.2 * len(own)
        and closed[word] > 0.5 * len(own)
    }
