"""Scores against gold data."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wordrift.present.terminal import cell, layout, table

if TYPE_CHECKING:
    from wordrift.evaluation.change import ChangeScores
    from wordrift.evaluation.concreteness import ConcretenessScores
    from wordrift.evaluation.substitutes import SubstituteScores


@layout
def _change_scores(result: "ChangeScores", colour: bool) -> Iterator[str]:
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


@layout
def _concreteness_scores(result: "ConcretenessScores", colour: bool) -> Iterator[str]:
    yield f"Method {result.method}: {result.items:,} items; 95% intervals in brackets."
    for name, value, interval in (
        ("Spearman", result.spearman, result.spearman_interval),
        ("Pearson", result.pearson, result.pearson_interval),
    ):
        if interval:
            yield f"{name}: {cell(value)} ({cell(interval[0])} to {cell(interval[1])})"
    if result.pairs:
        yield f"The literal use scores higher in {result.pair_accuracy:.1%} of {result.pairs:,} pairs."


@layout
def _substitute_scores(result: "SubstituteScores", colour: bool) -> Iterator[str]:
    low, high = result.precision_at_1_interval
    yield f"Source {result.source}: {result.items:,} items."
    yield f"Precision at 1: {result.precision_at_1:.3f} (95% interval {low:.3f} to {high:.3f})"
    yield f"Precision at 3: {result.precision_at_3:.3f}; recall at 10: {result.recall_at_10:.3f}"
    ratio = f"; ours is {result.ratio:.2f} times that" if result.ratio else ""
    yield f"Plain mask filling, precision at 1: {result.baseline_precision_at_1:.3f}{ratio}"
