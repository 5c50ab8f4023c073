"""Usages, counts and substitutes."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.cells import cell_len

from wordrift.present.terminal import bold, in_context, layout, table, terminal_width
from wordrift.present.text import printable

if TYPE_CHECKING:
    from wordrift.query.concordance import Frequency, UsageInContext
    from wordrift.query.results import Listing
    from wordrift.query.substitutes import Substitute
    from wordrift.store.reading.usages import Usage

_EXAMPLE_WIDTH, _PIPED_WIDTH = 80, 160


@layout
def _concordance(result: "Listing[Usage]", colour: bool) -> Iterator[str]:
    """With the words lined up. A file or a pipe gets longer lines."""
    margins = [
        {
            "date": u.date,
            "document": u.document[-28:],
            "cluster": u.cluster,
            "similarity": u.similarity,
            "fit": "doubtful" if u.doubtful else None,
            "in": u.flag,
        }
        for u in result
    ]
    heads = list(table(margins, strip=False))
    room = max(50, terminal_width() - cell_len(heads[0]) - 2) if colour else _PIPED_WIDTH
    yield heads[0].rstrip()
    for head, usage in zip(heads[1:], result, strict=True):
        yield f"{head}  {in_context(usage, colour, room, aligned=True)}"


@layout
def _passages(result: "Listing[UsageInContext]", colour: bool) -> Iterator[str]:
    for number, usage in enumerate(result):
        yield from [""] * bool(number)
        yield printable("  ".join([usage.date, usage.id, *usage.metadata.values()]))
        left, right = f"{usage.before} {usage.sentence[: usage.start]}", f"{usage.sentence[usage.end :]} {usage.after}"
        word = bold(printable(usage.form), colour) if colour else f"[{printable(usage.form)}]"
        passage = (printable(left) + word + printable(right)).strip()
        yield from textwrap.wrap(passage, min(100, terminal_width()), break_long_words=False, break_on_hyphens=False)


@layout
def _frequency(result: "Listing[Frequency]", colour: bool) -> Iterator[str]:
    """Several words stand side by side."""
    if result[0].word == result[-1].word:
        yield from table(result.rows())
        return
    rows: dict[str, dict[str, object]] = {}
    for each in result:
        row = rows.setdefault(each.period, {"period": each.period, "words": each.words})
        row[f'"{each.word}"'] = f"{each.per_million:,.1f} ({each.usages:,})" if each.words else "no text"
    yield "Per million words, and in brackets the usages"
    yield from table(list(rows.values()))


@layout
def _substitutes(result: "Listing[Substitute]", colour: bool) -> Iterator[str]:
    yield from table(
        [
            {"word": each.word, "score": each.score, "source": each.source}
            | (
                {"year": usage.year, "example": in_context(usage, False, _EXAMPLE_WIDTH)}
                if (usage := each.example)
                else {}
            )
            for each in result
        ]
    )
