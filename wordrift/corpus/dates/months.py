"""The names of months, in every language that Babel has."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

# Tried first, which spares loading the others and settles words such as "mar", which is November in Finnish.
_FAMILIAR = ("en", "it", "fr", "de", "es", "nl")
# Regions whose months have other names than the rest of their language's.
_REGIONS = ("de_AT", "es_PE", "ar_SY", "ar_DZ", "ar_MA", "fa_AF")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_PATTERN_LITERAL = re.compile(r"'([^']+)'|([^A-Za-z']+)")
_LONGEST_NAME = 4  # words

Words = tuple[str, ...]


class _Calendar(NamedTuple):
    months: dict[Words, int]
    full_names: set[Words]
    fillers: set[str]  # weekdays, and the "de" of "21 de março de 2004"


class Reading(NamedTuple):
    language: str
    month: int
    is_abbreviated: bool


def plain_words(text: str) -> Words:
    """In lower case, and without the Latin and Greek accents that typists leave out."""
    return tuple(_WORD.findall(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))))


@lru_cache(maxsize=4096)
def months_named(words: Words, languages: frozenset[str], has_day: bool) -> set[int]:
    """The months that the words of a date may name. `languages` are known to be likely, and come first."""
    for likely in (languages, _FAMILIAR):
        if found := {reading.month for reading in _readings(words, likely)}:
            return found
    # A few letters abbreviate a month in some language, but "Vol 1905" and "No. 3 1905" are no dates.
    letters = "".join(words)
    is_doubtful = letters.isascii() and (not has_day or len(letters) < 3)
    return {reading.month for reading in readings(words) if not (reading.is_abbreviated and is_doubtful)}


@lru_cache(maxsize=4096)
def is_familiar(words: Words) -> bool:
    return any(_readings(words, _FAMILIAR))


@lru_cache(maxsize=4096)
def readings(words: Words) -> list[Reading]:
    return list(_readings(words, _locales()))


def _readings(words: Words, languages: Iterable[str]) -> Iterator[Reading]:
    """In a reading, some words name a month, and the others are ones that its language puts in dates."""
    for language in languages:
        for locale in _locales().get(language, ()):
            calendar = _calendar(locale)
            for start in range(len(words)):
                for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                    name = words[start:end]
                    if name in calendar.months and calendar.fillers.issuperset(words[:start] + words[end:]):
                        yield Reading(language, calendar.months[name], name not in calendar.full_names)


@cache
def _locales() -> dict[str, list[str]]:
    """For each language, its locales for other scripts and regions too."""
    from babel.localedata import locale_identifiers

    locales: dict[str, list[str]] = {}
    for locale in sorted(locale_identifiers()):
        if locale in _REGIONS or re.fullmatch("[a-z]{2,3}(_[A-Z][a-z]{3})?", locale):
            locales.setdefault(locale.partition("_")[0], []).append(locale)
    return locales


@cache
def _calendar(identifier: str) -> _Calendar:
    from babel import Locale

    locale = Locale.parse(identifier)
    calendar = _Calendar({}, set(), set())
    meanings: dict[Words, set[int]] = {}
    for pattern in locale.date_formats.values():
        calendar.fillers.update(plain_words(" ".join(map("".join, _PATTERN_LITERAL.findall(pattern.pattern)))))
    # Hebrew writes "in" as a letter before the month's name.
    prefixes = {"", *re.findall(r"([^\sA-Za-z'])MMM", locale.date_formats["long"].pattern)}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            calendar.fillers.update(plain_words(" ".join(locale.days[context][width].values())))
            for month, written in locale.months[context][width].items():
                names = {plain_words(prefix + written) for prefix in prefixes}
                if width == "wide":
                    calendar.full_names.update(names)
                if identifier in _FAMILIAR:  # Sept, Febr
                    names |= {plain_words(written[:length]) for length in (3, 4)}
                for name in names:
                    meanings.setdefault(name, set()).add(month)
    if identifier == "de":
        meanings["mrz",] = {3}  # Excel's
    calendar.months.update({name: min(months) for name, months in meanings.items() if len(months) == 1})
    return calendar
