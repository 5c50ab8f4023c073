"""Telling function words from content words, words from other tokens, and other words from inflections."""

import re
from collections.abc import Collection, Iterable

import regex

from wordrift.corpus.text.lemmas import lemma_of
from wordrift.corpus.text.words import word_key
from wordrift.query.scope import Scope

# To `re`, the vowel signs of Indic scripts are not parts of words.
_LETTER = r"[\p{L}\p{M}\u200c\u200d]"
_WORD = regex.compile(rf"\p{{L}}{_LETTER}+(?:-{_LETTER}+)*|(?![\x00-\u024f])\p{{L}}")
_ENDINGS = re.compile(r"(?:e?s|e?d|ing|e?r|e?st)")
_ENGLISH = frozenset(
    """
    a an the this that these those some any no every each either neither all both such another other much many
    more most less least few several own same i me my mine we us our ours you your yours he him his she her hers it
    its they them their theirs myself ourselves yourself himself herself itself themselves one who whom whose which
    what whatever whoever whichever where when whenever wherever why how however am is are was were be been being
    have has had having do does did shall should will would may might must can could ought cannot not n't 's 'll 're
    've 'd 'm don't doesn't didn't isn't won't can't and or but nor so yet if unless whether because although though
    while whilst whereas as than then thus therefore hence also too very only even just there here of in on at by
    for with without within from to into onto upon about above across after against along among amongst around
    before behind below beneath beside besides between beyond despite down during except off out over per since
    through throughout till toward towards under until up via
    """.split()
)
# Elsewhere, frequency tells: few content words make up this much of a corpus of any size.
_SHARE, _LEAST_COUNT = 0.002, 100


def is_function_word(scope: Scope, word: str) -> bool:
    if scope.language == "en":
        return word in _ENGLISH
    return scope.vocabulary.count(word) > max(_LEAST_COUNT, _SHARE * scope.snapshot.rows)


def is_word(text: str) -> bool:
    """Not a number, an initial, a clitic or an abbreviation with stops."""
    return _WORD.fullmatch(text) is not None


def related(word: str, forms: Collection[str]) -> bool:
    """Whether a word is one of the forms but for an English ending, which a dictionary may list apart."""
    return any(_inflects(word, form) or _inflects(form, word) for form in forms)


def other_words(
    candidates: Iterable[tuple[str, float]], forms: Collection[str], language: str
) -> list[tuple[str, float]]:
    """In order, without the inflections of `forms`, and with only the first form of each lemma."""
    own = {word_key(form) for form in forms}
    own |= {lemma_of(form, language) for form in own}
    taken, kept = set(own), []
    for written, score in candidates:
        word = word_key(written)
        if is_word(word) and (lemma := lemma_of(word, language)) not in taken and not related(word, own):
            taken.add(lemma)
            kept.append((word, score))
    return kept


def _inflects(word: str, base: str) -> bool:
    if word == base:
        return True
    if len(base) < 4 or word[:3] != base[:3]:  # "be" and "bed" are two words
        return False
    stems = (base, base.removesuffix("e"), base + base[-1], base.removesuffix("y") + "i")
    return any(word.startswith(stem) and _ENDINGS.fullmatch(word, len(stem)) for stem in stems)
