"""The figures of a corpus's size and of words' frequency."""

from wordrift.present.specs.parts import ACCENT, MUTED, PALETTE, Figures, Spec, category, numeric, subject, tooltips
from wordrift.present.specs.timed import in_runs, over_time, placed, spanning
from wordrift.present.time_axis import TimeAxis, time_axis
from wordrift.query.audit import Info
from wordrift.query.concordance import Frequency
from wordrift.query.results import Asked

_RATE = numeric("per million", "Per million words")


def _corpus(info: Info, asked: Asked | None) -> list[Spec]:
    axis = time_axis(asked, [each.period for each in info.periods])
    rows = [
        placed(axis, each.period) | {"words": each.words, "documents": each.documents}
        for each in info.periods
        if each.words
    ]
    height = numeric("words", "Words", axis={"labelExpr": "format(datum.value, '~s')"})
    return [over_time(axis, "The corpus over time", "", rows, _bars(height, "words", "documents"))]


def _frequency(counts: list[Frequency], asked: Asked | None) -> list[Spec]:
    axis = time_axis(asked, list(dict.fromkeys(each.period for each in counts)))
    rows = [
        placed(axis, each.period) | {"word": each.word, "usages": each.usages, "per million": each.per_million}
        for each in counts
        if each.words
    ]
    if len(words := list(dict.fromkeys(each.word for each in counts))) > 1:
        return [_lines(axis, words, rows)]
    zeros = {
        "transform": [{"filter": f"datum.usages == 0 && width * {axis.pitch} > 7"}],
        "mark": {"type": "text", "text": "0", "y": {"expr": "height - 6"}, "fontSize": 10, "color": MUTED},
    }
    title = "Frequency" + (subject(asked, "of") or f" of “{words[0]}”")
    return [over_time(axis, title, "", rows, _bars(_RATE, "usages", "per million"), zeros)]


def _bars(height: Spec, *shown: str) -> Spec:
    return spanning({"color": ACCENT}, y=height, y2={"datum": 0}, tooltip=tooltips("period", *shown))


def _lines(axis: TimeAxis, words: list[str], rows: list[Spec]) -> Spec:
    legend = {"legend": {"orient": "bottom", "columns": 6}}
    shared = {"y": _RATE, "color": category("word", words, range=PALETTE) | legend}
    points = {"shape": category("word", words) | legend, "tooltip": tooltips("word", "period", "usages", "per million")}
    return over_time(
        axis,
        f"Frequency of {', '.join(f'“{word}”' for word in words[:5])}{' and others' * (len(words) > 5)}",
        "",
        in_runs(axis, rows),
        {"mark": "line", "encoding": shared | {"detail": {"field": "run"}}},
        {"mark": {"type": "point", "filled": True, "size": 45, "opacity": 1}, "encoding": shared | points},
    )


FIGURES: Figures = {Info: _corpus, Frequency: _frequency}
