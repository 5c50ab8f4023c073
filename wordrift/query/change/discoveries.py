"""What every ranking of the vocabulary does: choose the words to test, correct for their number, and sort them."""

from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import Protocol, TypeVar

import numpy as np

from wordrift.errors import TooFewUsagesError, UnknownWordError, counted
from wordrift.query.lookup import find, find_key
from wordrift.query.scope import Scope
from wordrift.stats.evidence import false_discovery_rates
from wordrift.store.reading.ranges import UsageRanges

DISCOVERY = 0.05


class Tested(Protocol):
    word: str
    p: float
    q: float
    rank: int


T = TypeVar("T", bound=Tested)


def candidates(scope: Scope, min_count: int) -> list[str]:
    """The words, or lemmas, that may have enough usages in two periods."""
    vocabulary = scope.vocabulary
    if (listed := scope.snapshot.settings.words) is not None:
        return list(listed)
    if scope.lemma:
        names, words = vocabulary.lemmas
        totals: dict[str, int] = {}
        for name, count in zip(names, vocabulary.counts[words].tolist(), strict=True):
            totals[name] = totals.get(name, 0) + count
        return [name for name, total in totals.items() if total >= 2 * min_count]
    return [vocabulary.words[number] for number in np.flatnonzero(vocabulary.counts >= 2 * min_count).tolist()]


def candidate_hits(scope: Scope, word: str) -> UsageRanges:
    if scope.snapshot.settings.words is not None:  # as the user typed them: phrases too, and perhaps absent
        with suppress(UnknownWordError):
            return find(scope, word)
    return find_key(scope, word)


def ranked(
    rows: list[T],
    min_count: int,
    size: Callable[[T], float],
    strength: Callable[[T], float],
    is_first: Callable[[T], bool] = lambda _: True,
) -> list[T]:
    """With `q` and `rank` filled in: the discoveries by `size`, then the rest by p and, where that ties, `strength`.

    Discoveries for which `is_first` holds go before the others.
    """
    if not rows:
        raise TooFewUsagesError(
            f"No word has {counted(min_count, 'usage')}, in different sentences, on each side of a comparison. "
            "Try other --periods or a lower --min-count."
        )
    for row, q in zip(rows, false_discovery_rates(np.array([row.p for row in rows])).tolist(), strict=True):
        row.p, row.q = significant(row.p), significant(q)
    found = sorted(
        (row for row in rows if row.q < DISCOVERY), key=lambda row: (not is_first(row), -size(row), row.word)
    )
    rest = sorted((row for row in rows if row.q >= DISCOVERY), key=lambda row: (row.p, -strength(row), row.word))
    for place, row in enumerate(found + rest, 1):
        row.rank = place
    return found + rest


def resorted(rows: list[T], sort: str, descending: bool) -> list[T]:
    """Rows that tie stay in the order of their ranks."""
    return sorted(rows, key=attrgetter(sort), reverse=descending)


def significant(value: float) -> float:
    return float(f"{value:.3g}")
