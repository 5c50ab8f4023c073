"""The figures of trends, collocates and substitutes."""

from collections.abc import Sequence
from itertools import groupby

from wordrift.present.specs.parts import (
    ACCENT,
    INK,
    MOST_BARS,
    PALETTE,
    Figures,
    Spec,
    category,
    cluster_labels,
    numbered,
    numeric,
    subject,
    tooltips,
)
from wordrift.present.specs.timed import scores_over_time
from wordrift.present.time_axis import time_axis
from wordrift.query.lexis.collocates import Collocate
from wordrift.query.lexis.replacements import Replacement, Similarity
from wordrift.query.lexis.trends import KINDS, Trend
from wordrift.query.results import Asked
from wordrift.query.substitutes import Substitute

_COLUMNS = 6
_KIND_COLOURS = dict(zip(KINDS, (PALETTE[0], PALETTE[4], PALETTE[1], PALETTE[5]), strict=True))


def _trends(trends: list[Trend], _: Asked | None) -> list[Spec]:
    kinds = {kind: own for kind in KINDS if (own := [each for each in trends if each.trend == kind])}
    rows = [
        {"word": each.word, "trend": each.trend, "log_ratio": each.log_ratio, "period": each.period, "q": each.q}
        for own in kinds.values()
        for each in own[: MOST_BARS // len(kinds)]
    ]
    colour = category("trend", list(kinds), range=[_KIND_COLOURS[kind] for kind in kinds])
    colour["legend"] = {"orient": "bottom"}
    return [_word_bars("Words that came and went", rows, "log_ratio", "Times that the rate doubled", color=colour)]


def _substitutes(substitutes: list[Substitute], asked: Asked | None) -> list[Spec]:
    rows = [{"word": each.word, "score": each.score, "source": each.source} for each in substitutes[:MOST_BARS]]
    return [_word_bars(f"Substitutes{subject(asked, 'for')}", rows, "score", "Score")]


def _collocates(collocates: list[Collocate], asked: Asked | None) -> list[Spec]:
    labels = cluster_labels(asked) if asked and asked.arguments.get("by_cluster") else {}

    def heading(each: Collocate) -> str:
        if each.cluster and (labels or not each.period):
            return numbered(each.cluster, labels.get(each.cluster, ""))
        return f"{each.change}: {each.period}" if each.change else str(each.period)

    rows = [
        {"row": heading(each), "word": each.word, "period": each.period, "score": each.score, "together": each.together}
        for each in collocates
    ]
    return [_word_grid(f"Collocates{subject(asked, 'of')}", rows, "score", "logDice", asked)]


def _replacements(replacements: list[Replacement], asked: Asked | None) -> list[Spec]:
    rows = [
        {"row": each.period, "word": each.word, "period": each.period, "per million": each.per_million}
        | {"score": each.score}
        for each in replacements
    ]
    title = f"Words that carried the meaning{subject(asked, 'of')}"
    return [_word_grid(title, rows, "per million", "Per million words", asked)]


def _similarity(steps: list[Similarity], asked: Asked | None) -> list[Spec]:
    axis = time_axis(asked, [each.period for each in steps])
    rows = [{"period": each.period, "score": each.score} for each in steps]
    title = f"Similarity{subject(asked, 'of') or f' of “{steps[0].word}”'} to “{steps[0].other}”"
    return [scores_over_time(axis, title, "", rows, numeric("score", "Similarity", scale={"domainMax": 1}))]


def _word_bars(title: str, rows: Sequence[Spec], field: str, measure: str, **more: Spec) -> Spec:
    encoding = {
        "y": category("word", [row["word"] for row in rows]),
        "x": numeric(field, measure, stack=None),
        "tooltip": tooltips(*rows[0]),
    }
    mark = {"type": "bar", "color": ACCENT}
    return {"title": title, "height": {"step": 17}, "data": {"values": rows}, "mark": mark, "encoding": encoding | more}


def _word_grid(title: str, rows: Sequence[Spec], field: str, measure: str, asked: Asked | None) -> Spec:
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
        "x": category("place", list(range(max(cell["place"] for cell in cells) + 1))) | {"axis": None},
        "y": category("row", _with_gaps(list(dict.fromkeys(str(cell["row"]) for cell in cells)), asked)),
        "tooltip": tooltips(*(name for name in rows[0] if name != "row")),
    }
    return {"title": title, "height": {"step": 22}, "data": {"values": cells}, "encoding": encoding, "layer": layers}


def _with_gaps(headings: list[str], asked: Asked | None) -> list[str]:
    """Where the lines are periods, a gap between two of them gets an empty line that names it."""
    axis = time_axis(asked, headings)
    places = {heading: axis.slots[heading].middle for heading in headings}
    first, last = min(places.values()), max(places.values())
    gaps = {f"{hole.reason} {hole.dates}": (hole.start + hole.stop) / 2 for hole in axis.holes if hole.dates}
    places |= {label: middle for label, middle in gaps.items() if first < middle < last}
    return sorted(places, key=places.__getitem__)


FIGURES: Figures = {
    Trend: _trends,
    Substitute: _substitutes,
    Collocate: _collocates,
    Replacement: _replacements,
    Similarity: _similarity,
}
