"""What the values of a column or a folder show when they are taken together."""

import re
from collections.abc import Collection, Iterable, Sequence

from wordrift.corpus.dates.parse import HUNDREDS, PRINT_ERA, bare_date

FIRST_ANNUAL = 1600  # before this year, numbers in a row are likelier a count than a volume for each year
CLOCK_TIME = re.compile(r"([01]?\d|2[0-3])([0-5]\d){1,2}")
_OTHER_DECADE = re.compile(r"\d\d[1-9]0['’]?s")
_NAMED_CENTURY = re.compile(r"century|\d\d[-x?u_]{2}$")


def too_many(strays: int, total: int) -> bool:
    """Whether the numbers that are no dates are too many to be slips, which makes the others suspect."""
    return 2 * strays >= total or (strays > 1 and 10 * strays > total)


def are_clock_times(numbers: Sequence[str]) -> bool:
    """1850, 1900 and 1950 would pass for times, but nobody divides the day so."""
    are_half_centuries = {number[2:] for number in numbers} in ({"50"}, {"00", "50"})
    return all(map(CLOCK_TIME.fullmatch, numbers)) and not are_half_centuries


def seem_clock_times(numbers: Collection[int]) -> bool:
    """Whether possible years are better explained as times of day. Years seldom keep to minutes by chance."""
    if len(numbers) < 2 or max(numbers) > 2359 or not are_clock_times([f"{number:04}" for number in numbers]):
        return False
    minutes, hours = {number % 100 for number in numbers}, {number // 100 for number in numbers}
    are_quarter_hours = minutes <= {0, 15, 30, 45} and minutes != {0} and min(hours) < 18
    return min(numbers) < PRINT_ERA or are_quarter_hours or (len(minutes) >= 10 and len(hours) > 2)


def form_of_hundreds(values: Iterable[str]) -> str | None:
    """Whether 1800s is a decade or a century, if another value such as 1850s or "18th century" shows it."""
    forms, hundreds = set(), set()
    for text in map(bare_date, set(values)):
        hundreds.update(HUNDREDS.findall(text))
        if _OTHER_DECADE.search(text):
            forms.add("decades")
        elif _NAMED_CENTURY.search(text):
            forms.add("centuries")
    if hundreds == {"20"}:  # this century is not over
        return "decades"
    return forms.pop() if len(forms) == 1 else None
