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
from wordrift.present.text import printable

if TYPE_CHECKING:
    from wordrift.query.clusters.describe import Clusters
    from wordrift.query.clusters.listings import Point
    from wordrift.query.edits.history import Edit
    from wordrift.query.results import Listing

_BARS = "·▁▂▃▄▅▆▇█"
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
                "share": f"{cluster.share:.0%}",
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
            bars = "".join(_BARS[math.ceil(share * 8)] for share in shares.values())
            yield printable(f"   {next(iter(shares))} {bars} {next(reversed(shares))}")
        elif shares:
            yield printable("   " + "   ".join(f"{period}: {share:.0%}" for period, share in shares.items()))
        if cluster.keywords:
            yield printable(f"   near: {', '.join(cluster.keywords)}")
        first = [cluster.earliest] if cluster.earliest else []
        for usage in first + [each for each in cluster.examples if each not in first]:
            yield f"   {usage.year}  {in_context(usage, colour, terminal_width() - 10)}"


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
