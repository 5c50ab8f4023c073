"""From `--periods` to a period for each document."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array
from wordrift.errors import QueryError
from wordrift.store.segment import Segment

OUTSIDE, STRADDLES = -1, -2
_EARLIEST, _LATEST = -9999, 9999
_RANGE = re.compile(r"(-?\d{1,4}(?=\s*[-–]))?\s*[-–]\s*(-?\d{1,4})?|(\d{1,4})(s?)", re.ASCII)


class Period(NamedTuple):
    label: str
    first: int  # years, both included
    last: int


def divide(spec: str | None, segments: Sequence[Segment]) -> tuple[list[Period], list[Array]]:
    """The periods in order, and for each segment the period of each part."""
    firsts = [segment.numbers("parts", "first") // 10000 for segment in segments]
    lasts = [segment.numbers("parts", "last") // 10000 for segment in segments]
    first, last = np.concatenate(firsts), np.concatenate(lasts)
    spec = _natural(segments, first, last) if spec is None else spec.strip()
    if spec.startswith("by:"):
        return _by_column(spec[3:].strip(), segments, first, last)
    periods = _grid(spec.lower(), first, last) or _listed(spec)
    starts, ends = np.array([period[1:] for period in periods]).T
    numbers = []
    for first, last in zip(firsts, lasts, strict=True):
        number = np.searchsorted(ends, first).clip(max=len(periods) - 1)
        touches = (first <= ends[number]) & (last >= starts[number])
        inside = (first >= starts[number]) & (last <= ends[number])
        numbers.append(np.where(inside, number, np.where(touches, STRADDLES, OUTSIDE)))
    return periods, numbers


def metadata_values(name: str, segments: Sequence[Segment], flag: str) -> list[tuple[list[str], Array]]:
    """For each segment, the column's distinct values and each part's number among them."""
    columns = sorted({column for segment in segments for column in segment.metadata_columns})
    matches = [name] if name in columns else [column for column in columns if column.lower() == name.lower()]
    if not matches:
        known = f"The columns are {', '.join(columns)}." if columns else "The documents have no metadata."
        raise QueryError(f'{flag}: there is no column "{name}". {known}')
    return [segment.metadata_values(matches[0]) for segment in segments]


def _natural(segments: Sequence[Segment], first: Array, last: Array) -> str:
    """Decades, unless the corpus is dated only by labels or by longer spans, or lies within one decade."""
    if all(segment.strings("parts", "precision")[0] == "label" for segment in segments):
        return "by:period"
    if np.mean(first // 10 != last // 10) > 0.5:
        spans = np.unique(np.stack([first, last], 1), axis=0).tolist()
        if all(earlier[1] < later[0] for earlier, later in pairwise(spans)):
            return ",".join(f"{start}-{end}" for start, end in spans)
    return "year" if first.min() // 10 == last.max() // 10 and (first == last).all() else "decade"


def _grid(spec: str, first: Array, last: Array) -> list[Period]:
    named = {"year": "1y", "decade": "10y", "century": "100y", "years": "1y", "decades": "10y"}
    if not (match := re.fullmatch("([1-9][0-9]{0,3})y", named.get(spec, spec))):
        return []
    step = int(match[1])
    starts = (np.union1d(first // step, last // step) * step).tolist()
    label = {1: "{0}", 10: "{0}s"}.get(step, "{0}-{1}")
    return [Period(label.format(start, start + step - 1), start, start + step - 1) for start in starts]


def _listed(spec: str) -> list[Period]:
    periods = []
    for text in map(str.strip, spec.split(",")):
        match = _RANGE.fullmatch(text)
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


def _by_column(name: str, segments: Sequence[Segment], first: Array, last: Array) -> tuple[list[Period], list[Array]]:
    """A period for each value of a metadata column, ordered by its earliest document."""
    columns = metadata_values(name, segments, "--periods")
    labels = sorted({value for values, _ in columns for value in values} - {""})
    places = {label: place for place, label in enumerate(labels)}
    owners = [np.array([places.get(value, OUTSIDE) for value in values])[parts] for values, parts in columns]
    starts, ends = np.full(len(labels) + 1, _LATEST), np.full(len(labels) + 1, _EARLIEST)
    np.minimum.at(starts, np.concatenate(owners), first)
    np.maximum.at(ends, np.concatenate(owners), last)
    order = np.argsort(starts[:-1], kind="stable")
    renumbered = np.append(np.argsort(order), OUTSIDE)
    return [Period(labels[i], int(starts[i]), int(ends[i])) for i in order], [renumbered[own] for own in owners]
