"""The colours, marks and encodings that figures share."""

from collections.abc import Callable, Sequence
from typing import Any

from wordrift.query.clusters.labels import labels_of
from wordrift.query.clusters.membership import word_model
from wordrift.query.results import Asked

Spec = dict[str, Any]
Figures = dict[type, Callable[[Any, Asked | None], list[Spec]]]  # by the type of a result, or of its records

WIDTH = 560
MOST_BARS = 30
# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")
INK, MUTED, ACCENT = "#22272e", "#5c6570", "#2b5d84"
INTERVAL = {"type": "rule", "color": ACCENT, "opacity": 0.35, "strokeWidth": 3}
DOT = {"type": "circle", "color": ACCENT, "size": 60, "opacity": 1}


def numeric(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, order: Sequence[Any], **scale: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": None, "scale": {"domain": order, **scale}}


def tooltips(*fields: str) -> list[Spec]:
    return [{"field": field, "type": "nominal"} for field in fields]


def numbered(cluster: int, label: str) -> str:
    return f"{cluster}. {label}".strip()


def cluster_labels(asked: Asked | None) -> dict[int, str]:
    """Of the word that was asked about."""
    return {} if asked is None else labels_of(asked.scope, word_model(asked.scope, _word(asked)))


def subject(asked: Asked | None, lead: str) -> str:
    """The word that was asked about, with its cluster if one was chosen, for a title."""
    if asked is None:
        return ""
    cluster = asked.arguments.get("cluster")
    return f" {lead} “{_word(asked)}”" + (f" in the cluster “{cluster_labels(asked)[cluster]}”" if cluster else "")


def _word(asked: Asked) -> str:
    word = asked.arguments.get("word") or asked.arguments["query"]
    return word if isinstance(word, str) else str(word[0])
