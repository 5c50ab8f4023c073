"""For every word, the division of the corpus across which its rate differs most, and how sure a difference is."""

from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array
from wordrift.errors import TooFewUsagesError
from wordrift.query.lexis.counts import PeriodSums, period_tallies
from wordrift.query.scope import Scope
from wordrift.stats import keyness
from wordrift.stats.evidence import false_discovery_rates
from wordrift.store.reading.running_text import RunningText

_SURE = 0.01  # the p of one cut


class Differences(NamedTuple):
    """The arrays have an item for each entry of the running text. One that was not tested has a q of NaN."""

    contrasts: list[slice]  # the periods after a cut in time, or one group
    best: Array  # its contrast
    before: Array
    after: Array
    q: Array
    documents: Array
    first_parts: Array  # of its earliest and latest document
    last_parts: Array
    first_periods: Array  # not those of the parts, where a `period` column's values overlap in time
    last_periods: Array


def differences(scope: Scope, text: RunningText, period: str | None, min_count: int) -> Differences:
    contrasts, size = _contrasts(scope, period), len(text.names)
    sums = PeriodSums(period_tallies(scope, text), size)
    totals = sums.totals
    tested = np.flatnonzero(totals >= min_count)
    if (listed := scope.snapshot.settings.words) is not None:  # only these are counted in full
        tested = tested[np.array([text.names[entry].lower() in listed for entry in tested.tolist()], bool)]

    documents, parts = _in_date_order(scope)
    by_document = keyness.Scatter(totals, _lengths(scope, documents))
    first, last = np.full(size, len(parts) - 1), np.zeros(size, np.int64)
    for numbers, entries, counts in text.by_group(documents):
        by_document.add(numbers, entries, counts)
        np.minimum.at(first, entries, numbers)
        np.maximum.at(last, entries, numbers)

    best, after = np.zeros(size, np.int64), np.zeros(size, np.int64)
    log_p, strongest, words = np.zeros(len(tested)), np.full(len(tested), -np.inf), scope.timeline.words
    for number, contrast in enumerate(contrasts):
        is_after = _is_after(scope, contrast)
        by_unit = scope.unit not in (None, "document")
        scatter, sides = _by_unit(scope, text, totals, is_after) if by_unit else (by_document, is_after[parts])
        counts = sums.within(contrast)[tested]
        logs = keyness.log_p(scatter, tested, counts, sides)
        log_p = np.minimum(log_p, logs)
        strength = -np.exp(logs)
        if not scope.timeline.is_grouped:
            # The surest cut is often where one stray usage lies. Of the sure ones, take that where the rate steps.
            steps = keyness.log_likelihood(totals[tested], counts, words[contrast].sum() / words.sum())
            strength = np.where(logs < np.log(_SURE), steps, strength)
        better = np.flatnonzero(strength > strongest)
        strongest[better], best[tested[better]], after[tested[better]] = strength[better], number, counts[better]
    q = np.full(size, np.nan)
    q[tested] = false_discovery_rates((np.exp(log_p) * len(contrasts)).clip(1e-300, 1))
    edges = parts[first], parts[last], sums.first_periods, sums.last_periods
    return Differences(contrasts, best, totals - after, after, q, by_document.documents, *edges)


def _contrasts(scope: Scope, period: str | None) -> list[slice]:
    timeline = scope.timeline
    words, documents = timeline.words, timeline.documents
    if np.count_nonzero(words) < 2:
        raise TooFewUsagesError("trends compares periods, and fewer than two have text. Try other --periods.")
    if period is not None:
        starts = [scope.period_number(period)]
    elif timeline.is_grouped and np.count_nonzero(words) > 2:
        starts = np.flatnonzero(words).tolist()
    else:
        starts = keyness.cuts(words).tolist()
    sides = [slice(start, start + 1 if timeline.is_grouped else None) for start in starts]
    most = documents.sum() - keyness.MIN_DOCUMENTS
    sides = [side for side in sides if keyness.MIN_DOCUMENTS <= documents[side].sum() <= most]
    if not sides:
        held = ", ".join(f"{label} has {count:,}" for label, count in zip(scope.labels[:6], documents, strict=False))
        raise TooFewUsagesError(
            f"trends compares documents, and needs {keyness.MIN_DOCUMENTS} on each side: {held}. Try other --periods."
        )
    return sides


def _is_after(scope: Scope, periods: slice) -> Array:
    return np.isin(scope.timeline.part_periods, np.arange(len(scope.labels))[periods])


def _in_date_order(scope: Scope) -> tuple[Array, Array]:
    """Each part's document, numbered by date, or -1 outside the periods; and a part of each document."""
    documents = scope.documents
    parts = np.flatnonzero(scope.timeline.part_periods >= 0)
    parts = parts[np.lexsort([documents.keys[parts], documents.last_days[parts], documents.first_days[parts]])]
    opens = np.append(True, documents.keys[parts[1:]] != documents.keys[parts[:-1]])
    numbers = np.full(len(documents.keys), -1)
    numbers[parts] = np.cumsum(opens) - 1
    return numbers, parts[opens]


def _by_unit(scope: Scope, text: RunningText, totals: Array, is_after: Array) -> tuple[keyness.Scatter, Array]:
    """With each unit's documents on one side taken as one, and the side of each."""
    dated = scope.timeline.part_periods >= 0
    units = np.unique(scope.timeline.units(scope.unit)[dated], return_inverse=True)[1]
    groups = np.full(len(dated), -1)
    halves, groups[dated] = np.unique(2 * units + is_after[dated], return_inverse=True)
    scatter = keyness.Scatter(totals, _lengths(scope, groups))
    for batch in text.by_group(groups):
        scatter.add(*batch)
    return scatter, halves % 2 == 1


def _lengths(scope: Scope, groups: Array) -> Array:
    return np.bincount(groups[groups >= 0], scope.documents.words[groups >= 0])
