"""Clusters, the map of usages, and the history of edits."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from wordrift.errors import counted
from wordrift.present.terminal import (
    bold,
    in_context,
    layout,
    table,
    terminal_width,
)
from wordrift.present.text import percent, printable
from wordrift.present.time_axis import TimeAxis, time_axis

if TYPE_CHECKING:
    from wordrift.query.clusters.describe import Clusters
    from wordrift.query.clusters.listings import Point
    from wordrift.query.edits.history import Edit
    from wordrift.query.results import Listing

_BARS = "·▁▂▃▄▅▆▇█"
_LONGEST = 250  # characters in a sparkline, unless it has more periods
_SPELLED_OUT = 6  # up to this many periods get figures; more get a bar each


@layout
def _clusters(result: "Clusters", colour: bool) -> Iterator[str]:
    count = len(result.clusters)
    revision = f" (revision {result.revision})" if result.revision else ""
    yield printable(f"{result.word}: {counted(result.usages, 'usage')} in {counted(count, 'cluster')}{revision}")
    yield ""
    yield from table(
        [
            {
                "cluster": cluster.cluster,
                "label": cluster.label,
                "usages" if result.exact else "usages, about": cluster.size,
                "share": percent(cluster.share),
                "doubtful": cluster.doubtful,
                "change": cluster.change,
                "first": cluster.earliest and cluster.earliest.date,
                "last": cluster.latest and cluster.latest.date,
                "concreteness": cluster.concreteness,
                "citation": cluster.examples[0].id if cluster.examples else None,
            }
            for cluster in result.clusters
        ]
    )
    for cluster in (each for each in result.clusters if each.size):
        yield ""
        yield bold(printable(f"{cluster.cluster}. {cluster.label}".rstrip()), colour)
        if len(shares := cluster.shares) > _SPELLED_OUT:
            yield printable(f"   {_sparkline(time_axis(result.asked, result.period_labels), shares)}")
        elif shares:
            yield printable("   " + "   ".join(f"{period}: {percent(share)}" for period, share in shares.items()))
        if cluster.keywords:
            yield printable(f"   near: {', '.join(cluster.keywords)}")
        first = [cluster.earliest] if cluster.earliest else []
        for usage in first + [each for each in cluster.examples if each not in first]:
            yield f"   {usage.year}  {in_context(usage, colour, terminal_width() - 10)}"


def _sparkline(axis: TimeAxis, shares: dict[str, float]) -> str:
    """True to time: a period takes room by its length, a dot is no usage, and a blank is no text."""
    shortest = min(slot.stop - slot.start for slot in axis.slots.values())
    step = max(shortest, (axis.stop - axis.start) / _LONGEST)
    line = ""
    for label, slot in axis.slots.items():
        bar = " " if slot.run is None else _BARS[math.ceil(shares.get(label, 0) * 8)]
        line = line.ljust(round((slot.start - axis.start) / step)) + bar
        line = line.ljust(round((slot.stop - axis.start) / step), bar)
    return f"{next(iter(axis.slots))} {line} {next(reversed(axis.slots))}"


@layout
def _history(result: "Listing[Edit]", colour: bool) -> Iterator[str]:
    yield from table(
        [
            {"edit": each.edit, "time": each.time, "word": ", ".join(each.words[:3]), "change": each.description}
            | {"state": "undone" if each.undone else None}
            for each in result
        ]
    )


@layout
def _points(result: "Listing[Point]", colour: bool) -> Iterator[str]:
    yield from table([{"x": p.x, "y": p.y, "cluster": p.usage.cluster, "usage": p.usage.id} for p in result])
