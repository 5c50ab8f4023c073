"""Which words changed: the whole vocabulary, gated by evidence and ordered by size."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import msgspec
import numpy as np

from wordrift.compute.blas import one_blas_thread
from wordrift.errors import QueryError
from wordrift.query.change import wording
from wordrift.query.change.discoveries import DISCOVERY, candidate_hits, candidates, ranked, resorted
from wordrift.query.change.kinds import Labels, kind_named, kind_of, was_and_became
from wordrift.query.change.measuring.comparison import Comparison, compare
from wordrift.query.change.measuring.contrast import EARLIER, LATER
from wordrift.query.change.measuring.methods import Method, drift_method
from wordrift.query.change.measuring.scoring import rounded
from wordrift.query.change.measuring.setting import Setting
from wordrift.query.change.sweep import sweep
from wordrift.query.options import MIN_COUNT
from wordrift.query.results import Listing
from wordrift.query.scope import Scope
from wordrift.store.cache import cached

_LABELLED, _MOST_LABELLED = 50, 200  # rows of an answer that has no limit, and of any

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # what is being done, to how many words so far, of how many


@dataclass(kw_only=True)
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
    null_score: float
    was: str | None = None  # the labels of the clusters that lost most and gained most
    became: str | None = None
    compared: str  # "periods" or "groups"
    changed_after: str | None
    changed_by: str | None
    ended_after: str | None
    ended_by: str | None
    turning_point: str | None
    turning_after: str | None
    permuted: str


@dataclass
class Ranking:
    words: list[Ranked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    least_p: float = 1.0  # the smallest that any word could have reached
    is_all_repeats: bool = True  # whether every word is mostly in repeated sentences


def rank(
    scope: Scope,
    method: Method,
    min_count: int = MIN_COUNT,
    *,
    screen: str | None = None,
    keep: float = 1.0,
    kinds: Iterable[str] = (),
    sort: str = "rank",
    descending: bool = False,
    wanted: slice = slice(None),
    progress: Progress = lambda *_: None,
) -> Listing[Ranked]:
    """A row keeps the `rank` and `q` that it has among all kinds."""
    chosen = {kind_named(name) for names in kinds for name in names.split(",")}
    whole = ranking(scope, method, min_count, screen, keep, progress)
    rows = [row for row in whole.words if row.kind in chosen] if chosen else whole.words
    shown, room = resorted(rows, sort, descending)[wanted], _LABELLED if wanted.stop is None else _MOST_LABELLED
    found = [row for row in shown if row.q < DISCOVERY]
    _label(Setting(scope, method, min_count), found[:room], progress)
    if len(found) > room:
        whole.notes.append(f'"was" and "became" are given for {room} rows. Ask for others with --top and --offset.')
    return Listing(shown, total=len(rows), notes=whole.notes)


def ranking(
    scope: Scope,
    method: Method,
    min_count: int = MIN_COUNT,
    screen: str | None = None,
    keep: float = 1.0,
    progress: Progress = lambda *_: None,
) -> Ranking:
    """Of all words, with no `was` and `became`."""
    if not 0 < keep <= 1:
        raise QueryError("--keep is a fraction above 0 and up to 1.")

    key = scope.cache_key, method, min_count, screen, keep
    return _kept("rankings", key, Ranking, lambda: _rank(Setting(scope, method, min_count), screen, keep, progress))


def _kept(kind: str, key: object, shape: type[T], build: Callable[[], T]) -> T:
    stored = cached(kind, key, lambda: {"json": np.frombuffer(msgspec.json.encode(build()), np.uint8)})
    return msgspec.json.decode(stored["json"].data, type=shape)


def _label(setting: Setting, rows: list[Ranked], progress: Progress) -> None:
    """Apart from the ranking, since each word has to be clustered, and users may rename its clusters."""

    @one_blas_thread()
    def build() -> list[Labels]:
        found: list[Labels] = []
        for row in rows:
            comparison = compare(setting, candidate_hits(setting.scope, row.word))
            found.append(was_and_became(row.word, comparison) if comparison else (None, None))
            progress("Naming the changes", len(found), len(rows))
        return found

    scope = setting.asked
    key = scope.cache_key, scope.edits, setting.method, setting.min_count, [row.word for row in rows]
    for row, labels in zip(rows, _kept("labels", key, list[Labels], build) if rows else (), strict=True):
        row.was, row.became = labels


def _rank(setting: Setting, screen: str | None, keep: float, progress: Progress) -> Ranking:
    scope, method = setting.asked, setting.method
    words, notes = candidates(scope, setting.min_count), list(scope.timeline.notes)
    if screen:
        screened = _measure_all(scope, words, drift_method(screen), setting.min_count, progress).words
        screened.sort(key=lambda row: -abs(row.score))
        words = [row.word for row in screened[: math.ceil(keep * len(screened))]]
        notes.append(f"Screened by {screen}: {len(words):,} of {len(screened):,} words kept.")
    measured = _measure_all(scope, words, method, setting.min_count, progress)
    rows = ranked(
        measured.words,
        setting.min_count,
        size=lambda row: row.score if method.published else row.score - row.null_score,
        strength=lambda row: row.z,
        is_first=lambda row: row.kind == "meaning",
    )
    notes += measured.notes + wording.notes_on_units(setting, has_found=rows[0].q < DISCOVERY)
    if rows[0].q >= DISCOVERY and measured.least_p * len(rows) >= DISCOVERY:
        notes.append(wording.why_nothing_passes(setting, measured.least_p, len(rows), measured.is_all_repeats))
    return Ranking(rows, notes)


def _measure_all(scope: Scope, words: Sequence[str], method: Method, min_count: int, progress: Progress) -> Ranking:
    whole, done = Ranking(), 0
    job = partial(_measure, method, min_count)
    for part, size in sweep(scope, words, job, alone=bool(method.clusterer and method.clusterer.is_quadratic)):
        whole.words += part.words
        whole.notes = list(dict.fromkeys(whole.notes + part.notes))
        whole.least_p = min(whole.least_p, part.least_p)
        whole.is_all_repeats &= part.is_all_repeats
        progress("Comparing words", done := done + size, len(words))
    return whole


@one_blas_thread()
def _measure(method: Method, min_count: int, scope: Scope, words: Sequence[str]) -> Ranking:
    setting, part = Setting(scope, method, min_count), Ranking()
    for word in words:
        if comparison := compare(setting, candidate_hits(setting.scope, word)):
            part.words.append(_row(word, comparison))
            part.notes += wording.notes_on_method(comparison)
            part.least_p = min(part.least_p, comparison.contrast.test.least_p)
            part.is_all_repeats &= comparison.is_mostly_repeats
    return part


def _row(word: str, comparison: Comparison) -> Ranked:
    return Ranked(
        word=word,
        kind=kind_of(word, comparison),
        score=rounded(comparison.scoring.score),
        null_score=rounded(comparison.scoring.null_score),
        p=comparison.p,
        z=round(comparison.contrast.test.z, 2),
        n=comparison.scoring.n,
        earlier=comparison.name(EARLIER),
        later=comparison.name(LATER),
        usages_earlier=comparison.usages(EARLIER),
        usages_later=comparison.usages(LATER),
        compared=comparison.setting.chronology.compared,
        permuted=comparison.setting.permuted,
        **vars(comparison.when()),
    )
