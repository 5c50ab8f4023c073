"""The colours and encodings that figures share."""

from collections.abc import Sequence
from typing import Any

Spec = dict[str, Any]

# Okabe and Ito's colours, which stay apart under colour blindness. Numbers and shapes repeat what they say.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")
INK, MUTED, ACCENT = "#22272e", "#5c6570", "#2b5d84"


def numeric(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, order: Sequence[Any], **scale: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": None, "scale": {"domain": order, **scale}}


def period_axis(labels: Sequence[str]) -> Spec:
    axis = {"labelAngle": 0, "labelOverlap": "parity", "labelSeparation": 8, "ticks": len(labels) <= 60}
    gap = 0.12 if len(labels) > 5 else 0.4
    return category("period", labels, type="band", paddingInner=gap, paddingOuter=gap / 2) | {"axis": axis}


def tooltips(*fields: str) -> list[Spec]:
    return [{"field": field, "type": "nominal"} for field in fields]
