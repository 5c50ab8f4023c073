"""Clusters and the map of usages."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from wordrift.present.terminal import (
    bold,
    in_context,
    layout,
    table,
    terminal_width,
)
from wordrift.present.text import printable

if TYPE_CHECKING:
    from wordrift.query.clusters.describe import Clusters, Point
    from wordrift.query.results import Listing

_BARS = "·▁▂▃▄▅▆▇█"
_SPELLED_OUT = 6  # up to this many periods get figures; more get a bar each


@layout
def _clusters(result: "Clusters", colour: bool) -> Iterator[str]:
    count = len(result.clusters)
    yield printable(f"{result.word}: {result.usages:,} usages in {count} cluster{'s' * (count > 1)}")
    for cluster in result.clusters:
        title = cluster.name or ", ".join(cluster.substitutes[:4])
        yield ""
        yield (
            bold(printable(f"{cluster.cluster}. {title}".rstrip()), colour)
            + f"  {cluster.share:.0%}"
            + (f", {cluster.change}" if cluster.change else "")
            + (f", concreteness {cluster.concreteness:.1f}" if cluster.concreteness else "")
        )
        if len(shares := cluster.shares) > _SPELLED_OUT:
            bars = "".join(_BARS[math.ceil(share * 8)] for share in shares.values())
            yield printable(f"   {next(iter(shares))} {bars} {next(reversed(shares))}")
        elif shares:
            yield printable("   " + "   ".join(f"{period}: {share:.0%}" for period, share in shares.items()))
        if cluster.keywords:
            yield printable(f"   near: {', '.join(cluster.keywords)}")
        yield from (
            f"   {usage.year}  {in_context(usage, colour, terminal_width() - 10)}" for usage in cluster.examples
        )


@layout
def _points(result: "Listing[Point]", colour: bool) -> Iterator[str]:
    yield from table([{"x": p.x, "y": p.y, "cluster": p.usage.cluster, "usage": p.usage.id} for p in result])
