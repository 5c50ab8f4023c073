"""A query as the words and punctuation to look for. No character of it is dropped."""

import re
from collections.abc import Callable
from fnmatch import translate
from itertools import pairwise
from typing import NamedTuple

from wordrift.corpus.model import Span
from wordrift.corpus.text.words import plain_word_spans, word_spans
from wordrift.errors import QueryError, UnknownWordError

WILDCARD = "*"

_MOST_WORDS = 32
_MOST_CHARACTERS = 2000
_SEPARATOR = re.compile("[,|]")
_QUOTED = re.compile(r'["“](.+)["”]', re.DOTALL)


class Wording(NamedTuple):
    words: tuple[str, ...]
    marks: tuple[str, ...]  # the punctuation before each word, and after the last

    @property
    def has_outer_marks(self) -> bool:
        return bool(self.marks[0] or self.marks[-1])


def variants(query: str, language: str, is_known: Callable[[str], bool]) -> dict[str, list[Wording]]:
    """Each variant as typed, with the ways in which an index may have divided it into words."""
    query = query.strip()
    # "1,000" is a word, and a tagged corpus may have any token as one.
    typed = [query] if is_known(query) else [variant.strip() for variant in _SEPARATOR.split(query)]
    if len(query) > _MOST_CHARACTERS or sum(len(word_spans(each, language)) for each in typed) > _MOST_WORDS:
        raise QueryError(f"A query may have {_MOST_WORDS} words at most. To find a sentence, use `search`.")
    found = {variant: _wordings(variant, language, is_known) for variant in typed if variant}
    if not any(found.values()):
        raise UnknownWordError(f'"{query}" holds no word. Punctuation and symbols are not indexed.')
    return found


def _wordings(variant: str, language: str, is_known: Callable[[str], bool]) -> list[Wording]:
    if quoted := _QUOTED.fullmatch(variant):
        variant = quoted[1].strip()
    if ".*" in variant and not is_known(variant):
        raise QueryError(f'A query is not a regular expression. For any letters, write "{variant.replace(".*", "*")}".')
    lettered = variant.replace(WILDCARD, "x") if any(map(str.isalnum, variant)) else variant
    # A format 1 index has "#tide" and "tide.example.org" as their plain words.
    divisions = [word_spans(lettered, language), plain_word_spans(lettered, language)]
    if is_known(variant):
        divisions.insert(0, [(0, len(variant))])
    return list(dict.fromkeys(_wording(variant, spans) for spans in divisions if spans))


def _wording(variant: str, spans: list[Span]) -> Wording:
    between = pairwise([(0, 0), *spans, (len(variant), len(variant))])
    marks = tuple(variant[before[1] : after[0]].strip() for before, after in between)
    return Wording(tuple(variant[start:end] for start, end in spans), marks)


def wildcard_test(pattern: str) -> Callable[[str], object]:
    """Only the asterisk is special."""
    return re.compile(translate(re.sub(r"[\[?]", r"[\g<0>]", pattern))).match
