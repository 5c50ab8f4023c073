"""How much a word changed, how sure that is, and when."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

import numpy as np

from wordrift.compute.blas import one_blas_thread
from wordrift.corpus.text.words import word_key
from wordrift.errors import TooFewUsagesError, UnknownWordError
from wordrift.query.change.comparison import Comparison
from wordrift.query.change.discoveries import significant
from wordrift.query.change.methods import Method
from wordrift.query.lookup import coverage_notes, find, find_key
from wordrift.query.results import Listing, Result
from wordrift.query.scope import Scope
from wordrift.stats.clusterers import silhouette
from wordrift.stats.samples import scramble
from wordrift.store.reading.ranges import UsageRanges

_PEERS, _LEAST_PEERS = 40, 10
_TURNING_SAMPLE = 600
_COUNTED_DOCUMENTS = 20_000


@dataclass
class Step:
    """A period, compared with the first that has enough usages."""

    period: str
    usages: int
    documents: int | None = None  # counted for all but the most frequent words
    score: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


@dataclass
class Drift(Result):
    word: str
    method: str
    score: float | None = None
    low: float | None = None
    high: float | None = None
    null_score: float | None = None
    p: float | None = None
    n: int = 0
    percentile: float | None = None
    earlier: str | None = None
    later: str | None = None
    turning_point: str | None = None  # the first period after it
    permuted: str | None = None
    clusters: int | None = None
    silhouette: float | None = None
    converged: bool | None = None
    series: list[Step] = field(default_factory=list)
    reason: str | None = None
    notes: list[str] = field(default_factory=list)


def drifts(scope: Scope, words: Sequence[str], method: Method, min_count: int, brief: bool) -> Listing[Drift]:
    """Among several words, one that cannot be scored gets a reason and does not stop the rest."""
    answers = []
    for word in words:
        try:
            answers.append(drift(scope, word, method, min_count, brief))
        except (TooFewUsagesError, UnknownWordError) as error:
            if len(words) == 1:
                raise
            answers.append(Drift(word, method.name, reason=str(error)))
    return Listing(answers)


def drift(scope: Scope, word: str, method: Method, min_count: int, brief: bool = False) -> Drift:
    """A `brief` answer has the score and its p-value, but no interval, series or percentile."""
    # The published methods take all usages, and so gain from threads.
    with nullcontext() if method.published else one_blas_thread():
        return _drift(scope, word, method, min_count, brief)


def _drift(scope: Scope, word: str, method: Method, min_count: int, brief: bool) -> Drift:
    hits = find(scope, word)
    comparison = Comparison(scope, hits, method, min_count, series=not brief)
    if not comparison.is_possible:
        raise TooFewUsagesError(_shortfall(comparison, word, min_count))
    answer = Drift(
        word,
        method.name,
        rounded(comparison.score),
        null_score=rounded(comparison.null_score()),
        p=significant(comparison.evidence().p),
        n=comparison.size,
        earlier=scope.labels[comparison.periods[0]],
        later=scope.labels[comparison.periods[-1]],
        permuted="passage" if comparison.by_passage else scope.unit or "document",
        notes=coverage_notes(scope, word) + scope.timeline.notes + notes_on(comparison),
    )
    if not comparison.is_testable:
        answer.notes.append(
            f'"{word}" comes from too few {answer.permuted}s in {answer.earlier} and {answer.later} to tell a change '
            "from their own quirks: p cannot be small, and the score stays near its null. Try wider --periods."
        )
    if (grouping := comparison.scoring.sample.grouping) is not None:
        width = silhouette(comparison.scoring.sample.vectors, grouping.labels)
        answer.clusters, answer.converged = int(grouping.labels.max()) + 1, grouping.converged
        answer.silhouette = None if width is None else rounded(width)
    if not brief:
        answer.series = _series(comparison)
        last = next(step for step in answer.series if step.period == answer.later)
        answer.low, answer.high = last.low, last.high
        answer.turning_point = _turning_point(comparison)
        answer.percentile = _percentile(comparison, word, min_count) if comparison.is_testable else None
    return answer


def rounded(value: float) -> float:
    return round(value, 5)


def notes_on(comparison: Comparison) -> list[str]:
    notes, scoring = [], comparison.scoring
    if comparison.by_passage:
        notes.append(
            "There are too few documents to permute, so passages were permuted instead. A small p then "
            "shows that these texts differ, not that the language changed."
        )
    if comparison.method.published and len(scoring.sample.vectors) < comparison.counts[comparison.periods].sum():
        notes.append(f"All usages would not fit in memory, so {comparison.method.max_usages:,} were sampled.")
    if scoring.sample.grouping is not None and not scoring.sample.grouping.converged:
        notes.append("Affinity propagation did not converge, so its clusters may be degenerate.")
    return notes


def _shortfall(comparison: Comparison, word: str, min_count: int) -> str:
    scope, counts = comparison.scope, comparison.counts
    shown = sorted(np.argsort(-counts, kind="stable")[:4].tolist())
    first, *others = (f"{counts[period]:,} in {scope.labels[period]}" for period in shown)
    have = " and ".join([first.replace(" in ", " usages in ", 1), *others])
    need = f"{min_count} in different sentences" if comparison.repeats else str(min_count)
    advice = "wider --periods" if len(counts) > 1 else "--periods that divide the corpus"
    lemma = "" if scope.lemma else ", --lemma to include its inflections"
    rest = f" (and {counts.sum() - counts[shown].sum():,} elsewhere)" if counts.sum() > counts[shown].sum() else ""
    return " ".join(
        [
            f'"{word}" has {have}{rest}; drift needs {need} in each of two periods.',
            f"Try {advice}{lemma}, or a lower --min-count.",
            *scope.timeline.notes,
        ]
    )


def _series(comparison: Comparison) -> list[Step]:
    scope, method = comparison.scope, comparison.method
    steps = [Step(*pair) for pair in zip(scope.labels, comparison.counts.tolist(), strict=True)]
    if comparison.hits.total <= _COUNTED_DOCUMENTS:
        for step, documents in zip(steps, _documents(comparison.hits, len(steps)), strict=True):
            step.documents = documents
    for place, period in enumerate(comparison.periods[1:], 2):
        if method.published:
            scoring = comparison.scoring._replace(groups=comparison.scoring.groups[:place])
        else:
            scoring = comparison.pair_scoring(period)
        score, margin, step = method.measure(*scoring), comparison.margin(scoring), steps[period]
        step.score = rounded(score)
        if margin is not None:
            step.low, step.high = rounded(max(method.lowest, score - margin)), rounded(score + margin)
        step.p = significant(comparison.evidence(period).p)
    return steps


def _documents(hits: UsageRanges, periods: int) -> list[int]:
    usages = hits.where(hits.periods >= 0).all()
    counts: list[int] = np.bincount(
        usages.periods[np.unique(usages.documents, return_index=True)[1]], minlength=periods
    ).tolist()
    return counts


def _turning_point(comparison: Comparison) -> str | None:
    """Where a split into before and after has the most evidence, if that survives the number of tries."""
    periods = comparison.periods
    if len(periods) < 3:
        return None
    each = max(2, _TURNING_SAMPLE // len(periods))
    tests = comparison.test(np.concatenate([comparison.members[period][:each] for period in periods]), periods[:-1])
    best = max(range(len(tests)), key=lambda cut: tests[cut].z)
    return comparison.scope.labels[periods[best + 1]] if tests[best].p * len(tests) < 0.05 else None


def _percentile(comparison: Comparison, word: str, min_count: int) -> float | None:
    """Among the words nearest in frequency that can be compared over the same two periods."""
    scope, method = comparison.scope, comparison.method
    if comparison.scoring.sample.grouping is not None and method.published:
        return None  # forty more clusterings would take minutes
    vocabulary, ends = scope.vocabulary, [comparison.periods[0], comparison.periods[-1]]
    own = vocabulary.count(word_key(word)) or comparison.hits.total
    gaps = (
        np.abs(np.log(vocabulary.counts / own))
        + scramble(np.arange(len(vocabulary.counts), dtype=np.uint64), 0) / 2**74
    )
    nearest = np.argpartition(gaps, min(6 * _PEERS, len(gaps) - 1))[: 6 * _PEERS]
    scores: list[float] = []
    for number in nearest[np.argsort(gaps[nearest])].tolist():
        if len(scores) < _PEERS and (peer := vocabulary.words[number]) != word_key(word):
            hits = find_key(scope, peer)
            if not method.published:
                hits = hits.where((hits.periods == ends[0]) | (hits.periods == ends[1]))
            if (other := Comparison(scope, hits, method, min_count)).is_possible:
                scores.append(other.score)
    return round(100 * float(np.mean(np.array(scores) < comparison.score))) if len(scores) >= _LEAST_PEERS else None
