"""Trends, collocates, and the words that carried a meaning."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from wordrift.present.terminal import bold, in_context, layout, table, terminal_width

if TYPE_CHECKING:
    from wordrift.query.lexis.collocates import Collocate
    from wordrift.query.lexis.replacements import Replacement
    from wordrift.query.lexis.trends import Trend
    from wordrift.query.results import Listing

_SHOWN = 15  # of each kind, when a whole list has several kinds


@layout
def _trends(result: "Listing[Trend]", colour: bool) -> Iterator[str]:
    kinds = {kind: [row for row in result if row.trend == kind] for kind in ("new", "rising", "falling", "lost")}
    kinds = {kind: rows for kind, rows in kinds.items() if rows}
    most = _SHOWN if len(kinds) > 1 and len(result) == result.total else None
    for number, (kind, rows) in enumerate(kinds.items()):
        yield from [""] * bool(number)
        rest = f": {_SHOWN} of {len(rows):,}; --trend {kind} lists them all" if len(rows[:most]) < len(rows) else ""
        yield bold(kind.capitalize(), colour) + rest
        yield from table(
            [
                {
                    "word": row.word,
                    "period": row.period,
                    "before": row.usages_before,
                    "after": row.usages_after,
                    "per million": f"{_rate(row.per_million_before)} → {_rate(row.per_million_after)}",
                    "q": row.q,
                    "first": row.first if kind == "new" else None,
                    "last": row.last if kind == "lost" else None,
                    "forerunners": ", ".join(row.forerunners),
                    "successors": ", ".join(row.successors),
                }
                for row in rows[:most]
            ]
        )


@layout
def _collocates(result: "Listing[Collocate]", colour: bool) -> Iterator[str]:
    """A line for each period or cluster: each collocate with its logDice and, in brackets, its count."""
    rows = []
    for (change, cluster, period), own in groupby(result, lambda row: (row.change, row.cluster, row.period)):
        listed = ", ".join(f"{row.word} {row.score:.1f} ({row.together:,})" for row in own)
        rows.append({"change": change, "cluster": cluster, "period": period, "collocate, logDice (times)": listed})
    yield from table(rows)


@layout
def _replacements(result: "Listing[Replacement]", colour: bool) -> Iterator[str]:
    """For each period, the words with their rates, and a sentence with the first."""
    periods = [list(own) for _, own in groupby(result, lambda row: row.period)]
    rows = [
        {
            "period": own[0].period,
            "word (usages with this meaning, per million words)": ", ".join(
                f"{row.word} ({'' if row.exact else 'about '}{_rate(row.per_million)})" for row in own
            ),
        }
        for own in periods
    ]
    head, *lines = table(rows)
    indent = head.index("word")
    yield head
    for line, own in zip(lines, periods, strict=True):
        yield line
        yield " " * indent + in_context(own[0].example, colour, max(60, min(100, terminal_width() - indent)))


def _rate(per_million: float | None) -> str:
    return "" if per_million is None else f"{per_million:.2g}" if per_million < 10 else f"{per_million:,.0f}"
