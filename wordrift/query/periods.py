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
_EARLIEST, _LATEST = -9999, 9999
_RANGE = re.compile(r"(-?\d{1,4}(?=\s*[-–]))?\s*[-–]\s*(-?\d{1,4})?|(\d{1,4})(s?)", re.ASCII)
_BEFORE_ERA = re.compile(r"(?:(\d{1,4})\s*[-–]\s*)?(\d{1,4})\s*BCE?(?:\s*[-–]\s*(\d{1,4})\s*(BCE?|CE|AD)?)?", re.I)


class Period(NamedTuple):
    label: str
    first: int  # years, both included
    last: int


def divide(spec: str | None, documents: Documents) -> tuple[list[Period], Array]:
    """The periods in order, and the period of each part of a document."""
    first, last = documents.first_days // 10000, documents.last_days // 10000
    spec = _natural(documents, first, last) if spec is None else spec.strip()
    if spec.startswith("by:"):
        return _by_column(_groups(spec[3:].strip(), documents), first, last)
    periods = _grid(spec.lower(), first, last) or _listed(spec)
    starts, ends = np.array([period[1:] for period in periods]).T
    number = np.searchsorted(ends, first).clip(max=len(periods) - 1)
    touches = (first <= ends[number]) & (last >= starts[number])
    inside = (first >= starts[number]) & (last <= ends[number])
    return periods, np.where(inside, number, np.where(touches, STRADDLES, OUTSIDE))


def metadata_column(name: str, documents: Documents, flag: str) -> Column:
    """The column of this name or, failing that, of this name in any letter case."""
    columns = documents.column_names
    matches = [name] if name in columns else [column for column in columns if column.lower() == name.lower()]
    if not matches:
        known = f"The columns are {', '.join(columns)}." if columns else "The documents have no metadata."
        raise QueryError(f'{flag}: there is no column "{name}". {known}')
    return documents.column(matches[0])


def _natural(documents: Documents, first: Array, last: Array) -> str:
    """Decades, unless the corpus is dated only by labels or by longer spans, or lies within one decade."""
    if documents.are_dated_by_label:
        return "by:period"
    if np.mean(first // 10 != last // 10) > 0.5:
        spans = np.unique(np.stack([first, last], 1), axis=0).tolist()
        if all(earlier[1] < later[0] for earlier, later in pairwise(spans)):
            return ",".join(years_text(start, end) if start < 0 else f"{start}-{end}" for start, end in spans)
    return "year" if first.min() // 10 == last.max() // 10 and (first == last).all() else "decade"


def _grid(spec: str, first: Array, last: Array) -> list[Period]:
    named = {"year": "1y", "decade": "10y", "century": "100y", "years": "1y", "decades": "10y"}
    if not (match := re.fullmatch("([1-9][0-9]{0,3})y", named.get(spec, spec))):
        return []
    step = int(match[1])
    starts = (np.union1d(first // step, last // step) * step).tolist()
    label = {1: "{0}", 10: "{0}s"}.get(step, "{0}-{1}")
    spans = [(start, start + step - 1) for start in starts]
    return [Period(years_text(*span) if span[0] < 0 else label.format(*span), *span) for span in spans]


def _listed(spec: str) -> list[Period]:
    periods = []
    for text in map(str.strip, spec.split(",")):
        match = _RANGE.fullmatch(_with_minus_signs(text))
        if not match or not any(match.groups()):
            raise QueryError(
                f'--periods: "{text}" is not a period. Use decade, year, 25y, by:COLUMN, '
                "or ranges such as 1810-1860,1960-2010."
            )
        start, end, year, decade = match.groups()
        if year:
            start, end = year, int(year) + 9 * bool(decade)
        period = Period(text, int(start or _EARLIEST), _LATEST if end is None else int(end))
        if period.first > period.last:
            raise QueryError(f'--periods: "{text}" ends before it starts.')
        periods.append(period)
    periods.sort(key=lambda period: period.first)
    for earlier, later in pairwise(periods):
        if earlier.last >= later.first:
            raise QueryError(f"--periods: {earlier.label} and {later.label} overlap; both ends of a range count.")
    return periods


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
    starts, ends = np.full(len(labels) + 1, _LATEST), np.full(len(labels) + 1, _EARLIEST)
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
