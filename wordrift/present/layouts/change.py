"""Drift, and the ranking by drift."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wordrift.errors import counted
from wordrift.present.terminal import bold, cell, layout, table
from wordrift.present.text import printable
from wordrift.query.change.discoveries import DISCOVERY

if TYPE_CHECKING:
    from wordrift.query.change.drift import Drift
    from wordrift.query.change.rank import Ranked
    from wordrift.query.change.summary import Summary
    from wordrift.query.results import Listing

_DRIFT_COLUMNS = "word score low high null_score p earlier later verdict reason".split()


@layout
def _drifts(result: "Listing[Drift]", colour: bool) -> Iterator[str]:
    if len(result) == 1:
        yield from _drift(result[0], colour)
    else:
        yield from table([{name: getattr(drift, name) for name in _DRIFT_COLUMNS} for drift in result])


@layout
def _summary(result: "Summary", colour: bool) -> Iterator[str]:
    yield printable(result.sentence)


@layout
def _ranking(result: "Listing[Ranked]", colour: bool) -> Iterator[str]:
    is_one_comparison = len({(row.earlier, row.later) for row in result}) == 1
    is_dated = any(row.changed_by for row in result)
    yield from table(
        [
            {name: getattr(row, name) for name in ("rank", "word", "kind", "score")}
            | {"null": row.null_score, "q": row.q, "tested by": "passage" if row.permuted == "passage" else None}
            | ({} if is_one_comparison and not is_dated else _when_or_where(row, is_dated))
            | {"was": row.was, "became": row.became}
            for row in result
        ]
    )


def _when_or_where(row: "Ranked", is_dated: bool) -> dict[str, str | None]:
    if row.compared == "groups":
        return {"group": row.later}
    if not is_dated:
        return {"earlier": row.earlier, "later": row.later}
    if row.changed_by is None or row.q >= DISCOVERY:
        return {"when": None}
    ended = f", back by {row.ended_by}" if row.ended_by else ""
    return {"when": f"{row.changed_after} to {row.changed_by}{ended}"}


@layout
def _drift(result: "Drift", colour: bool) -> Iterator[str]:
    yield bold(printable(result.verdict or result.word), colour)
    interval = "" if result.low is None else f" (95% interval {cell(result.low)} to {cell(result.high)})"
    yield f"Drift {cell(result.score)}{interval}; by chance it would be {cell(result.null_score)}."
    earlier = counted(result.usages_earlier or 0, "usage")
    sides = f"{earlier} in {result.earlier} against {result.usages_later:,} in {result.later}"
    yield printable(f"{sides}: p = {cell(result.p)}, permuting by {result.permuted}.")
    if result.percentile is not None:
        yield f"Percentile among words of like frequency: {result.percentile:.0f}."
    if result.clusters:
        yield f"{result.method}: {result.clusters} clusters, silhouette {cell(result.silhouette) or 'undefined'}."
    if result.series:
        yield ""
        top = max(abs(step.score or 0) for step in result.series) or 1
        steps = [
            vars(step) | {"": "█" * round(20 * abs(step.score or 0) / top)} for step in result.series if step.usages
        ]
        heading = result.compared.removesuffix("s")
        yield from table([{heading: step.pop("period")} | step for step in steps])
