"""Results as lines for a person at a terminal: the registry of layouts, and the pieces that they are made of."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from rich.cells import cell_len

from wordrift.errors import counted
from wordrift.present.text import printable
from wordrift.query.results import Listing, rows_of
from wordrift.store.reading.usages import Usage

if TYPE_CHECKING:
    from wordrift.indexer.plan import Plan

Layout = TypeVar("Layout", bound=Callable[[Any, bool], Iterator[str]])
_LAYOUTS: dict[str, Callable[[Any, bool], Iterator[str]]] = {}


def layout(function: Layout) -> Layout:
    """Register a layout for the type of its `result`, such as "Drift" or "Listing[Drift]".

    The type is named in quotes, so that printing one answer does not import every question.
    """
    _LAYOUTS[function.__annotations__["result"]] = function
    return function


def lines(result: Any, colour: bool) -> Iterator[str]:
    """Without a layout of its own, a listing is a table, and any other result gives a line for each field."""
    if not isinstance(result, Listing):
        yield from _LAYOUTS.get(type(result).__name__, _fields)(result, colour)
        return
    if not result:
        yield "Nothing found."
    elif own_layout := _LAYOUTS.get(f"Listing[{type(result[0]).__name__}]"):
        yield from own_layout(result, colour)
    else:
        yield from table(result.rows())
    if len(result) < result.total:
        yield f"{len(result):,} of {result.total:,}; --limit and --offset give more."


def _fields(result: Any, _colour: bool) -> Iterator[str]:
    row = rows_of(result)[0]
    yield from (f"{name.replace('_', ' ')}: {cell(value)}" for name, value in row.items() if value is not None)


def in_context(usage: Usage, colour: bool, width: int, *, aligned: bool = False) -> str:
    """Cut to `width` columns. If `aligned`, the word starts in the same column whatever the usage."""
    left, right = printable(usage.sentence[: usage.start]), printable(usage.sentence[usage.end :])
    form = printable(usage.form)
    room = max(20, width - cell_len(form) - 3)
    before = (width - 10) // 2 if aligned else max(room // 2, room - cell_len(right))
    left = _cut(left[::-1], before)[::-1]
    left = " " * (before - cell_len(left)) + left if aligned else left
    return left + (bold(form, colour) if colour else f"[{form}]") + _cut(right, max(10, room - cell_len(left)))


def _cut(text: str, width: int) -> str:
    if text.isascii():  # measuring would be most of a long concordance's time
        return text if len(text) <= width else f"{text[: width - 1]}…"
    kept = text[: 4 * width]  # accents take no room
    while cell_len(kept) > width - (kept != text):
        kept = kept[: -max(1, (cell_len(kept) - width) // 2)]
    return text if kept == text else f"{kept}…"


def table(rows: Sequence[dict[str, Any]], *, strip: bool = True) -> Iterator[str]:
    """Aligned columns, without those that are empty throughout."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = []
    for name in names:
        values = [row.get(name) for row in rows]
        if any(value not in (None, "") for value in values):
            texts = [printable(name.replace("_", " ")), *map(cell, values)]
            widths = list(map(cell_len, texts))
            widest = max(widths)
            pads = (" " * (widest - width) for width in widths)
            is_number = any(isinstance(value, int | float) for value in values) or texts[1].endswith("%")
            columns.append([pad + text if is_number else text + pad for pad, text in zip(pads, texts, strict=True)])
    for cells in zip(*columns, strict=True):
        yield "  ".join(cells).rstrip() if strip else "  ".join(cells)


def cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"
    if isinstance(value, int) and abs(value) > 9999:  # a year takes no comma
        return f"{value:,}"
    return "" if value is None else printable(str(value))


def bold(text: str, colour: bool) -> str:
    return f"\x1b[1;36m{text}\x1b[0m" if colour else text


def plan_line(plan: "Plan") -> str:
    line = (
        f"{counted(plan.documents, 'document')}, about {counted(plan.words, 'word')}: "
        f"about {duration(plan.seconds)} on the {plan.device} in {plan.precision}, "
        f"and up to {size(plan.disk_bytes)} of disk."
    )
    if plan.fast_seconds:
        line += (
            f" With --tuning fast, a smaller and somewhat less accurate encoder: about {duration(plan.fast_seconds)}."
        )
    return line


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 0.1):.1f} MB"


def terminal_width() -> int:
    return shutil.get_terminal_size((130, 24)).columns
