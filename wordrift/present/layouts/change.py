"""Drift."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wordrift.present.terminal import bold, cell, layout, table
from wordrift.present.text import printable

if TYPE_CHECKING:
    from wordrift.query.change.drift import Drift
    from wordrift.query.results import Listing

_DRIFT_COLUMNS = "word score low high null_score p n percentile earlier later turning_point reason".split()


@layout
def _drifts(result: "Listing[Drift]", colour: bool) -> Iterator[str]:
    if len(result) == 1:
        yield from _drift(result[0], colour)
    else:
        yield from table([{name: getattr(drift, name) for name in _DRIFT_COLUMNS} for drift in result])


@layout
def _drift(result: "Drift", colour: bool) -> Iterator[str]:
    interval = "" if result.low is None else f" (95% interval {cell(result.low)} to {cell(result.high)})"
    yield bold(
        printable(f"{result.word}, {result.earlier} to {result.later}: drift {cell(result.score)}{interval}"),
        colour,
    )
    test = f"p = {cell(result.p)}, permuting by {result.permuted}; {result.n:,} usages a period."
    yield printable(f"With no change it would be {cell(result.null_score)}. {test}")
    if result.percentile is not None:
        yield f"Percentile among words of like frequency: {result.percentile:.0f}."
    if result.turning_point:
        yield printable(f"The most likely turning point is the start of {result.turning_point}.")
    if result.clusters:
        yield f"{result.method}: {result.clusters} clusters, silhouette {cell(result.silhouette) or 'undefined'}."
    if result.series:
        yield ""
        top = max(abs(step.score or 0) for step in result.series) or 1
        yield from table(
            [vars(step) | {"": "█" * round(20 * abs(step.score or 0) / top)} for step in result.series if step.usages]
        )
