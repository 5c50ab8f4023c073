"""Dates as people, catalogues and spreadsheets write them."""

import datetime
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import islice

from wordrift.corpus.model import Date
from wordrift.errors import CorpusError

FIRST_YEAR, LAST_YEAR = 100, 2100
PRINT_ERA = 1450_0000

# English, Italian, French, German, Spanish and Dutch.
_MONTH_NAMES = (
    "january gennaio janvier januar jänner enero januari",
    "february febbraio février fevrier februar febrero februari",
    "march marzo mars märz mrz maart",
    "april aprile avril abril",
    "may maggio mai mayo mei",
    "june giugno juin juni junio",
    "july luglio juillet juli julio",
    "august agosto août aout augustus",
    "september settembre septembre septiembre",
    "october ottobre octobre oktober octubre",
    "november novembre noviembre",
    "december dicembre décembre decembre dezember diciembre",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_DAYS_IN_MONTH = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)  # Julian leap days are not ours

_NOISE = re.compile(
    r"[\[\]()~©]|(?<=\d{4})\?|\b(?:circa|about|approx|around|ca|c)(?:\.|\b|(?=\d))"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?,?"
    r"|\b(?:the|of|de|spring|summer|autumn|fall|winter|early|mid|late|q[1-4])\b-?"
)
_TIME = re.compile(
    r"(?:t|,?\s+(?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?"
    r"\s*(?:[a-z]{1,4}\b)?\s*(?:[+-]\d\d:?(?:\d\d)?\b)?"
)
_NUMBER = re.compile(r"-?\d{1,19}(?:\.\d+)?")
_YEAR = re.compile(r"(\d{4})(?:[.,]\d+)?|([12])[,. ](\d{3})")
_WITH_HOUR = re.compile(r"[12]\d{3}(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d)?")  # 190503141230
_PAIRS = re.compile(r"(\d\d)(\d\d)(\d\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/._ ](\d\d?)(?:[-/._ ](\d\d?))?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/._ ]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_DECADE = re.compile(r"(\d{3})(?:0['’]?s|0er|[-x?u_])")
_CENTURY = re.compile(r"(\d\d)[-x?u_]{2}|(\d\d?)(?:st|nd|rd|th)[ -]century")
_RANGE_SIGN = re.compile(r"\s*(?:[-–—/_]+|\.\.|\bto\b)\s*")
_WORD_OR_NUMBER = re.compile(r"(\d+)(?:st|nd|rd|th|er|º)?|([^\W\d_]+)")
_IN_NAME = re.compile(
    r"(?<!\d)(?:\d{4}[-–_]\d{4}|\d{4}[-_.]\d\d[-_.]\d\d"
    r"|(?P<loose>\d\d?[-_.]\d\d?[-_.])\d{4}|\d{8}|\d{3}0s|\d{4})(?!\d)"
)
_HASH = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d*[a-f]+\d+[a-f])[\da-f]{12,}", re.I)

_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_UNIX_EPOCH = datetime.date(1970, 1, 1)
_LAST_SERIAL = 73_415  # the end of LAST_YEAR
_SURVEYED_NUMBERS = 1000


class AmbiguousDateError(CorpusError):
    """A value with more than one reading. The message names the option that settles it."""


@lru_cache(maxsize=1 << 14)
def parse_date(value: str, order: str | None = None, century: int | None = None) -> Date | None:
    """None for what is not a date."""
    if len(value) > 80:
        return None
    text = " ".join(_NOISE.sub(" ", _TIME.sub(" ", value.lower())).split()).strip(" ,.'’")
    try:
        return _single(text, order, century) or _range(text, order, century)
    except AmbiguousDateError as error:
        raise AmbiguousDateError(f'"{value}" {error}') from None


def is_date_name(name: str) -> bool:
    """Whether the whole name is a date, as in 1970, 1850s or 1810-1860."""
    return bool(_IN_NAME.fullmatch(name) and dates_in_name(name))


def dates_in_name(name: str) -> list[Date]:
    """The dates in a file's or folder's name. A year before print must lead it: pg1342 is only a number."""
    dates: list[Date] = []
    for found in _IN_NAME.finditer(_HASH.sub("#", name)):
        date = parse_date(found[0][-4:] if found["loose"] else found[0])
        years = [date] if date else map(parse_date, re.findall(r"(?<!\d)\d{4}(?!\d)", found[0]))
        earliest = PRINT_ERA if found.start() else 1000_0000
        dates += [year for year in years if year and year.first >= earliest]
    return list(dict.fromkeys(dates))


def narrowest(dates: Iterable[Date]) -> Date | None:
    """The most exact of dates that agree; None if they do not."""
    first, *rest = sorted(dates, key=lambda date: date.last - date.first)
    return first if all(date.first <= first.first and first.last <= date.last for date in rest) else None


class DateColumn:
    """Reads the values of one column, whose other values settle what one alone cannot."""

    def __init__(
        self, values: Callable[[], Iterable[str]], order: str | None, century: int | None, holds_years: bool
    ) -> None:
        self._values, self._order, self._century, self._holds_years = values, order, century, holds_years
        self._surveyed, self._given_order = order is not None, order
        self.parse = lru_cache(maxsize=1 << 14)(self._parse)

    def _parse(self, value: str) -> Date | None:
        is_short = _PAIRS.fullmatch(value) and self._has_short_years
        if not is_short and not self._holds_years and _NUMBER.fullmatch(value) and self._day_count:
            epoch, units_a_day = self._day_count
            return _days_after(epoch, float(value) // units_a_day)
        if is_short:
            if self._given_order is None:
                raise AmbiguousDateError(
                    f'"{value}" may be a day with a two-digit year. Say how to read it, as in '
                    "--date-order ymd --century 1900."
                )
            value = _PAIRS.sub(r"\1-\2-\3", value)
        if not self._surveyed and _YEAR_LAST.search(value):
            self._surveyed, self._order = True, self._evident_order()
        return parse_date(value, self._order, self._century)

    def _evident_order(self) -> str | None:
        orders = set()
        for found in filter(None, map(_YEAR_LAST.search, self._values())):
            first, second = int(found[1]), int(found[3])
            if (
                min(first, second) <= 12 < max(first, second) <= 31
                and not found.string[: found.start()].strip().isdigit()
            ):
                orders.add("dmy" if first > 12 else "mdy")
        return orders.pop() if len(orders) == 1 else None

    @cached_property
    def _has_short_years(self) -> bool:
        """120304 is not April 1203 if the column's values make better days than months."""
        values = [value for value in islice(self._values(), _SURVEYED_NUMBERS) if _PAIRS.fullmatch(value)]
        odd = sum(not (month := parse_date(value)) or month.first < PRINT_ERA for value in values)
        return all("01" <= value[2:4] <= "31" for value in values) and 5 * odd > len(values)

    @cached_property
    def _day_count(self) -> tuple[datetime.date, int] | None:
        """The epoch and the units in a day, if the numbers are spreadsheet serials or Unix times."""
        values = islice(self._values(), _SURVEYED_NUMBERS)
        sizes = sorted(abs(float(value)) for value in values if _NUMBER.fullmatch(value))
        typical = sizes[len(sizes) // 2] if sizes else 0
        if LAST_YEAR < typical <= _LAST_SERIAL and typical != 9999:
            return _EXCEL_EPOCH, 1
        # 31121905 is a day written in another order. A few Unix times look like dates by chance, but not most.
        if typical <= 3112_9999 or 2 * sum(size > 1e8 and bool(parse_date(f"{size:.0f}")) for size in sizes) > len(
            sizes
        ):
            return None
        return _UNIX_EPOCH, next(86400 * 1000**power for power in range(5) if typical < 1e10 * 1000**power)


def _days_after(epoch: datetime.date, days: float) -> Date | None:
    if not -700_000 < days < 700_000 or (epoch == _EXCEL_EPOCH and days <= 0) or epoch.toordinal() + days < 1:
        return None
    day = epoch + datetime.timedelta(days)
    return _date(day.year, day.month, day.day)


def _single(text: str, order: str | None, century: int | None) -> Date | None:
    if found := _YEAR.fullmatch(text):
        return _date(int(found[1] or found[2] + found[3]))
    if (digits := text.removesuffix(".0")).isdecimal():
        if len(digits) in (6, 8, 14) or _WITH_HOUR.fullmatch(digits):
            return _date(int(digits[:4]), int(digits[4:6]), int(digits[6:8] or 0)) if digits[0] in "12" else None
        return None if digits == "0" and century is None else _date(_year(digits, century))
    if found := _YEAR_FIRST.fullmatch(text):
        return _date(int(found[1]), int(found[2]), int(found[3] or 0))
    if found := _YEAR_LAST.fullmatch(text):
        return _numeric(found, order, century)
    if found := _MONTH_YEAR.fullmatch(text):
        return _date(int(found[2]), int(found[1]))
    if found := _DECADE.fullmatch(text):
        return _years(int(found[1]) * 10, 10)
    if found := _CENTURY.fullmatch(text):
        return _years(100 * (int(found[1]) if found[1] else int(found[2]) - 1), 100)
    return _with_month_name(text, century)


def _numeric(found: re.Match[str], order: str | None, century: int | None) -> Date | None:
    first, second = int(found[1]), int(found[3])
    if len(found[4]) == 2 and (order == "ymd" or first > 31):
        return _date(_year(found[1], century), second, int(found[4]))
    year = _year(found[4], century)
    # Nobody writes the month first with dots.
    if order not in ("dmy", "mdy") and first != second and max(first, second) <= 12 and found[2] != ".":
        raise AmbiguousDateError("may have the day or the month first. Say which with --date-order dmy or mdy.")
    month_first = second > 12 or (order == "mdy" and first <= 12)
    return _date(year, first, second) if month_first else _date(year, second, first)


def _with_month_name(text: str, century: int | None) -> Date | None:
    pieces = _WORD_OR_NUMBER.findall(text)
    numbers = [number for number, _ in pieces if number]
    words = [word for _, word in pieces if word]
    if len(words) != 1 or words[0] not in _MONTHS or len(numbers) not in (1, 2):
        return None
    year, *day = numbers if len(numbers[0]) > 2 else reversed(numbers)
    if len(year) < 2 or (len(year) == 2 and not day and int(year) <= 31 and "-" not in text):
        return None  # "March 14" has no year
    return _date(_year(year, century), _MONTHS[words[0]], int(day[0]) if day else 0)


def _range(text: str, order: str | None, century: int | None) -> Date | None:
    for sign in _RANGE_SIGN.finditer(text):
        left, right = text[: sign.start()], text[sign.end() :]
        if len(left) == 4 and len(right) == 2:
            right = left[:2] + right  # 1810-60
        if all(re.search(r"\d{3}", side) for side in (left, right)):
            start, end = _single(left, order, century), _single(right, order, century)
            if start and end and start.first <= end.first:
                return start if start == end else Date(start.first, end.last, "range")
    return None


def _year(digits: str, century: int | None) -> int:
    if len(digits) > 2:
        return int(digits)
    if century is None:
        raise AmbiguousDateError("has a two-digit year. Give the first year it can mean, as in --century 1900.")
    return century + (int(digits) - century) % 100


def _years(first: int, count: int) -> Date | None:
    return Date.years(first, first + count - 1) if FIRST_YEAR <= first <= LAST_YEAR else None


def _date(year: int, month: int = 0, day: int = 0) -> Date | None:
    """Catalogues write 00 for an unknown month or day."""
    if not FIRST_YEAR <= year <= LAST_YEAR or month > 12:
        return None
    if not month:
        return Date.years(year, year)
    start = year * 10000 + month * 100
    days = 28 if month == 2 and year % 4 else _DAYS_IN_MONTH[month - 1]
    if not day:
        return Date(start + 1, start + days, "month")
    return Date(start + day, start + day, "day") if day <= days else None
