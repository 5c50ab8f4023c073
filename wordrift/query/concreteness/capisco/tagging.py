"""Part-of-speech tags from spaCy, which is an extra. spaCy imports torch, so it too runs in a worker."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any

from wordrift.corpus.model import Span


def tagger_name(language: str) -> str | None:
    """The smallest of the language's installed spaCy models."""
    names = [point.name for point in entry_points(group="spacy_models") if point.name.startswith(f"{language}_")]
    by_size = sorted(names, key=lambda name: (not name.endswith("_sm"), not name.endswith("_md"), name))
    return by_size[0] if by_size and find_spec("spacy") else None


def keeping_tags(name: str, sentences: Sequence[tuple[str, Span]], candidates: list[list[str]]) -> list[list[str]]:
    """Those candidates that leave the sequence of tags as it is when they replace their sentence's span."""
    kept = []
    for (text, (start, end)), words in zip(sentences, candidates, strict=True):
        texts = [text, *(text[:start] + word + text[end:] for word in words)]
        original, *changed = ([token.pos for token in document] for document in _tagger(name).pipe(texts))
        kept.append([word for word, tags in zip(words, changed, strict=True) if tags == original])
    return kept


@cache
def _tagger(name: str) -> Any:
    import spacy

    return spacy.load(name, exclude=["parser", "ner", "lemmatizer", "senter"])
