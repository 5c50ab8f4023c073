"""Which words changed: the whole vocabulary, gated by evidence and ordered by size."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from wordrift.compute.arrays import Array
from wordrift.errors import QueryError, TooFewUsagesError, UnknownWordError
from wordrift.query.change.comparison import Comparison
from wordrift.query.change.drift import check_least, notes_on, rounded, significant
from wordrift.query.change.methods import Method
from wordrift.query.lookup import find, find_key
from wordrift.query.method_names import SCREENS
from wordrift.query.results import Listing, page
from wordrift.query.scope import Scope
from wordrift.query.word_classes import is_function_word
from wordrift.stats.evidence import false_discovery_rates
from wordrift.store.cache import cached
from wordrift.store.reading.ranges import UsageRanges

DISCOVERY = 0.05


@dataclass
class Ranked:
    word: str
    score: float
    p: float
    z: float
    n: int
    earlier: str
    later: str
    usages_earlier: int
    usages_later: int
    kind: str
    q: float = 1.0
    rank: int = 0


@dataclass
class _Ranking:
    words: list[Ranked]
    notes: list[str]


def rank(
    scope: Scope, method: Method, least: int, screen: str | None, keep: float, limit: int | None, offset: int
) -> Listing[Ranked]:
    check_least(least)
    if screen not in (None, *SCREENS) or not 0 < keep <= 1:
        raise QueryError(f"--screen is one of {', '.join(SCREENS)}, and --keep a fraction above 0 and up to 1.")
    wanted = page(limit, offset)

    def build() -> dict[str, Array]:
        return {"json": np.frombuffer(msgspec.json.encode(_rank(scope, method, least, screen, keep)), np.uint8)}

    stored = cached("rankings", (scope.cache_key, method, least, screen, keep), build)["json"]
    ranking = msgspec.json.decode(stored.data, type=_Ranking)
    return Listing(ranking.words[wanted], total=len(ranking.words), notes=ranking.notes)


def candidates(scope: Scope, least: int) -> list[str]:
    """The words, or lemmas, that may have enough usages in two periods."""
    vocabulary = scope.vocabulary
    if (listed := scope.snapshot.settings.words) is not None:
        return list(listed)
    if scope.lemma:
        names, words = vocabulary.lemmas
        totals: dict[str, int] = {}
        for name, count in zip(names, vocabulary.counts[words].tolist(), strict=True):
            totals[name] = totals.get(name, 0) + count
        return [name for name, total in totals.items() if total >= 2 * least]
    return [vocabulary.words[number] for number in np.flatnonzero(vocabulary.counts >= 2 * least).tolist()]


def candidate_hits(scope: Scope, word: str) -> UsageRanges:
    if scope.snapshot.settings.words is not None:  # as the user typed them: phrases too, and perhaps absent
        with suppress(UnknownWordError):
            return find(scope, word)
    return find_key(scope, word)


def _rank(scope: Scope, method: Method, least: int, screen: str | None, keep: float) -> _Ranking:
    words, notes = candidates(scope, least), list(scope.timeline.notes)
    if screen:
        screened = sorted(_measure_all(scope, words, Method(screen), least).words, key=lambda row: -abs(row.score))
        words = [row.word for row in screened[: math.ceil(keep * len(screened))]]
        notes.append(f"Screened by {screen}: {len(words):,} of {len(screened):,} words kept.")
    measured = _measure_all(scope, words, method, least)
    if not (rows := measured.words):
        raise TooFewUsagesError(
            f"No word has {least} usages in each of two periods. Try other --periods or a lower --min-count."
        )
    rates = false_discovery_rates(np.array([row.p for row in rows])).tolist()
    rows = [replace(row, p=significant(row.p), q=significant(q)) for row, q in zip(rows, rates, strict=True)]
    rows.sort(key=lambda row: (0, -row.score, row.word) if row.q < DISCOVERY else (1, row.p, -row.z, row.word))
    for place, row in enumerate(rows, 1):
        row.rank = place
    return _Ranking(rows, notes + measured.notes)


def _measure_all(scope: Scope, words: Sequence[str], method: Method, least: int) -> _Ranking:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return _measure(scope, words, method, least)


def _measure(scope: Scope, words: Sequence[str], method: Method, least: int) -> _Ranking:
    rows = []
    notes: dict[str, None] = {}
    for word in words:
        comparison = Comparison(scope, candidate_hits(scope, word), method, least)
        if comparison.is_possible:
            p, z = comparison.evidence()
            ends = [comparison.periods[0], comparison.periods[-1]]
            earlier, later = (scope.labels[period] for period in ends)
            before, after = comparison.counts[ends].tolist()
            kind = _kind(comparison, word)
            rows.append(
                Ranked(
                    word,
                    rounded(comparison.score),
                    p,
                    round(z, 2),
                    comparison.size,
                    earlier,
                    later,
                    before,
                    after,
                    kind,
                )
            )
            notes |= dict.fromkeys(notes_on(comparison))
    return _Ranking(rows, list(notes))


def _kind(comparison: Comparison, word: str) -> str:
    scope, sample = comparison.scope, comparison.sample
    if is_function_word(scope, word):
        return "function"
    if any(map(str.isdigit, word)):
        return "number"
    if word.isascii() and (len(word) < 3 or "." in word):
        return "abbreviation"
    inner = sample[sample.starts > 1][::4]
    capitals = [form[0].isupper() for form in inner.forms]
    return "name" if capitals and np.mean(capitals) > 0.8 and scope.language not in ("de", "lb") else "content"
