"""Dictionary forms, for corpora that do not give their own."""

from functools import cache, lru_cache
from typing import Any

NOUNS_CAPITALISED = ("de", "lb")  # languages


@cache
def _lemmatizer(language: str) -> Any:
    import simplemma

    try:
        simplemma.lemmatize("a", language)
    except ValueError:
        return None
    return simplemma.lemmatize


def has_lemmas(language: str) -> bool:
    return _lemmatizer(language) is not None


@lru_cache(maxsize=1 << 18)
def lemma_of(word: str, language: str) -> str:
    """The lower-case lemma of a word's key; the word itself in a language without a dictionary."""
    lemmatize = _lemmatizer(language)
    return str(lemmatize(word, language)).lower() if lemmatize and word else word


def noun_lemma_of(word: str, language: str) -> str:
    """As `lemma_of`, if the word is a noun. The dictionary takes German "krieg" for a verb, and "Krieg" for a noun."""
    return lemma_of(word.capitalize() if language in NOUNS_CAPITALISED else word, language)


def is_noun_in_ing(word: str, language: str) -> bool:
    """Whether the dictionary has its plural. It takes "meeting" for a form of "meet", but "meetings" for a noun."""
    return word.endswith("ing") and lemma_of(word + "s", language) == word
