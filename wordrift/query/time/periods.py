"""From `--periods` to a period for each document."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array
from wordrift.corpus.model import years_text
from wordrift.errors import QueryError
from wordrift.store.reading.documents import Column, Documents

OUTSIDE, STRADDLES = -1, -2
EARLIEST, LATEST = -9999, 9999
_RANGE = re.compile(r"(-?\d{1,4}(?=\s*[-–]))?\s*[-–]\s*(-?\d{1,4})?|(\d{1,4})(s?)", re.ASCII)
_FEW_YEARS = 5
_MONTHS_IN = {"month": 1, "quarter": 3}
_MONTH_OR_QUARTER = re.compile(r"(\d{4})-(?:(0[1-9]|1[0-2])|[Qq]([1-4]))", re.ASCII)
_BEFORE_ERA = re.compile(r"(?:(\d{1,4})\s*[-–]\s*)?(\d{1,4})\s*BCE?(?:\s*[-–]\s*(\d{1,4})\s*(BCE?|CE|AD)?)?", re.I)


class Period(NamedTuple):
    label: str
    first: int  # years, both included
    last: int
    months: tuple[int, int] | None = None  # as in `_Span`; none for a metadata column's values


class _Span(NamedTuple):
    label: str
    first: int  # months since the start of year 0, both included
    last: int

    @classmethod
    def of_years(cls, label: str, first: int, last: int) -> "_Span":
        return cls(label, 12 * first, 12 * last + 11)


def divide(spec: str | None, documents: Documents) -> tuple[list[Period], Array]:
    """The periods in order, and the period of each part of a document."""
    first, last = (12 * (days // 10000) + days // 100 % 100 - 1 for days in (documents.first_days, documents.last_days))
    spec = _natural(documents, first, last) if spec is None else spec.strip()
    if spec.startswith("by:"):
        return _by_column(_groups(spec[3:].strip(), documents), first // 12, last // 12)
    unit = spec.lower().removesuffix("s")
    spans = _short_grid(unit, first, last) if unit in _MONTHS_IN else _grid(spec.lower(), first // 12, last // 12)
    spans = spans or _listed(spec)
    starts, ends = np.array([span[1:] for span in spans]).T
    number = np.searchsorted(ends, first).clip(max=len(spans) - 1)
    touches = (first <= ends[number]) & (last >= starts[number])
    inside = (first >= starts[number]) & (last <= ends[number])
    periods = [Period(span.label, span.first // 12, span.last // 12, (span.first, span.last)) for span in spans]
    return periods, np.where(inside, number, np.where(touches, STRADDLES, OUTSIDE))


def metadata_column(name: str, documents: Documents, flag: str) -> Column:
    """The column of this name or, failing that, of this name in any letter case."""
    columns = documents.column_names
    matches = [name] if name in columns else [column for column in columns if column.lower() == name.lower()]
    if not matches:
        known = f"The columns are {', '.join(columns)}." if columns else "The documents have no metadata."
        raise QueryError(f'{flag}: there is no column "{name}". {known}')
    return documents.column(matches[0])


def _natural(documents: Documents, first_months: Array, last_months: Array) -> str:
    """Decades, unless the corpus is dated only by labels or by longer spans, or covers little time."""
    if documents.are_dated_by_label:
        return "by:period"
    if (first_months == last_months).all() and np.ptp(first_months) < 24:
        return "month" if np.ptp(first_months) < 12 else "quarter"
    first, last = first_months // 12, last_months // 12
    if np.mean(first // 10 != last // 10) > 0.5:
        spans = np.unique(np.stack([first, last], 1), axis=0).tolist()
        if all(earlier[1] < later[0] for earlier, later in pairwise(spans)):
            return ",".join(years_text(start, end) if start < 0 else f"{start}-{end}" for start, end in spans)
    is_short = first.min() // 10 == last.max() // 10 or last.max() - first.min() < _FEW_YEARS
    return "year" if is_short and (first == last).all() else "decade"


def _short_grid(unit: str, first: Array, last: Array) -> list[_Span]:
    step = _MONTHS_IN[unit]
    starts = np.unique(first[first // step == last // step] // step * step).tolist()
    if not starts:
        raise QueryError(f"--periods {unit}: no document is dated to within a {unit}. Try year or decade.")
    label = "{0}-{1:02}" if step == 1 else "{0}-Q{1}"
    return [_Span(label.format(start // 12, start % 12 // step + 1), start, start + step - 1) for start in starts]


def _grid(spec: str, first: Array, last: Array) -> list[_Span]:
    named = {"year": "1y", "decade": "10y", "century": "100y", "years": "1y", "decades": "10y"}
    if not (match := re.fullmatch("([1-9][0-9]{0,3})y", named.get(spec, spec))):
        return []
    step = int(match[1])
    starts = (np.union1d(first // step, last // step) * step).tolist()
    label = {1: "{0}", 10: "{0}s"}.get(step, "{0}-{1}")
    spans = [(start, start + step - 1) for start in starts]
    return [_Span.of_years(years_text(*span) if span[0] < 0 else label.format(*span), *span) for span in spans]


def _listed(spec: str) -> list[_Span]:
    periods = [_months(text) or _years(text) for text in map(str.strip, spec.split(","))]
    if backwards := [period.label for period in periods if period.first > period.last]:
        raise QueryError(f'--periods: "{backwards[0]}" ends before it starts.')
    periods.sort(key=lambda period: period.first)
    for earlier, later in pairwise(periods):
        if earlier.last >= later.first:
            raise QueryError(f"--periods: {earlier.label} and {later.label} overlap; both ends of a range count.")
    return periods


def _months(text: str) -> _Span | None:
    """2020-03, 2020-Q2, or from one to another: 2020-03..2020-Q4."""
    bounds = []
    for end in text.split("..", 1):
        if not (match := _MONTH_OR_QUARTER.fullmatch(end.strip())):
            return None
        step = 1 if match[2] else 3
        start = 12 * int(match[1]) + (int(match[2] or match[3]) - 1) * step
        bounds += [start, start + step - 1]
    return _Span(text, bounds[0], bounds[-1])


def _years(text: str) -> _Span:
    match = _RANGE.fullmatch(_with_minus_signs(text))
    if not match or not any(match.groups()):
        raise QueryError(
            f'--periods: "{text}" is not a period. Use decade, year, quarter, month, 25y, by:COLUMN, '
            "or ranges such as 1810-1860,1960-2010 and 2020-01..2020-06."
        )
    start, end, year, decade = match.groups()
    if year:
        start, end = year, int(year) + 9 * bool(decade)
    return _Span.of_years(text, int(start or EARLIEST), LATEST if end is None else int(end))


def _with_minus_signs(period: str) -> str:
    """100-44 BCE is -100--44, and 27 BCE-14 CE is -27-14."""
    match = _BEFORE_ERA.fullmatch(period)
    if match is None:
        return period
    before, marked, after, era_after = match.groups("")
    if not after:
        return f"-{before or marked}--{marked}"
    return f"-{marked}--{after}" if era_after.upper().startswith("B") else f"-{marked}-{after}"


def _by_column(column: Column, first: Array, last: Array) -> tuple[list[Period], Array]:
    """A period for each value of a metadata column, ordered by its earliest document."""
    labels = sorted(set(column.values) - {""})
    places = {label: place for place, label in enumerate(labels)}
    owners = column.map(lambda value: places.get(value, OUTSIDE))
    starts, ends = np.full(len(labels) + 1, LATEST), np.full(len(labels) + 1, EARLIEST)
    np.minimum.at(starts, owners, first)
    np.maximum.at(ends, owners, last)
    order = np.argsort(starts[:-1], kind="stable")
    renumbered = np.append(np.argsort(order), OUTSIDE)
    return [Period(labels[i], int(starts[i]), int(ends[i])) for i in order], renumbered[owners]


def _groups(spec: str, documents: Documents) -> Column:
    """COLUMN, or COLUMN=A+B,C to pool its values. A value with a comma or a plus sign goes in double quotes."""
    name, has_pools, listed = (spec, "", "") if spec in documents.column_names else spec.partition("=")
    column = metadata_column(name.strip(), documents, "--periods")
    if not has_pools:
        return column
    labels: dict[str, str] = {}
    for pool in re.findall(r'(?:"[^"]*"|[^,])+', listed):
        typed = [value.strip().strip('"') for value in re.findall(r'(?:"[^"]*"|[^+])+', pool)]
        for wanted in typed:
            found = [wanted] if wanted in column.values else [v for v in column.values if v.lower() == wanted.lower()]
            if not wanted or not found:
                some = ", ".join(sorted(filter(None, column.values))[:12]) + ", ..." * (len(column.values) > 12)
                raise QueryError(f'--periods: no document has {name} "{wanted}". Its values are {some}.')
            if not labels.keys().isdisjoint(found):
                raise QueryError(f'--periods: "{wanted}" is listed twice.')
            labels |= dict.fromkeys(found, "+".join(typed))
    if not labels:
        raise QueryError(f"--periods: list the groups after the equals sign, as in by:{name}=A+B,C.")
    return column._replace(values=[labels.get(value, "") for value in column.values])
