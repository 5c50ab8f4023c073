"""Which words changed: the whole vocabulary, gated by evidence and ordered by size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from wordrift.compute.arrays import Array
from wordrift.compute.blas import one_blas_thread
from wordrift.errors import QueryError
from wordrift.query.change.comparison import Comparison
from wordrift.query.change.discoveries import candidate_hits, candidates, ranked
from wordrift.query.change.drift import notes_on, rounded
from wordrift.query.change.methods import Method, drift_method
from wordrift.query.options import MIN_COUNT
from wordrift.query.results import Listing
from wordrift.query.scope import Scope
from wordrift.query.word_classes import is_function_word
from wordrift.store.cache import cached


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
    scope: Scope,
    method: Method,
    min_count: int = MIN_COUNT,
    *,
    screen: str | None = None,
    keep: float = 1.0,
    wanted: slice = slice(None),
) -> Listing[Ranked]:
    if not 0 < keep <= 1:
        raise QueryError("--keep is a fraction above 0 and up to 1.")

    def build() -> dict[str, Array]:
        return {"json": np.frombuffer(msgspec.json.encode(_rank(scope, method, min_count, screen, keep)), np.uint8)}

    stored = cached("rankings", (scope.cache_key, method, min_count, screen, keep), build)["json"]
    ranking = msgspec.json.decode(stored.data, type=_Ranking)
    return Listing(ranking.words[wanted], total=len(ranking.words), notes=ranking.notes)


def _rank(scope: Scope, method: Method, min_count: int, screen: str | None, keep: float) -> _Ranking:
    words, notes = candidates(scope, min_count), list(scope.timeline.notes)
    if screen:
        screened = sorted(
            _measure_all(scope, words, drift_method(screen), min_count).words, key=lambda row: -abs(row.score)
        )
        words = [row.word for row in screened[: math.ceil(keep * len(screened))]]
        notes.append(f"Screened by {screen}: {len(words):,} of {len(screened):,} words kept.")
    measured = _measure_all(scope, words, method, min_count)
    rows = ranked(measured.words, min_count, size=lambda row: row.score, strength=lambda row: row.z)
    return _Ranking(rows, notes + measured.notes)


@one_blas_thread()
def _measure_all(scope: Scope, words: Sequence[str], method: Method, min_count: int) -> _Ranking:
    rows = []
    notes: dict[str, None] = {}
    for word in words:
        comparison = Comparison(scope, candidate_hits(scope, word), method, min_count)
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
