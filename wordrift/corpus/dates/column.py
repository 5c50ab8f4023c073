"""The dates of one column. It has one form, so its other values settle what one alone cannot."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from statistics import median_high

from wordrift.corpus.dates import months
from wordrift.corpus.dates.evidence import (
    FIRST_ANNUAL,
    are_clock_times,
    form_of_hundreds,
    seem_clock_times,
    too_many,
)
from wordrift.corpus.dates.parse import (
    AS_WRITTEN,
    HUNDREDS,
    LAST_YEAR,
    MISSING_NUMBERS,
    PRINT_ERA,
    YEAR_AND_PAIR,
    YEAR_LAST,
    AmbiguousDateError,
    calendar_date,
    ends_next_year,
    has_era,
    month_words,
    parse_date,
)
from wordrift.corpus.model import Date
from wordrift.corpus.options import ReadOptions

_NUMBER = re.compile(r"-?\d{1,19}(?:\.\d+)?")
_THREE_PAIRS = re.compile(r"(\d\d)(\d\d)(\d\d)")
_EARLY = re.compile(r"(\d\d?|-\d+)(\.0)?|00\d\d(-\d\d){1,2}")  # a date only among ancient ones
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_UNIX_EPOCH = datetime.date(1970, 1, 1)
_EPOCHS: dict[str | None, datetime.date | None] = {"years": None, "excel": _EXCEL_EPOCH, "unix": _UNIX_EPOCH}
_LAST_EXCEL_DAY = 73_415  # the end of LAST_YEAR
_LAST_WRITTEN_DAY = 3112_9999  # larger numbers are not days written with the year last
_FIRST_SURE_UNIX_TIME = 5e8  # 1985; less may be a length of time
_FIRST_ROWS = 1000


class Heading(Enum):
    """How much a column's name says of its numbers."""

    YEARS = auto()  # year, decade
    CHOSEN = auto()  # whatever the user has named as the date
    DATES = auto()  # date, published
    STAMPS = auto()  # timestamp, which may also be a place in a recording
    VAGUE = auto()  # period, when, created
    TIME = auto()  # time, which is often the clock's


class DateColumn:
    """`values` reads the column from its start. That is slow, so it is called only when a value leaves a doubt."""

    def __init__(self, values: Callable[[], Iterable[str]], options: ReadOptions, heading: Heading) -> None:
        self._values, self._options, self._heading = values, options, heading
        self._numbers_are_settled = options.date_form in _EPOCHS
        self.parse = lru_cache(maxsize=1 << 14)(self._parse)

    def holds_dates(self) -> bool:
        """A vague name is no evidence, so the values must be."""
        if self._heading not in (Heading.VAGUE, Heading.TIME):
            return True
        values = [value for value in islice(self._values(), _FIRST_ROWS) if value]
        numbers = self._first_numbers
        if 2 * len(numbers) <= len(values):
            return not values or any(map(self._may_be_date, values))
        if self._numbers_are_settled or self._options.century is not None:
            return True
        if self._counted_from == _UNIX_EPOCH:
            return self._typical_size >= _FIRST_SURE_UNIX_TIME
        if self._counted_from or (self._heading is Heading.TIME and are_clock_times(numbers)):
            return False
        strays = sum(float(number) < 1000 or parse_date(number) is None for number in numbers)
        return strays == 0 if self._heading is Heading.TIME else 10 * strays <= len(numbers)

    def has_bare_years(self) -> bool:
        """Whether nothing but a vague name says that its numbers are years."""
        is_vague = self._heading in (Heading.VAGUE, Heading.TIME)
        return is_vague and bool(self._first_numbers) and self._typical_size <= LAST_YEAR

    def _may_be_date(self, value: str) -> bool:
        try:
            return self.parse(value) is not None
        except AmbiguousDateError:
            return True

    def _parse(self, value: str) -> Date | None:
        if _THREE_PAIRS.fullmatch(value) and self._has_short_years:
            if self._options.date_order is None:
                raise AmbiguousDateError(
                    f'"{value}" may be a day with a two-digit year. Say how to read it, as in '
                    "--date-order ymd --century 1900."
                )
            return self._written(_THREE_PAIRS.sub(r"\1-\2-\3", value))
        if not _NUMBER.fullmatch(value):
            return self._written(value)
        if doubt := self._doubt_about_numbers:
            raise AmbiguousDateError(
                f'"{value}" may be no date, since {doubt}. Choose another --date-column, '
                "or say what the numbers are with --date-form years, excel or unix."
            )
        date = self._number(value)
        if date is None and float(value) not in MISSING_NUMBERS and not self._numbers_are_settled:
            strays, total = self._stray_numbers
            if too_many(strays, total):
                raise AmbiguousDateError(
                    f'"{value}" is not a date. Of the column\'s {total:,} numbers {strays:,} are none, so it may hold '
                    "serial numbers, times or years of another calendar. Choose another --date-column, "
                    "or say what they are with --date-form years or excel."
                )
        return date

    def _written(self, value: str) -> Date | None:
        options = self._options
        order, century, form = options.date_order, options.century, options.date_form
        if order is None and YEAR_LAST.search(value):
            order = self._evident_order
        if century is None and _EARLY.fullmatch(value) and self._is_ancient:
            century = AS_WRITTEN
        if form not in ("months", "sessions") and _is_month_or_session(value):
            form = self._month_or_session(value)
        if form not in ("decades", "centuries") and HUNDREDS.search(value):
            form = self._decade_or_century(value)
        return parse_date(value, order, century, form, self._languages_for(value))

    # Numbers

    def _number(self, value: str) -> Date | None:
        number, is_settled = float(value), self._numbers_are_settled
        if self._counted_from is None:
            needs_evidence = 0 < number < 1000 and len(value.partition(".")[0]) > 2
            if (
                needs_evidence
                and self._heading in (Heading.DATES, Heading.STAMPS)
                and not is_settled
                and not self._is_ancient
            ):
                raise AmbiguousDateError(
                    f'"{value}" may be a serial number, a page or a time. If it is a year, say --date-form years.'
                )
            return self._written(value)
        if number in MISSING_NUMBERS:
            return None
        if abs(number) < 10_000 and not is_settled:
            kind = "Excel days" if self._counted_from == _EXCEL_EPOCH else "Unix times"
            raise AmbiguousDateError(
                f'"{value}" looks like a year, but the column\'s other numbers look like {kind}. Write them all in '
                "one form, or say which to read with --date-form years, excel or unix."
            )
        return self._counted(number)

    def _counted(self, number: float) -> Date | None:
        """The day of an Excel serial number, or of a Unix time in seconds or any thousandth of them."""
        if self._counted_from == _EXCEL_EPOCH:
            days = number if number > 0 else float("inf")
        else:
            per_second = next(1000**power for power in range(5) if self._typical_size < 1e10 * 1000**power)
            days = number // (86400 * per_second)
        try:
            day = (self._counted_from or _UNIX_EPOCH) + datetime.timedelta(days)
        except OverflowError:
            return None
        # No text is from the future, though it may be from tomorrow in another time zone.
        return calendar_date(day.year, day.month, day.day) if (day - datetime.date.today()).days <= 1 else None

    def _numbers(self, values: Iterable[str]) -> Iterator[str]:
        return (value for value in values if _NUMBER.fullmatch(value) and float(value) not in MISSING_NUMBERS)

    @cached_property
    def _first_numbers(self) -> list[str]:
        return list(self._numbers(islice(self._values(), _FIRST_ROWS)))

    @cached_property
    def _typical_size(self) -> float:
        return median_high([abs(float(number)) for number in self._first_numbers] or [0])

    @cached_property
    def _counted_from(self) -> datetime.date | None:
        """The epoch, if the numbers count days or seconds."""
        if self._numbers_are_settled:
            return _EPOCHS[self._options.date_form]
        if self._heading is Heading.YEARS:
            return None
        # A smaller Excel day, before 1927, may as well be a time or a Buddhist year.
        if 10_000 <= self._typical_size <= _LAST_EXCEL_DAY:
            return _EXCEL_EPOCH
        if self._typical_size <= _LAST_WRITTEN_DAY:
            return None
        # A few Unix times look like 201903141230 by chance, but not most.
        written = sum(float(number) > 1e8 and parse_date(number) is not None for number in self._first_numbers)
        return None if 2 * written > len(self._first_numbers) else _UNIX_EPOCH

    @cached_property
    def _doubt_about_numbers(self) -> str | None:
        """Why numbers that could each be a date look like something else together."""
        if self._numbers_are_settled or self._heading not in (Heading.DATES, Heading.STAMPS):
            return None
        numbers = self._first_numbers
        is_stamp, are_whole = self._heading is Heading.STAMPS, all(float(number).is_integer() for number in numbers)
        # An Excel timestamp has a fraction, and a year has none.
        if is_stamp and self._typical_size <= _LAST_EXCEL_DAY and are_whole == bool(self._counted_from):
            return "such a timestamp may be a length of time"
        if len(numbers) < 2 or not all(number.isdecimal() and len(number) > 3 for number in numbers):
            return None
        are_times = are_clock_times(numbers) if is_stamp else seem_clock_times(set(map(int, numbers)))
        if are_times and self._counted_from is None:
            return "the column's numbers may be times of day"
        if len(numbers) > 2 and all(int(second) - int(first) == 1 for first, second in pairwise(numbers)):
            # Daily posts go up by one too, but only since there have been such things.
            start = self._counted(float(numbers[0])) if self._counted_from else parse_date(numbers[0])
            if start and start.first // 10000 < (2000 if self._counted_from else FIRST_ANNUAL):
                return "the column's numbers count its rows"
        return None

    @cached_property
    def _stray_numbers(self) -> tuple[int, int]:
        """How many of the column's numbers are no dates, and how many there are."""
        strays = total = 0
        for number in self._numbers(self._values()):
            total += 1
            strays += not (self._counted(float(number)) if self._counted_from else parse_date(number, century=1900))
        return strays, total

    @cached_property
    def _has_short_years(self) -> bool:
        """120304 is not April 1203 if the column's values make better days than months."""
        values = [value for value in self._first_numbers if _THREE_PAIRS.fullmatch(value)]
        odd = sum(not (month := parse_date(value)) or month.first // 10000 < PRINT_ERA for value in values)
        return all("01" <= value[2:4] <= "31" for value in values) and 5 * odd > len(values)

    @cached_property
    def _is_ancient(self) -> bool:
        """Whether 62 is the year 62: beside years BCE, or among years of three digits."""
        sizes = [abs(float(number)) for number in self._first_numbers]
        if sizes and self._typical_size >= PRINT_ERA:
            return False
        says_years = self._heading in (Heading.YEARS, Heading.CHOSEN) or self._options.date_form == "years"
        if says_years and self._typical_size < 1000 and max(sizes, default=0) >= 100:
            return True
        return any(map(has_era, islice(self._values(), _FIRST_ROWS)))

    # Written dates

    @cached_property
    def _evident_order(self) -> str | None:
        orders = set()
        for found in filter(None, map(YEAR_LAST.search, self._values())):
            first, second = int(found[1]), int(found[3])
            is_inside_a_year = found.string[: found.start()].strip().isdigit()  # the 05-03-14 of 1905-03-14
            if min(first, second) <= 12 < max(first, second) <= 31 and not is_inside_a_year:
                orders.add("dmy" if first > 12 else "mdy")
        return orders.pop() if len(orders) == 1 else None

    def _month_or_session(self, value: str) -> str:
        pairs = self._years_and_pairs
        has_months = any(1 <= int(pair) <= 12 and not _may_be_range(year, pair) for year, pair in pairs)
        has_sessions = any(int(pair) > 12 and _may_be_range(year, pair) for year, pair in pairs)
        if has_sessions and not has_months:
            return "sessions"
        all_end_next_year = all(ends_next_year(year, pair) for year, pair in pairs)
        if all_end_next_year and self._heading is Heading.YEARS:
            return "sessions"
        if has_sessions or (all_end_next_year and len(pairs) > 1):
            raise AmbiguousDateError(
                f'"{value}" may be a month or a range of years. Say which with --date-form months or sessions.'
            )
        return "months"

    @cached_property
    def _years_and_pairs(self) -> set[tuple[str, str]]:
        return {(found[1], found[2]) for found in map(YEAR_AND_PAIR.fullmatch, self._values()) if found}

    def _decade_or_century(self, value: str) -> str:
        if form := self._form_of_hundreds:
            return form
        raise AmbiguousDateError(
            f'"{value}" may be a decade or a century. Say which with --date-form decades or centuries.'
        )

    @cached_property
    def _form_of_hundreds(self) -> str | None:
        return form_of_hundreds(self._values())

    def _languages_for(self, value: str) -> frozenset[str]:
        """The languages in which to look for a month's name first."""
        given = frozenset([self._options.language] if self._options.language else [])
        if not re.search(r"[^\W\d_]{2}", value) or not re.search(r"\d", value):
            return given
        words = month_words(value)
        if not words or months.is_familiar(words):
            return given
        return (given & self._month_languages) or self._month_languages or given

    @cached_property
    def _month_languages(self) -> frozenset[str]:
        """Those that have all the month names of the column, if it has several."""
        names = {month_words(value) for value in islice(self._values(), _FIRST_ROWS)}
        knowing = [{reading.language for reading in months.readings(name)} for name in names]
        knowing = [languages for languages in knowing if languages]
        return frozenset(set.intersection(*knowing)) if len(knowing) > 1 else frozenset()


def _is_month_or_session(value: str) -> bool:
    """1909-10 is either. So is 1899-00, where 00 may be an unknown month."""
    found = YEAR_AND_PAIR.fullmatch(value)
    return found is not None and int(found[2]) <= 12 and _may_be_range(found[1], found[2])


def _may_be_range(year: str, ending: str) -> bool:
    return year[-len(ending) :] < ending or ends_next_year(year, ending)
