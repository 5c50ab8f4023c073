"""The numbers in a file's or folder's name, and their fellows in other names."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from wordrift.corpus.dates.evidence import (
    seem_clock_times,
    too_many,
)
from wordrift.corpus.dates.parse import (
    HASH,
    PRINT_ERA,
)

# What follows one of these words counts something, whatever its size.
COUNTING_WORDS = frozenset(
    "pg ebook etext p pp page pages pag pagina seite fol folio no nr num number id ref serial item line row "
    "img image scan dsc frame part chunk batch shard issue chapter ms leaf sheet box folder reel tape track "
    "user participant informant isbn rfc".split()
)
# What follows one of these is a year or a count about equally often.
DOCUMENT_WORDS = frozenset(
    "article art doc document file record rec entry post story text txt sample vol volume".split()
)

_DAY = r"\d{4}[-_.]\d\d[-_.]\d\d|\d\d?[-_.]\d\d?[-_.]\d{4}|(?:1[5-9]|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d"
_TIME_AFTER_DAY = re.compile(rf"(?<!\d)({_DAY})[-_ T]+(?:[01]\d|2[0-3])[0-5]\d(?!\d)")
_TIME_WITH_UNIT = re.compile(r"(?<!\d)\d{4} ?(?:hrs|uhr)(?![^\W_])", re.I)
_LONG_NUMBER = re.compile(r"\d{7,}")
_NUMBER = re.compile(rf"(?<!\d)(?:(?P<written>{_DAY}|\d{{3}}0s)|(?P<digits>\d+))(?!\d)")
_WORD_BEFORE = re.compile(r"([^\W\d_]+)([\W_]*)$")
SIGNED_YEAR = re.compile(r"(?:^|_)(-0\d{3})(?!\d)")
_UNKNOWN_YEARS = ("0000", "9999")


class Name(NamedTuple):
    """A file's name without its suffix, or a folder's. Its fellows are those with the same parent and suffix."""

    parent: str
    text: str
    suffix: str = "/"


class Number(NamedTuple):
    start: int
    digits: str
    word: str  # the one before it, if any
    place: tuple[int, int]  # it is the first of three numbers, say
    may_end_a_title: bool  # the word has a capital and stands apart, as in "The Thin Red Line 1962"

    @property
    def may_be_year(self) -> bool:
        earliest = PRINT_ERA if self.start else 1000
        return len(self.digits) == 4 and earliest <= int(self.digits) <= datetime.date.today().year + 1


@dataclass
class Slot:
    """The numbers at one place in fellow names."""

    years: set[int] = field(default_factory=set)
    year_count: int = 0
    strays: int = 0
    stray_name: str = ""
    has_long_stray: bool = False  # of three digits or more
    is_counted: bool = False  # a zero in front says that they count something
    is_ancient: bool = False  # one has a minus sign, so 0400 is a year

    def add(self, number: Number, name: Name) -> None:
        if number.may_be_year:
            self.years.add(int(number.digits))
            self.year_count += 1
        elif number.digits not in _UNKNOWN_YEARS:
            self.strays += 1
            self.stray_name = self.stray_name or name.text
            self.has_long_stray |= len(number.digits) > 2
            self.is_counted |= len(number.digits) == 4 and number.digits.startswith("0")
            self.is_ancient |= any(found.start(1) + 1 == number.start for found in SIGNED_YEAR.finditer(name.text))

    @property
    def is_serial(self) -> bool:
        return self.is_counted or (self.strays > 0 and too_many(self.strays, self.strays + self.year_count))

    @property
    def has_telling_strays(self) -> bool:
        """00_preface says nothing of ten names that start with a year."""
        return self.has_long_stray or 10 * self.strays > self.year_count

    @cached_property
    def seems_times(self) -> bool:
        return seem_clock_times(self.years)

    @property
    def is_a_run(self) -> bool:
        return len(self.years) > 2 and 2 * len(self.years) > max(self.years) - min(self.years)


def without_times(text: str) -> str:
    """Hashes and times of day become #, with every other character in its place."""
    text = HASH.sub(_blanked, text)
    text = _TIME_WITH_UNIT.sub(_blanked, text)
    return _TIME_AFTER_DAY.sub(lambda found: found[1].ljust(len(found[0]), "#"), text)


def _blanked(found: re.Match[str]) -> str:
    return "#" * len(found[0])


def without(text: str, start: int, digits: str) -> str:
    return text[:start] + "#" * len(digits) + text[start + len(digits) :]


def long_numbers(name: Name) -> Iterator[tuple[object, re.Match[str]]]:
    """Each with the key of its fellows, which follow the same text."""
    for found in _LONG_NUMBER.finditer(name.text):
        yield (name.parent, name.suffix, re.sub(r"\d+", "0", name.text[: found.start()])), found


@lru_cache(maxsize=256)
def bare_numbers(name: str) -> list[Number]:
    """The bare ones: a day or a decade that is written out needs no evidence."""
    text = without_times(name)
    found = [match for match in _NUMBER.finditer(text) if match["digits"]]
    numbers: list[Number] = []
    for position, match in enumerate(found):
        before = _WORD_BEFORE.search(text, 0, match.start())
        word, gap = before.groups() if before else ("", "")
        if numbers and _ends_counted_range(numbers[-1], match):
            word = numbers[-1].word
        is_title = bool(gap) and word.istitle()
        numbers.append(Number(match.start(), match[0], word.lower(), (position, len(found)), is_title))
    return numbers


def _ends_counted_range(first: Number, last: re.Match[str]) -> bool:
    """Both numbers of pp1523-1530 are pages."""
    is_joined = last.string[first.start + len(first.digits) : last.start()] in ("-", "–")
    return is_joined and first.word in COUNTING_WORDS and len(first.digits) == len(last[0]) and first.digits < last[0]


def slot_keys(name: Name, number: Number) -> tuple[object, object]:
    """The number's closest fellows follow the same word. After "article", they may be in any folder."""
    parent = None if number.word in DOCUMENT_WORDS else name.parent
    return (parent, name.suffix, number.place, number.word), (name.parent, name.suffix, number.place)
