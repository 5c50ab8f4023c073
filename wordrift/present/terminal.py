"""Results as lines for a person at a terminal."""

import shutil
from collections.abc import Iterator, Sequence
from functools import singledispatch
from typing import Any

from rich.cells import cell_len

from wordrift.evaluation.change import ChangeScores
from wordrift.indexer.dry_run import DryRun
from wordrift.indexer.plan import Plan
from wordrift.indexer.request import Outcome
from wordrift.present.output import rows_of
from wordrift.present.text import printable
from wordrift.query.audit import Info
from wordrift.query.change.drift import Drift
from wordrift.query.clusters.describe import Clusters, Point
from wordrift.store.reading.usages import Usage

_BARS = "·▁▂▃▄▅▆▇█"
_SPELLED_OUT = 6  # up to this many periods get figures; more get a bar each


@singledispatch
def lines(result: Any, colour: bool) -> Iterator[str]:
    """Any result that has no layout of its own: its fields, one a line."""
    row = rows_of(result)[0]
    yield from (f"{name.replace('_', ' ')}: {cell(value)}" for name, value in row.items() if value is not None)


@singledispatch
def listed(_first: Any, result: Any, colour: bool) -> Iterator[str]:
    """A list, by the type of its records."""
    yield from table(rows_of(result))


@lines.register(list)
def _listing(result: Any, colour: bool) -> Iterator[str]:
    if not result:
        yield "Nothing found."
    elif isinstance(result[0], Usage):
        yield from concordance(result, colour)
    elif isinstance(result[0], Point):
        yield from table([{"x": p.x, "y": p.y, "cluster": p.usage.cluster, "usage": p.usage.id} for p in result])
    elif isinstance(result[0], Drift) and len(result) == 1:
        yield from lines(result[0], colour)
    elif isinstance(result[0], Drift):
        shown = (
            "word",
            "score",
            "low",
            "high",
            "null_score",
            "p",
            "n",
            "percentile",
            "earlier",
            "later",
            "turning_point",
            "reason",
        )
        yield from table([{name: getattr(drift, name) for name in shown} for drift in result])
    else:
        yield from listed(result[0], result, colour)
    if len(result) < result.total:
        yield f"{len(result):,} of {result.total:,}; --limit and --offset give more."


@lines.register
def _drift(result: Drift, colour: bool) -> Iterator[str]:
    interval = "" if result.low is None else f" (95% interval {cell(result.low)} to {cell(result.high)})"
    yield bold(
        printable(f"{result.word}, {result.earlier} to {result.later}: drift {cell(result.score)}{interval}"),
        colour,
    )
    test = f"p = {cell(result.p)}, permuting by {result.permuted}; {result.n:,} usages a period."
    yield printable(f"With no change it would be {cell(result.null_score)}. {test}")
    if result.percentile is not None:
        yield f"Percentile among words of like frequency: {result.percentile:.0f}."
    if result.turning_point:
        yield printable(f"The most likely turning point is the start of {result.turning_point}.")
    if result.clusters:
        yield f"{result.method}: {result.clusters} clusters, silhouette {cell(result.silhouette) or 'undefined'}."
    if result.series:
        yield ""
        top = max(abs(step.score or 0) for step in result.series) or 1
        yield from table(
            [vars(step) | {"": "█" * round(20 * abs(step.score or 0) / top)} for step in result.series if step.usages]
        )


@lines.register
def _clusters(result: Clusters, colour: bool) -> Iterator[str]:
    count = len(result.clusters)
    yield printable(f"{result.word}: {result.usages:,} usages in {count} cluster{'s' * (count > 1)}")
    for cluster in result.clusters:
        title = cluster.name or ", ".join(cluster.substitutes[:4])
        yield ""
        yield (
            bold(printable(f"{cluster.cluster}. {title}".rstrip()), colour)
            + f"  {cluster.share:.0%}"
            + (f", {cluster.change}" if cluster.change else "")
            + (f", concreteness {cluster.concreteness:.1f}" if cluster.concreteness else "")
        )
        if len(shares := cluster.shares) > _SPELLED_OUT:
            bars = "".join(_BARS[-int(-share * 8 // 1)] for share in shares.values())
            yield printable(f"   {next(iter(shares))} {bars} {next(reversed(shares))}")
        elif shares:
            yield printable("   " + "   ".join(f"{period}: {share:.0%}" for period, share in shares.items()))
        if cluster.keywords:
            yield printable(f"   near: {', '.join(cluster.keywords)}")
        yield from (f"   {usage.year}  {in_context(usage, colour, _width() - 10)}" for usage in cluster.examples)


@lines.register
def _info(result: Info, colour: bool) -> Iterator[str]:
    yield bold(
        f"{result.documents:,} documents, {result.sentences:,} sentences, {result.occurrences:,} occurrences",
        colour,
    )
    yield printable(f"{result.model} at {result.revision[:12]}, {result.recipe} recipe, language {result.language}")
    if result.bytes:
        yield printable(
            f"{result.dimensions} dimensions, tuning {result.tuning}, computed in {' and '.join(result.precisions)}; "
            f"{size(result.bytes)} in {result.segments} segment{'s' * (result.segments > 1)}"
        )
    if result.columns:
        yield printable(f"Metadata: {', '.join(result.columns)}")
    yield ""
    yield from table(
        [
            {
                "period": period.period,
                "documents": period.documents,
                "words": period.words,
                "repeated": f"{period.duplicate_share:.1%}",
                "largest document": f"{period.largest_document_share:.0%}",
                "pieces a word": period.pieces_per_word,
                **{
                    name: ", ".join(f"{v or 'none'} {s:.0%}" for v, s in list(mix.items())[:3])
                    for name, mix in [each for each in period.metadata.items() if each[0] != "period"][:2]
                },
            }
            for period in result.periods
        ]
    )
    yield from (printable(f"! {warning}") for warning in result.warnings)


@lines.register
def _change_scores(result: ChangeScores, colour: bool) -> Iterator[str]:
    yield from table(sorted(result.rows(), key=lambda row: -row["score"]))
    yield ""
    yield f"Method {result.method}: {len(result.scores)} of {len(result.gold)} words scored; 95% intervals in brackets."
    for name, value, interval in (
        ("Spearman", result.spearman, result.spearman_interval),
        ("Pearson", result.pearson, result.pearson_interval),
        ("Clusters, adjusted Rand index", result.rand_index, result.rand_index_interval),
        ("Usage pairs, Spearman", result.pairs_spearman, result.pairs_interval),
    ):
        if interval:
            yield f"{name}: {cell(value)} ({cell(interval[0])} to {cell(interval[1])})"


@lines.register
def _dry_run(result: DryRun, colour: bool) -> Iterator[str]:
    yield from lines(result.info, colour)
    yield plan_line(result.plan)


@lines.register
def _outcome(result: Outcome, colour: bool) -> Iterator[str]:
    took = f" in {duration(result.seconds)}" if result.seconds else ""
    yield f"Indexed {result.occurrences:,} occurrences from {result.documents:,} documents{took}."
    if result.resumed:
        yield f"An earlier run had done {result.resumed:,} of those documents, in whole or in part."
    if result.already_indexed:
        yield f"{result.already_indexed:,} documents were in the index already, and keep the metadata they had."
    yield f"Skipped: {result.skipped_count:,}" + (", such as" if result.skipped else "")
    firsts = {skipped.reason: skipped.source for skipped in reversed(result.skipped)}
    yield from (printable(f"  {source}: {reason}") for reason, source in list(reversed(firsts.items()))[:5])


def concordance(usages: Sequence[Usage], colour: bool) -> Iterator[str]:
    """With the words lined up. Into a file or pipe go whole sentences."""
    margins = [
        {
            "date": u.date,
            "document": u.document[-28:],
            "cluster": u.cluster,
            "similarity": u.similarity,
            "in": u.flag,
        }
        for u in usages
    ]
    heads = list(table(margins, strip=False))
    room = max(50, _width() - cell_len(heads[0]) - 2)
    yield heads[0].rstrip()
    for head, usage in zip(heads[1:], usages, strict=True):
        yield f"{head}  {in_context(usage, colour, room if colour else None, aligned=True)}"


def in_context(usage: Usage, colour: bool, width: int | None, *, aligned: bool = False) -> str:
    left, right = printable(usage.sentence[: usage.start]), printable(usage.sentence[usage.end :])
    form = printable(usage.form)
    if width is not None:
        room = max(20, width - len(form) - 3)
        before = room // 2 if aligned else max(room // 2, room - len(right))
        left = left if len(left) <= before else "…" + left[1 - before :]
        left = left.rjust(before) if aligned else left
        right = right if len(right) <= room - len(left) else right[: room - len(left) - 1] + "…"
    return left + (bold(form, colour) if colour else f"[{form}]") + right


def table(rows: Sequence[dict[str, Any]], *, strip: bool = True) -> Iterator[str]:
    """Aligned columns, without those that are empty throughout."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = []
    for name in names:
        values = [row.get(name) for row in rows]
        if any(value not in (None, "") for value in values):
            texts = [printable(name.replace("_", " ")), *map(cell, values)]
            widths = list(map(cell_len, texts))
            pads = (" " * (widest - width) for widest in [max(widths)] for width in widths)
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


def plan_line(plan: Plan) -> str:
    return (
        f"{plan.documents:,} documents, about {plan.words:,} words: about {duration(plan.seconds)} on the "
        f"{plan.device} in {plan.precision}, and up to {size(plan.disk_bytes)} of disk."
    )


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 0.1):.1f} MB"


def _width() -> int:
    return shutil.get_terminal_size((130, 24)).columns
