"""The figures of a word's clusters: their shares over time, and the map of its usages."""

from collections.abc import Sequence

from wordrift.present.specs.parts import (
    MUTED,
    PALETTE,
    WIDTH,
    Figures,
    Spec,
    category,
    numbered,
    numeric,
    subject,
    tooltips,
)
from wordrift.present.specs.timed import over_time, placed, spanning
from wordrift.present.text import percent
from wordrift.present.time_axis import time_axis
from wordrift.query.clusters.describe import Clusters
from wordrift.query.clusters.listings import Point
from wordrift.query.results import Asked

_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left")
_FULL_BAR = 20  # usages
_NARROWEST = 0.12


def _shares(result: Clusters, asked: Asked | None) -> list[Spec]:
    axis, counts = time_axis(asked, result.period_labels), result.counts
    narrowest = max(_NARROWEST, 1.5 / (axis.pitch * WIDTH))  # so that it still fills a pixel
    places = {period: placed(axis, period, min(1, max(narrowest, n / _FULL_BAR))) for period, n in counts.items()}
    labels = {cluster.cluster: numbered(cluster.cluster, cluster.label) for cluster in result.clusters}
    rows, tops = [], dict.fromkeys(counts, 0.0)
    for cluster in result.clusters:
        for period, share in cluster.shares.items():
            low, tops[period] = tops[period], min(1.0, tops[period] + share)
            if usages := cluster.counts[period]:
                own = {"cluster": cluster.cluster, "label": labels[cluster.cluster], "low": low, "high": tops[period]}
                rows.append(places[period] | own | {"share": percent(share), "usages": f"{usages} of {counts[period]}"})
    room = f"width * {axis.pitch}"
    bars = spanning(
        {},
        y=numeric("low", "Share of usages", axis={"format": "%", "grid": False}, scale={"domain": [0, 1]}),
        y2={"field": "high"},
        color=_by_cluster(labels, PALETTE) | {"legend": {"orient": "bottom", "columns": 2, "symbolType": "square"}},
        tooltip=tooltips("label", "period", "share", "usages"),
    )
    is_level = f"{room} >= {6 * len(str(max(counts.values(), default=0)))}"
    totals = {
        "data": {"values": [places[period] | {"usages": count} for period, count in counts.items()]},
        "mark": {
            **{"type": "text", "y": -4, "fontSize": 9, "color": MUTED, "opacity": {"expr": f"+({room} >= 8)"}},
            "angle": {"expr": f"{is_level} ? 0 : 270"},
            "align": {"expr": f"{is_level} ? 'center' : 'left'"},
            "baseline": {"expr": f"{is_level} ? 'bottom' : 'middle'"},
        },
        "encoding": {"text": {"field": "usages"}},
    }
    note = "Above each bar: its usages." * (axis.pitch > 1 / 70)
    note += f" A bar with under {_FULL_BAR} usages is narrower." * any(count < _FULL_BAR for count in counts.values())
    note += " Shares are estimated from a sample." * (not result.exact)
    return [over_time(axis, f"Clusters of “{result.word}”", note, rows, bars, totals) | {"height": 260}]


def _map(points: list[Point], asked: Asked | None) -> list[Spec]:
    labels = dict(sorted({(n, numbered(n, point.label)) for point in points for n in [point.usage.cluster or 1]}))
    rows = [
        {"x": point.x, "y": point.y, "id": usage.id, "period": usage.period or "none"}
        | {"label": labels[usage.cluster or 1]}
        | {"sentence": f"{usage.sentence[: usage.start][-200:]}[{usage.form}]{usage.sentence[usage.end :][:200]}"}
        for point in sorted(points, key=lambda point: point.usage.year)
        for usage in [point.usage]
    ]
    legend = {"orient": "bottom", "columns": 1, "symbolOpacity": 1}
    by_cluster = {
        channel: _by_cluster(labels, styles) | {"legend": legend}
        for channel, styles in (("color", PALETTE), ("shape", _SHAPES))
    }
    periods = list(dict.fromkeys(str(row["period"]) for row in rows))
    by_period = {
        "color": category("period", periods, scheme={"name": "viridis", "extent": [-0.1, 1.05]})
        | {"type": "ordinal", "legend": legend | _steps(periods)}
    }
    axis = {"axis": {"labels": False, "ticks": False, "grid": False, "domain": True, "minExtent": 4}}
    scale = {"zero": False, "nice": False, "padding": 10}
    place = {
        name: numeric(name, f"{ordinal} principal component", scale=scale, **axis)
        for name, ordinal in (("x", "First"), ("y", "Second"))
    }
    total = getattr(points, "total", len(points))
    return [
        {
            "title": f"Usages{subject(asked, 'of')} by {name}",
            "note": f"A sample of {len(points):,} of {total:,} usages." * (len(points) < total),
            "width": 320,
            "height": 300,
            "data": {"values": rows},
            "mark": {"type": "point", "filled": True, "size": 42, "opacity": 0.8, "aria": False},
            "encoding": place | colours | {"tooltip": tooltips("period", "label", "sentence")},
        }
        for name, colours in (("cluster", by_cluster), ("period", by_period))
    ]


def _by_cluster(labels: dict[int, str], styles: Sequence[str]) -> Spec:
    """A cluster's look goes with its number, and numbers may have gaps."""
    return category("label", list(labels.values()), range=[styles[(number - 1) % len(styles)] for number in labels])


def _steps(periods: list[str]) -> Spec:
    """A long legend shows some steps of the scale, both ends among them."""
    shown = list(dict.fromkeys(periods[round(step * (len(periods) - 1) / 11)] for step in range(12)))
    return {"values": shown, "columns": 4 if max(map(len, shown)) <= 9 else 2, "labelLimit": 130}


FIGURES: Figures = {Clusters: _shares, Point: _map}
