"""How much a word changed, how sure that is, and when."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from wordrift.compute.blas import one_blas_thread
from wordrift.errors import TooFewUsagesError, UnknownWordError
from wordrift.query.change import wording
from wordrift.query.change.discoveries import significant
from wordrift.query.change.measuring.comparison import Comparison, When, compare
from wordrift.query.change.measuring.contrast import EARLIER, LATER
from wordrift.query.change.measuring.methods import Method, drift_method
from wordrift.query.change.measuring.scoring import MethodScoring, rounded
from wordrift.query.change.measuring.setting import Setting
from wordrift.query.change.peers import percentile
from wordrift.query.change.series import Step, series
from wordrift.query.lookup import coverage_notes, find
from wordrift.query.results import Listing, Result
from wordrift.query.scope import Scope
from wordrift.stats.clustering.groupings import silhouette


@dataclass
class Drift(Result):
    word: str
    method: str
    verdict: str | None = None
    score: float | None = None
    low: float | None = None
    high: float | None = None
    null_score: float | None = None
    p: float | None = None
    n: int = 0
    percentile: float | None = None
    earlier: str | None = None
    later: str | None = None
    usages_earlier: int | None = None
    usages_later: int | None = None
    compared: str = "periods"  # or "groups"
    changed_after: str | None = None
    changed_by: str | None = None
    ended_after: str | None = None
    ended_by: str | None = None
    turning_point: str | None = None
    turning_after: str | None = None
    permuted: str | None = None
    clusters: int | None = None
    silhouette: float | None = None
    converged: bool | None = None
    series: list[Step] = field(default_factory=list)
    reason: str | None = None
    notes: list[str] = field(default_factory=list)


def drifts(scope: Scope, words: Sequence[str], method: Method, min_count: int, brief: bool) -> Listing[Drift]:
    """Among several words, one that cannot be scored gets a reason and does not stop the rest.

    A `brief` answer has no interval, series or percentile.
    """
    setting, answers = Setting(scope, method, min_count), []
    # The published methods take all usages, and so gain from threads.
    with nullcontext() if method.published else one_blas_thread():
        for word in words:
            try:
                answers.append(_drift(setting, word, brief))
            except (TooFewUsagesError, UnknownWordError) as error:
                if len(words) == 1:
                    raise
                answers.append(Drift(word, method.name, reason=str(error)))
    return Listing(answers)


def _drift(setting: Setting, word: str, brief: bool) -> Drift:
    scope, hits = setting.by_period, find(setting.scope, word)
    if (comparison := compare(setting, hits)) is None:
        counts = find(scope, word).counts(len(scope.labels)), hits.counts(len(setting.scope.labels))
        raise TooFewUsagesError(wording.shortfall(word, setting, *counts))
    scoring, when = comparison.scoring, _when(comparison, word)
    answer = Drift(
        word,
        setting.method.name,
        wording.verdict(word, comparison, when),
        rounded(scoring.score),
        null_score=rounded(scoring.null_score),
        p=significant(comparison.p),
        n=scoring.n,
        earlier=comparison.name(EARLIER),
        later=comparison.name(LATER),
        usages_earlier=comparison.usages(EARLIER),
        usages_later=comparison.usages(LATER),
        compared=setting.chronology.compared,
        permuted=setting.permuted,
        notes=coverage_notes(scope, word) + scope.timeline.notes + wording.notes_on_method(comparison),
        **vars(when),
    )
    answer.notes += wording.notes_on_units(setting, has_found=comparison.is_sure)
    if not comparison.is_testable:
        answer.notes.append(wording.why_untestable(word, comparison))
    if isinstance(scoring, MethodScoring) and (grouping := scoring.measured.grouping) is not None:
        width = silhouette(scoring.measured.vectors, grouping.labels)
        answer.clusters, answer.converged = int(grouping.labels.max()) + 1, grouping.converged
        answer.silhouette = None if width is None else rounded(width)
    if not brief:
        _, answer.low, answer.high = (None if value is None else rounded(value) for value in comparison.estimate())
        answer.series = series(comparison, find(scope, word))
        answer.percentile = percentile(comparison, word) if comparison.is_testable else None
    return answer


def _when(comparison: Comparison, word: str) -> When:
    """A published method compares the first period with the last, and leaves the date to the default's search."""
    setting = comparison.setting
    if not (setting.method.published and comparison.is_sure):
        return comparison.when()
    setting = Setting(setting.asked, drift_method(), setting.min_count)
    searched = compare(setting, find(setting.scope, word))
    return searched.when() if searched else When()
