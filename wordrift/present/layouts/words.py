"""Usages and substitutes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.cells import cell_len

from wordrift.present.terminal import in_context, layout, table, terminal_width

if TYPE_CHECKING:
    from wordrift.query.results import Listing
    from wordrift.query.substitutes import Substitute
    from wordrift.store.reading.usages import Usage

_EXAMPLE_WIDTH = 80


@layout
def _concordance(result: "Listing[Usage]", colour: bool) -> Iterator[str]:
    """With the words lined up. Into a file or pipe go whole sentences."""
    margins = [
        {
            "date": u.date,
            "document": u.document[-28:],
            "cluster": u.cluster,
            "similarity": u.similarity,
            "in": u.flag,
        }
        for u in result
    ]
    heads = list(table(margins, strip=False))
    room = max(50, terminal_width() - cell_len(heads[0]) - 2)
    yield heads[0].rstrip()
    for head, usage in zip(heads[1:], result, strict=True):
        yield f"{head}  {in_context(usage, colour, room if colour else None, aligned=True)}"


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
