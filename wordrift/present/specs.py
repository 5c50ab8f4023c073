"""Vega-Lite specifications of results. Files, notebooks and the explorer all draw from these."""

from collections.abc import Callable, Sequence
from typing import Any

from wordrift.errors import QueryError
from wordrift.present.spec_parts import ACCENT, INK, MUTED, PALETTE, Spec, category, numeric, period_axis, tooltips
from wordrift.present.text import printable
from wordrift.present.word_specs import WORD_FIGURES, frequency_lines
from wordrift.query.audit import Info
from wordrift.query.change.discoveries import DISCOVERY
from wordrift.query.change.drift import Drift
from wordrift.query.change.rank import Ranked
from wordrift.query.clusters.describe import Cluster, Clusters
from wordrift.query.clusters.listings import Point
from wordrift.query.concordance import Frequency
from wordrift.query.concreteness.ranking import Shift
from wordrift.query.concreteness.words import WordConcreteness

_INK_ON_PALETTE = ("white", "black", "black", "black", "black", "black", "black", "white")
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left")
_MOST_BARS = 30
_INTERVAL = {"type": "rule", "color": ACCENT, "opacity": 0.35, "strokeWidth": 3}
_DOT = {"type": "circle", "color": ACCENT, "size": 60, "opacity": 1}
_CONFIG = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 14, "color": INK, "subtitleColor": MUTED, "offset": 12},
    "axis": {
        **{"labelFontSize": 11, "labelColor": MUTED, "titleFontSize": 11, "titleColor": MUTED},
        **{"titleFontWeight": "normal", "gridColor": "#ebebe8", "domainColor": "#b5b8bc", "tickColor": "#b5b8bc"},
    },
    "axisX": {"labelPadding": 4},
    "axisXQuantitative": {"tickCount": 6},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6, "minExtent": 36, "tickCount": 4},
    "legend": {"labelFontSize": 11, "labelLimit": 260, "titleFontWeight": "normal", "titleColor": MUTED},
}


def specs(result: Any) -> list[Spec]:
    """The panels of a result's figure: one, or two for a map."""
    is_list = isinstance(result, list)
    if is_list and not result:
        raise QueryError("Nothing was found, so there is nothing to plot.")
    if (draw := _FIGURES.get(type(result[0] if is_list else result))) is None:
        raise QueryError("This result has no figure. docs/figures.md lists those that do.")
    base = {"$schema": "https://vega.github.io/schema/vega-lite/v6.json", "width": 560, "height": 220}
    return [_inert(base | panel) | {"config": _CONFIG} for panel in draw(result)]


def cluster_label(cluster: Cluster) -> str:
    return f"{cluster.cluster}. {cluster.label}".strip()


def _inert(value: Any) -> Any:
    """Control characters would break an SVG file, and `</script>` would end a notebook's script."""
    if isinstance(value, dict):
        return {key: _inert(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_inert(inner) for inner in value]
    if isinstance(value, str):
        return printable(value).replace("</", "<\u2060/").replace("<!", "<\u2060!")
    return value


def _bars(title: str, rows: list[Spec], height: Spec) -> Spec:
    return {
        "title": title,
        "data": {"values": rows},
        "mark": {"type": "bar", "color": ACCENT},
        "encoding": {"x": period_axis([row["period"] for row in rows]), "y": height, "tooltip": tooltips(*rows[0])},
    }


def _corpus(info: Info) -> list[Spec]:
    rows = [{"period": each.period, "words": each.words, "documents": each.documents} for each in info.periods]
    return [
        _bars("The corpus over time", rows, numeric("words", "Words", axis={"labelExpr": "format(datum.value, '~s')"}))
    ]


def _frequency(counts: list[Frequency]) -> list[Spec]:
    if counts[0].word != counts[-1].word:
        return [frequency_lines(counts)]
    rows = [{"period": each.period, "usages": each.usages, "per million": each.per_million} for each in counts]
    title = f"Frequency of “{counts[0].word}”" + (f", cluster {counts[0].cluster}" if counts[0].cluster else "")
    return [_bars(title, rows, numeric("per million", "Per million words"))]


def _styles(styles: Sequence[str], clusters: Sequence[int]) -> list[str]:
    """A cluster's look goes with its number, and numbers may have gaps."""
    return [styles[(cluster - 1) % len(styles)] for cluster in clusters]


def _shares(result: Clusters) -> list[Spec]:
    rows, tops = [], dict.fromkeys(result.counts, 0.0)
    for cluster in result.clusters:
        own = {"cluster": cluster.cluster, "label": cluster_label(cluster)}
        ink = _INK_ON_PALETTE[(cluster.cluster - 1) % len(PALETTE)]
        for period, share in cluster.shares.items():
            low, tops[period] = tops[period], min(1.0, tops[period] + share)
            if share:
                place = {"low": low, "high": tops[period], "middle": low + share / 2, "ink": ink}
                rows.append(own | place | {"period": period, "share": f"{share:.0%}"})
    legend = {"orient": "bottom", "columns": 2, "symbolType": "square"}
    colours = _styles(PALETTE, [each.cluster for each in result.clusters])
    colour = category("label", [cluster_label(each) for each in result.clusters], range=colours) | {"legend": legend}
    bars = {
        "mark": {"type": "bar", "stroke": "white", "strokeWidth": {"expr": "bandwidth('x') < 6 ? 0 : 0.75"}},
        "encoding": {
            "y": numeric("low", "Share of usages", axis={"format": "%", "grid": False}, scale={"domain": [0, 1]}),
            "y2": {"field": "high"},
            "color": colour,
            "tooltip": tooltips("label", "period", "share"),
        },
    }
    numbers = {
        "transform": [{"filter": "datum.high - datum.low > 0.06"}],
        "mark": {"type": "text", "fontSize": 10, "opacity": {"expr": "bandwidth('x') < 8 ? 0 : 0.85"}, "aria": False},
        "encoding": {
            "y": numeric("middle", "Share of usages"),
            "text": {"field": "cluster"},
            "fill": {"field": "ink", "type": "nominal", "scale": None},
        },
    }
    counts = {
        "data": {"values": [{"period": period, "usages": count} for period, count in result.counts.items()]},
        "mark": {"type": "text", "y": -7, "fontSize": 9, "color": MUTED, "opacity": {"expr": "+(bandwidth('x')>15)"}},
        "encoding": {"text": {"field": "usages", "format": ".3~s"}},
    }
    title = {"text": f"Clusters of “{result.word}”", "subtitle": "Above each bar: the usages in that period"}
    layers = {"encoding": {"x": period_axis(result.period_labels)}, "layer": [bars, numbers, counts]}
    return [{"title": title, "height": 260, "data": {"values": rows}, **layers}]


def _drift(result: Drift | list[Drift]) -> list[Spec]:
    results = result if isinstance(result, list) else [result]
    return [_series(results[0]) if len(results) == 1 and results[0].series else _scores(results)]


def _over_time(rows: list[Spec], periods: Sequence[str], score: Spec, reference: float | None) -> Spec:
    """A line through each row's score, with its interval from low to high, over a dashed reference."""
    height, tooltip = score | {"field": "score"}, tooltips(*rows[0]) if rows else []
    layers = [
        {
            "data": {"values": [{"reference": reference}]},
            "mark": {"type": "rule", "color": MUTED, "strokeDash": [4, 4]},
            "encoding": {"y": score | {"field": "reference"}, "x": {"value": 0}, "x2": {"value": "width"}},
        },
        {"mark": _INTERVAL, "encoding": {"y": score | {"field": "low"}, "y2": {"field": "high"}}},
        {"mark": {"type": "line", "color": ACCENT, "strokeWidth": 1.5}, "encoding": {"y": height}},
        {"mark": _DOT, "encoding": {"y": height, "tooltip": tooltip}},
    ]
    return {"data": {"values": rows}, "encoding": {"x": period_axis(periods)}, "layer": layers}


def _series(drift: Drift) -> Spec:
    rows = [vars(step) for step in drift.series if step.score is not None]
    score = numeric("score", f"Drift from {drift.earlier}")
    title = {"text": f"Drift of “{drift.word}”", "subtitle": "With 95% intervals. Dashed: the score by chance"}
    return {"title": title} | _over_time(rows, [step.period for step in drift.series], score, drift.null_score)


def _concreteness(result: WordConcreteness) -> list[Spec]:
    rows = [
        {"period": each.period, "score": each.score, "usages": each.usages}
        | {"low": round(each.score - (each.error or 0), 4), "high": round(each.score + (each.error or 0), 4)}
        for each in result.periods
    ]
    score = numeric("score", "Abstract (1) to concrete (7)", scale={"domain": [1, 7]})
    subtitle = "With standard errors" + (". Dashed: the word's norm" if result.norm else "")
    title = {"text": f"Concreteness of “{result.word}”", "subtitle": subtitle}
    return [{"title": title} | _over_time(rows, result.period_labels, score, result.norm)]


def _scores(drifts: list[Drift]) -> Spec:
    shown = ("word", "score", "low", "high", "null_score", "p")
    rows = [{name: getattr(drift, name) for name in shown} for drift in drifts if drift.score is not None]
    if not rows:
        raise QueryError("No word could be scored, so there is nothing to plot.")
    rows.sort(key=lambda row: -row["score"])
    point = {"x": numeric("score", "Drift"), "tooltip": tooltips(*shown)}
    return {
        "title": {"text": "Drift", "subtitle": "With 95% intervals. Grey ticks: the score by chance"},
        "height": {"step": 22},
        "data": {"values": rows},
        "encoding": {"y": category("word", [row["word"] for row in rows])},
        "layer": [
            {"mark": {"type": "tick", "color": MUTED}, "encoding": {"x": numeric("null_score", "Drift")}},
            {
                "mark": _INTERVAL,
                "encoding": {"x": numeric("low", "Drift"), "x2": {"field": "high"}},
            },
            {"mark": _DOT, "encoding": point},
        ],
    }


def _ranking(ranked: list[Ranked] | list[Shift]) -> list[Spec]:
    verdicts = (f"q < {DISCOVERY}", f"q ≥ {DISCOVERY}")
    rows = [
        {"word": each.word, "score": each.score, "q": each.q, "evidence": verdicts[each.q >= DISCOVERY]}
        for each in ranked[:_MOST_BARS]
    ]
    encoding = {
        "y": category("word", [row["word"] for row in rows]),
        # Vega stacks in a plain object, where the word "constructor" is taken and nothing gets drawn.
        "x": numeric("score", "Shift in concreteness" if isinstance(ranked[0], Shift) else "Drift", stack=None),
        "color": category("evidence", verdicts, range=[ACCENT, "#c3c9cf"]),
        "tooltip": tooltips("word", "score", "q"),
    }
    chart = {"data": {"values": rows}, "mark": "bar", "encoding": encoding}
    return [{"title": "Words that changed", "height": {"step": 17}, **chart}]


def _map(points: list[Point]) -> list[Spec]:
    rows = [
        {"x": point.x, "y": point.y, "id": usage.id, "cluster": usage.cluster, "period": usage.period or "none"}
        | {"sentence": f"{usage.sentence[: usage.start][-200:]}[{usage.form}]{usage.sentence[usage.end :][:200]}"}
        for point in sorted(points, key=lambda point: point.usage.year)
        for usage in [point.usage]
    ]
    numbers = sorted({point.usage.cluster or 1 for point in points})
    periods = list(dict.fromkeys(row["period"] for row in rows))
    legend = {"orient": "bottom", "columns": 8, "symbolOpacity": 1}
    by_cluster = {
        channel: category("cluster", numbers, range=_styles(styles, numbers)) | {"legend": legend}
        for channel, styles in (("color", PALETTE), ("shape", _SHAPES))
    }
    # A long legend shows a few steps of the scale, both ends among them.
    steps = list(dict.fromkeys(periods[round(step * (len(periods) - 1) / 4)] for step in range(5)))
    by_period = {
        "color": category("period", periods, scheme={"name": "viridis", "extent": [-0.1, 1.05]})
        | {"type": "ordinal", "legend": legend | {"values": steps}}
    }
    axis = {"axis": {"labels": False, "ticks": False, "grid": False, "domain": True, "minExtent": 4}}
    place = {
        name: numeric(
            name, f"{ordinal} principal component", scale={"zero": False, "nice": False, "padding": 10}, **axis
        )
        for name, ordinal in (("x", "First"), ("y", "Second"))
    }
    return [
        {
            "title": f"Usages by {name}",
            "width": 320,
            "height": 300,
            "data": {"values": rows},
            "mark": {"type": "point", "filled": True, "size": 42, "opacity": 0.8, "aria": False},
            "encoding": place | colours | {"tooltip": tooltips("period", "cluster", "sentence")},
        }
        for name, colours in (("cluster", by_cluster), ("period", by_period))
    ]


_FIGURES: dict[type, Callable[[Any], list[Spec]]] = {
    Info: _corpus,
    Frequency: _frequency,
    Clusters: _shares,
    Drift: _drift,
    Ranked: _ranking,
    Shift: _ranking,
    WordConcreteness: _concreteness,
    Point: _map,
    **WORD_FIGURES,
}
