"""One date, as people, catalogues and spreadsheets write it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from wordrift.corpus.dates.months import months_named, plain_words
from wordrift.corpus.model import Date
from wordrift.errors import CorpusError

LAST_YEAR = 2100
PRINT_ERA = 1450
AS_WRITTEN = 0  # the century in which 62 is the year 62
_LONGEST_DATE = 80  # characters
_DAYS_IN_MONTH = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)  # Julian leap days are not ours

_NOISE = re.compile(
    r"[\[\]()~©]|(?<=\d{4})\?|\b(?:circa|about|approx|around|ca|c)(?:\.|\b|(?=\d))"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?,?"
    r"|\b(?:the|of|de|spring|summer|autumn|fall|winter|early|mid|late|q[1-4])\b-?"
    r"|(?<=\d{4}) ?(?:г|года?|р|r|roku)\b\.?"  # "year", which follows it in Slavic languages
)
_TIME = re.compile(
    r"(?<=\d{8})t\d{4,6}z?|(?:t|,?\s+(?:(?:at|à|às|um|om|alle|a las|kl\.?|в) )?)"
    r"\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?"
    r"\s*(?:[a-z]{1,4}\b)?\s*(?:[+-]\d\d:?(?:\d\d)?\b)?"
)
_BEFORE_ERA = re.compile(
    r"(?<![^\W\d_])(?:b\.? ?c\.?(?:e\.?)?|v\. ?chr\.?|a\. ?c\.?|av\.? j\.?-?c\.?|до н\. ?э\.?)(?![^\W\d_])"
)
_COMMON_ERA = re.compile(r"(?<![^\W\d_])(?:a\.?d\.?|c\.?e\.?|n\. ?chr\.?|d\. ?c\.?|apr?\.? j\.?-?c\.?)(?![^\W\d_])")
# Two marks of the era stand in for their many spellings. Neither is a letter, so neither reads as a month.
_BCE, _CE = "\x01", "\x02"
_NEGATIVE = re.compile(r"[-−](\d{1,4}(?:-\d\d){0,2})(?:\.0)?")
MISSING_NUMBERS = frozenset([*range(-9, 1), -99, -999, -9999, 9999, 99999])  # what tables write for "unknown"

_YEAR = re.compile(r"(\d{4})(?:[.,]\d+)?|([12])[,. ](\d{3})")
_WITH_HOUR = re.compile(r"[12]\d{3}(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d)?")  # 190503141230
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/._ ]|\. )(\d\d?)(?:(?:[-/._ ]|\. )(\d\d?))?")
YEAR_LAST = re.compile(r"(\d\d?)([-/._ ]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
YEAR_AND_PAIR = re.compile(r"(\d{4})[-/](\d\d?)")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_EAST_ASIAN = re.compile(r"(?P<year>\d{4}) ?[年년](?: ?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号號일]\D*)?)?")
_VIETNAMESE = re.compile(r"(?:\D*(?P<day>\d\d?) )?(?:tháng|thg) (?P<month>\d\d?),? (?:năm )?(?P<year>\d{4})")
_DECADE = re.compile(r"(\d{3})(?:0['’]?s|0er|[-x?u_])")
HUNDREDS = re.compile(r"(?<!\d)(1\d|20)00['’]?s\b")
_CENTURY = re.compile(r"(\d\d)[-x?u_]{2}|(\d\d?)(?:st|nd|rd|th)[ -]century")
_RANGE_SIGN = re.compile(r"\s*(?:[-–—/_]+|\.\.|\bto\b)\s*")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|o|-?го)\b")

DATE_IN_NAME = re.compile(
    r"(?<!\d)(?:\d{4}[-–_]\d{4}|\d{4}[-_.]\d\d[-_.]\d\d"
    r"|(?P<day_and_month>\d\d?[-_.]\d\d?[-_.])\d{4}|\d{8}|\d{3}0s|\d{4})(?!\d)"
)
HASH = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d*[a-f]+\d+[a-f])[\da-f]{12,}", re.I)


class AmbiguousDateError(CorpusError):
    """A value with more than one reading. The message names the option that settles it."""


class _Style(NamedTuple):
    order: str | None
    century: int | None
    form: str | None
    languages: frozenset[str]


@lru_cache(maxsize=1 << 14)
def parse_date(
    value: str,
    order: str | None = None,
    century: int | None = None,
    form: str | None = None,
    languages: frozenset[str] = frozenset(),
) -> Date | None:
    """None for what is not a date. The first three options are --date-order, --century and --date-form."""
    if len(value) > _LONGEST_DATE:
        return None
    text, style = bare_date(value), _Style(order, century, form, languages)
    try:
        return _in_its_era(text, style) or _range(text, style)
    except AmbiguousDateError as error:
        raise AmbiguousDateError(f'"{value}" {error}') from None


@lru_cache(maxsize=16)
def bare_date(value: str) -> str:
    """In lower case, without the time of day and words such as "circa"."""
    text = unicodedata.normalize("NFKC", value[:_LONGEST_DATE]).lower()
    text = _COMMON_ERA.sub(_CE, _BEFORE_ERA.sub(_BCE, _TIME.sub(" ", text)))
    return " ".join(_NOISE.sub(" ", text).split()).strip(" ,.'’")


def has_era(value: str) -> bool:
    """Whether it is marked BCE or CE, or is a negative year."""
    text = bare_date(value)
    negative = _NEGATIVE.fullmatch(text)
    return _BCE in text or _CE in text or bool(negative and not _is_no_year_bce(negative[1]))


def month_words(value: str) -> tuple[str, ...]:
    return plain_words(_ORDINAL.sub("", bare_date(value)))


def is_date_name(name: str) -> bool:
    """Whether the whole name is a date, as in 1970, 1850s or 1810-1860."""
    return bool(DATE_IN_NAME.fullmatch(name) and dates_in_name(name))


def dates_in_name(name: str) -> list[Date]:
    """What looks like a date in a name or an imprint. A year before print must lead it."""
    dates: list[Date] = []
    for found in DATE_IN_NAME.finditer(HASH.sub("#", name)):
        whole = _plain_date(found[0][-4:] if found["day_and_month"] else found[0])
        candidates = [whole] if whole else map(_plain_date, re.findall(r"(?<!\d)\d{4}(?!\d)", found[0]))
        earliest = PRINT_ERA if found.start() else 1000
        dates += [date for date in candidates if date and date.first // 10000 >= earliest]
    return list(dict.fromkeys(dates))


def narrowest(dates: Iterable[Date]) -> Date | None:
    """The most exact of dates that agree; None if they do not."""
    best, *others = sorted(dates, key=lambda date: date.last - date.first)
    return best if all(date.first <= best.first and best.last <= date.last for date in others) else None


def ends_next_year(year: str, ending: str) -> bool:
    """As 1899-00 and 1750/1 do."""
    return str(int(year) + 1).endswith(ending)


def calendar_date(year: int, month: int = 0, day: int = 0) -> Date | None:
    """Catalogues write 00 for an unknown month or day."""
    if not 1 <= year <= LAST_YEAR or month > 12:
        return None
    if not month:
        return Date.years(year, year)
    start = year * 10000 + month * 100
    days = 28 if month == 2 and year % 4 else _DAYS_IN_MONTH[month - 1]
    if not day:
        return Date(start + 1, start + days, "month")
    return Date(start + day, start + day, "day") if day <= days else None


def _plain_date(digits: str) -> Date | None:
    return parse_date(digits, century=AS_WRITTEN)


def _is_no_year_bce(digits: str) -> bool:
    """-99 is "unknown", and -1850 is "until 1850"."""
    if not digits.isdecimal() or digits.startswith("0"):
        return False
    return -int(digits) in MISSING_NUMBERS or int(digits) >= PRINT_ERA


def _in_its_era(text: str, style: _Style) -> Date | None:
    if negative := _NEGATIVE.fullmatch(text):
        if style.century != AS_WRITTEN and _is_no_year_bce(negative[1]):
            return None
        text = negative[1] + _BCE
    if _BCE not in text and _CE not in text:
        return _single(text, style)
    if re.search(rf"[{_BCE}{_CE}].*[-–]", text):  # 27 BCE - 14 CE
        return None
    date = _single(text.replace(_BCE, "").replace(_CE, "").strip(" ,"), style._replace(century=AS_WRITTEN))
    if date is None or _BCE not in text:
        return date
    first, last = date.first // 10000, date.last // 10000
    if date.precision == "range":
        # The 5th century BCE ends with the year 401.
        return Date.years(-last - 1, -(first // 100 * 100 + 1)) if "century" in text else Date.years(-last, -first)
    return Date(-first * 10000 + date.first % 10000, -last * 10000 + date.last % 10000, date.precision)


def _single(text: str, style: _Style) -> Date | None:
    if found := _YEAR.fullmatch(text):
        return calendar_date(int(found[1] or found[2] + found[3]))
    if (digits := text.removesuffix(".0")).isdecimal():
        return _from_digits(digits, style)
    if style.form == "sessions" and YEAR_AND_PAIR.fullmatch(text):
        return None
    if found := _YEAR_FIRST.fullmatch(text):
        if int(found[1]) < 100 and style.century != AS_WRITTEN:
            return None  # 0001-01-01 is a database's "unknown", and 0019-03-14 a misread 19-03-14
        return calendar_date(int(found[1]), int(found[2]), int(found[3] or 0))
    if found := YEAR_LAST.fullmatch(text):
        return _with_year_last(found, style)
    if found := _MONTH_YEAR.fullmatch(text):
        return calendar_date(int(found[2]), int(found[1]))
    if found := _EAST_ASIAN.fullmatch(text) or _VIETNAMESE.fullmatch(text):
        return calendar_date(int(found["year"]), int(found["month"] or 0), int(found["day"] or 0))
    if found := _DECADE.fullmatch(text):
        is_century = style.form == "centuries" and HUNDREDS.fullmatch(text)
        return _years(int(found[1]) * 10, 100 if is_century else 10)
    if found := _CENTURY.fullmatch(text):
        return _years(100 * (int(found[1]) if found[1] else int(found[2]) - 1), 100)
    return _with_month_name(text, style)


def _from_digits(digits: str, style: _Style) -> Date | None:
    if len(digits) in (6, 8, 14) or _WITH_HOUR.fullmatch(digits):
        year, month, day = int(digits[:4]), int(digits[4:6]), int(digits[6:8] or 0)
        return calendar_date(year, month, day) if year >= 1000 else None
    return None if digits == "0" and style.century is None else calendar_date(_year(digits, style))


def _with_year_last(found: re.Match[str], style: _Style) -> Date | None:
    first, separator, second, last = int(found[1]), found[2], int(found[3]), found[4]
    if len(last) == 2 and (style.order == "ymd" or first > 31):
        return calendar_date(_year(found[1], style), second, int(last))
    year = _year(last, style)
    if year < 100 and style.century != AS_WRITTEN:
        return None
    fits_both_orders = first != second and max(first, second) <= 12
    # Nobody writes the month first with dots.
    if fits_both_orders and style.order not in ("dmy", "mdy") and separator != ".":
        raise AmbiguousDateError("may have the day or the month first. Say which with --date-order dmy or mdy.")
    is_month_first = second > 12 or (style.order == "mdy" and first <= 12)
    return calendar_date(year, first, second) if is_month_first else calendar_date(year, second, first)


def _with_month_name(text: str, style: _Style) -> Date | None:
    numbers, words = re.findall(r"\d+", text), plain_words(_ORDINAL.sub("", text))
    if not words or len(numbers) not in (1, 2):
        return None
    year, *day = numbers if len(numbers[0]) > 2 else reversed(numbers)
    may_be_a_day = not day and int(year) <= 31 and "-" not in text  # "March 14", but not "Mar-14"
    if may_be_a_day or (len(year) < 2 and style.century != AS_WRITTEN):
        return None
    months = months_named(words, style.languages, bool(day))
    if len(months) > 1:
        raise AmbiguousDateError("names different months in different languages. Say which with --language.")
    return calendar_date(_year(year, style), min(months), int(day[0]) if day else 0) if months else None


def _range(text: str, style: _Style) -> Date | None:
    has_marks = _BCE in text or _CE in text
    for sign in _RANGE_SIGN.finditer(text):
        left, right = text[: sign.start()], text[sign.end() :]
        if _BCE in right and _BCE not in left:
            left += _BCE  # 100-44 BCE
        elif len(left) == 4 and left.isdecimal() and len(right) in (1, 2):
            right = str(int(left) + 1) if ends_next_year(left, right) else left[: -len(right)] + right  # 1810-60
        if has_marks or all(re.search(r"\d{3}", side) for side in (left, right)):
            side_style = style._replace(century=AS_WRITTEN) if has_marks else style
            start, end = _in_its_era(left, side_style), _in_its_era(right, side_style)
            if start and end and start.first <= end.first:
                return start if start == end else Date(start.first, end.last, "range")
    return None


def _year(digits: str, style: _Style) -> int:
    if len(digits) > 2:
        return int(digits)
    if style.century is None:
        raise AmbiguousDateError(
            "has a two-digit year. Give the first year it can mean, as in --century 1900, "
            "or --century 0 for the first century."
        )
    return style.century + (int(digits) - style.century) % 100


def _years(first: int, count: int) -> Date | None:
    return Date.years(max(first, 1), first + count - 1) if 0 <= first <= LAST_YEAR else None
