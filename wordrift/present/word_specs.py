"""The figures of trends, collocates, substitutes and several words' frequency."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from wordrift.present.spec_parts import ACCENT, INK, PALETTE, Spec, category, numeric, period_axis, tooltips
from wordrift.query.concordance import Frequency
from wordrift.query.lexis.collocates import Collocate
from wordrift.query.lexis.replacements import Replacement, Similarity
from wordrift.query.lexis.trends import KINDS, Trend
from wordrift.query.substitutes import Substitute

_MOST_BARS, _COLUMNS = 32, 6
_KIND_COLOURS = PALETTE[0], PALETTE[4], PALETTE[1], PALETTE[5]


def frequency_lines(counts: list[Frequency]) -> Spec:
    """Of several words."""
    rows = [
        {"word": each.word, "period": each.period, "usages": each.usages, "per million": each.per_million}
        for each in counts
    ]
    words, legend = list(dict.fromkeys(each.word for each in counts)), {"legend": {"orient": "bottom"}}
    encoding = {
        "x": period_axis(list(dict.fromkeys(each.period for each in counts))),
        "y": numeric("per million", "Per million words"),
        "color": category("word", words, range=PALETTE) | legend,
    }
    points = {"shape": category("word", words) | legend, "tooltip": tooltips(*rows[0])}
    layers = [
        {"mark": "line"},
        {"mark": {"type": "point", "filled": True, "size": 45, "opacity": 1}, "encoding": points},
    ]
    return {"title": "Frequency", "data": {"values": rows}, "encoding": encoding, "layer": layers}


def _trends(trends: list[Trend]) -> list[Spec]:
    kinds = [own for kind in KINDS if (own := [each for each in trends if each.trend == kind])]
    rows = [
        {"word": each.word, "trend": each.trend, "log_ratio": each.log_ratio, "period": each.period, "q": each.q}
        for own in kinds
        for each in own[: _MOST_BARS // len(kinds)]
    ]
    colour = category("trend", KINDS, range=_KIND_COLOURS) | {"legend": {"orient": "bottom"}}
    return [_word_bars("Words that came and went", rows, "log_ratio", "Times that the rate doubled", color=colour)]


def _substitutes(substitutes: list[Substitute]) -> list[Spec]:
    rows = [{"word": each.word, "score": each.score, "source": each.source} for each in substitutes[:_MOST_BARS]]
    return [_word_bars("Substitutes", rows, "score", "Score")]


def _collocates(collocates: list[Collocate]) -> list[Spec]:
    def heading(each: Collocate) -> str:
        cluster = f"cluster {each.cluster}" if each.cluster else None
        return " ".join(filter(None, [each.change, cluster, each.period]))

    rows = [
        {"row": heading(each), "word": each.word, "period": each.period, "score": each.score, "together": each.together}
        for each in collocates
    ]
    return [_word_grid("Collocates", rows, "score", "logDice")]


def _replacements(replacements: list[Replacement]) -> list[Spec]:
    rows = [
        {"row": each.period, "word": each.word, "period": each.period, "per million": each.per_million}
        | {"score": each.score, "id": each.example.id}
        for each in replacements
    ]
    return [_word_grid("Words that carried the meaning", rows, "per million", "Per million words")]


def _similarity(steps: list[Similarity]) -> list[Spec]:
    rows = [{"period": each.period, "score": each.score} for each in steps]
    encoding = {
        "x": period_axis([each.period for each in steps]),
        "y": numeric("score", "Similarity", scale={"domainMax": 1}),
        "tooltip": tooltips("period", "score"),
    }
    mark = {"type": "line", "color": ACCENT, "point": {"color": ACCENT, "size": 50}}
    title = f"“{steps[0].word}” and “{steps[0].other}”"
    return [{"title": title, "data": {"values": rows}, "mark": mark, "encoding": encoding}]


def _word_bars(title: str, rows: Sequence[Spec], field: str, measure: str, **more: Spec) -> Spec:
    encoding = {
        "y": category("word", [row["word"] for row in rows]),
        "x": numeric(field, measure, stack=None),
        "tooltip": tooltips(*rows[0]),
    }
    mark = {"type": "bar", "color": ACCENT}
    return {"title": title, "height": {"step": 17}, "data": {"values": rows}, "mark": mark, "encoding": encoding | more}


def _word_grid(title: str, rows: Sequence[Spec], field: str, measure: str) -> Spec:
    """A line of words for each `row`, best first, shaded by `field`."""
    cells = [
        cell | {"place": place}
        for _, own in groupby(rows, lambda cell: cell["row"])
        for place, cell in enumerate(own)
        if place < _COLUMNS
    ]
    shade = numeric(field, measure, scale={"range": ["#eef4f9", "#7fb2d9"]}, legend={"orient": "bottom"})
    layers = [
        {"mark": {"type": "rect", "stroke": "white"}, "encoding": {"color": shade}},
        {"mark": {"type": "text", "color": INK, "limit": 88}, "encoding": {"text": {"field": "word"}}},
    ]
    encoding = {
        "x": category("place", list(range(_COLUMNS))) | {"axis": None},
        "y": category("row", list(dict.fromkeys(cell["row"] for cell in cells))),
        "tooltip": tooltips(*(name for name in rows[0] if name not in ("row", "id"))),
    }
    return {"title": title, "height": {"step": 22}, "data": {"values": cells}, "encoding": encoding, "layer": layers}


WORD_FIGURES: dict[type, Callable[[Any], list[Spec]]] = {
    Trend: _trends,
    Substitute: _substitutes,
    Collocate: _collocates,
    Replacement: _replacements,
    Similarity: _similarity,
}
