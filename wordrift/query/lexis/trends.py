"""The words that are new, rising, falling or lost; or, between groups, the key words."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Literal, get_args

import msgspec
import numpy as np

from wordrift.compute.arrays import Array, starts_of
from wordrift.query.change.discoveries import DISCOVERY
from wordrift.query.lexis.contrasts import Differences, differences, summed
from wordrift.query.lexis.counts import period_tallies, text_of
from wordrift.query.lexis.replacements import stand_ins
from wordrift.query.results import Listing, page, per_million
from wordrift.query.scope import Scope
from wordrift.stats.keyness import log_ratio
from wordrift.store.cache import cached
from wordrift.store.reading.running_text import RunningText
from wordrift.store.reading.usages import date_of

Kind = Literal["new", "rising", "falling", "lost"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_STAND_IN_USAGES = 5
# A word is new, too, if this share of the text passed before its first usage; lost, if as much came after its last.
_SILENCE = 0.25


@dataclass
class Trend:
    """Between groups, "after" is the group that `period` names, and "before" is all the others."""

    word: str
    trend: Kind
    log_ratio: float  # how many times its rate doubled
    q: float
    period: str  # the first after the change
    usages_before: int
    usages_after: int
    per_million_before: float | None
    per_million_after: float | None
    documents: int
    first: str  # the dates of its first and last usage
    last: str
    forerunners: list[str] = field(default_factory=list)  # of a new word
    successors: list[str] = field(default_factory=list)  # of a lost word


@dataclass
class _Trends:
    rows: list[Trend]
    total: int
    notes: list[str]


def trends(
    scope: Scope,
    *,
    trend: Kind | None,
    period: str | None,
    min_count: int,
    max_q: float,
    limit: int | None,
    offset: int,
) -> Listing[Trend]:
    """Those with q < 0.05 by the size of the change times its evidence, then any others that `max_q` lets in."""
    wanted, key = page(limit, offset), (scope.cache_key, period, min_count, max_q)

    def cut() -> _Trends:
        whole = _kept(key, lambda: _trends(scope, period, min_count, max_q))
        rows = [row for row in whole.rows if trend in (None, row.trend)]
        _name_stand_ins(scope, [row for row in rows[wanted] if row.trend in ("new", "lost")])
        return _Trends(rows[wanted], len(rows), whole.notes)

    found = _kept((key, trend, wanted), cut)
    return Listing(found.rows, total=found.total, notes=found.notes)


def _kept(key: object, compute: Callable[[], _Trends]) -> _Trends:
    stored = cached("trends", key, lambda: {"json": np.frombuffer(msgspec.json.encode(compute()), np.uint8)})
    return msgspec.json.decode(stored["json"].data, type=_Trends)


def _trends(scope: Scope, period: str | None, min_count: int, max_q: float) -> _Trends:
    text = text_of(scope)
    found = differences(scope, text, period, min_count)
    entries = np.flatnonzero(found.q <= max_q)
    rows = _rows(scope, text, found, entries, may_move=period is None)
    notes = list(scope.timeline.notes)
    if scope.exclude_names:
        with_names = replace(scope, exclude_names=False)
        every = sum(int(tally.counts.sum()) for tally in period_tallies(with_names, text_of(with_names)))
        names = every - int(found.before.sum() + found.after.sum())
        notes.append(f"--exclude-names left out {names:,} of {every:,} usages, which are tagged as proper nouns.")
    if scope.timeline.is_grouped:
        notes.append(
            "Between groups, after is the group under `period` and before is all the others. "
            "A new word occurs only in that group, and a lost one never does."
        )
    if not rows:
        tested, documents = np.count_nonzero(found.q >= 0), scope.timeline.documents.sum()
        pooled = f", pooled by {scope.unit}," if scope.unit else ""
        notes.append(
            f"{documents:,} documents{pooled} show no change at q < {max_q} in any of the {tested:,} words with "
            f"{min_count} usages. --max-q 1 lists them all."
        )
    return _Trends(rows, len(rows), notes)


def _name_stand_ins(scope: Scope, rows: list[Trend]) -> None:
    """Only a word with a few usages where the other has none can have stood in for it."""
    if not rows:
        return
    rows.sort(key=lambda row: row.period)
    text = text_of(scope)
    tallies = period_tallies(scope, text)
    entry_of, starts = cache(text.entry_of), [scope.labels.index(row.period) for row in rows]
    totals = summed(tallies, len(text.names))

    @lru_cache(maxsize=1)
    def counts_after(start: int) -> Array:
        return summed(tallies[start : start + 1 if scope.timeline.is_grouped else None], len(totals))

    def is_there(place: int, word: str) -> bool:
        if (entry := entry_of(word)) is None:
            return False
        after = counts_after(starts[place])[entry]
        return bool((after if rows[place].trend == "lost" else totals[entry] - after) >= _STAND_IN_USAGES)

    for row, words in zip(rows, stand_ins(scope, [row.word for row in rows], is_there), strict=True):
        (row.forerunners if row.trend == "new" else row.successors).extend(words)


def _rows(scope: Scope, text: RunningText, found: Differences, entries: Array, may_move: bool) -> list[Trend]:
    timeline, passed = scope.timeline, starts_of(scope.timeline.words)
    before, after, best = found.before[entries], found.after[entries], found.best[entries]
    first, last = found.first_parts[entries], found.last_parts[entries]
    starts = np.array([contrast.start for contrast in found.contrasts])[best]
    words_after = timeline.words[starts] if timeline.is_grouped else passed[-1] - passed[starts]
    rises = after * (passed[-1] - words_after) > before * words_after
    if may_move and not timeline.is_grouped and not scope.shuffle_dates:
        # Only a few cuts were tested, but a silence has an exact edge: the first period with text beyond it.
        opening, closing = timeline.part_periods[first], passed[timeline.part_periods[last] + 1]
        is_new = rises & ((before == 0) | (passed[opening] >= _SILENCE * passed[-1]))
        is_lost = ~rises & ((after == 0) | (closing <= (1 - _SILENCE) * passed[-1]))
        starts = np.select([is_new, is_lost], [opening, passed.searchsorted(closing, "right") - 1], starts)
        totals, words_after = before + after, passed[-1] - passed[starts]
        after = np.select([is_new, is_lost], [totals, 0], after)
        before = totals - after
    words_before = passed[-1] - words_after
    kinds = np.select([before == 0, after == 0, rises], ["new", "lost", "rising"], "falling")
    dates = {part: date_of(scope.snapshot, part) for part in np.union1d(first, last).tolist()}
    columns = (
        [text.names[entry] for entry in entries.tolist()],
        kinds.tolist(),
        log_ratio(before, words_before, after, words_after).round(2).tolist(),
        [float(f"{q:.3g}") for q in found.q[entries].tolist()],
        [scope.labels[start] for start in starts.tolist()],
        before.tolist(),
        after.tolist(),
        map(per_million, before.tolist(), words_before.tolist()),
        map(per_million, after.tolist(), words_after.tolist()),
        found.documents[entries].tolist(),
        map(dates.get, first.tolist()),
        map(dates.get, last.tolist()),
    )
    rows = list(map(Trend, *columns))
    # A few documents can give a word any ratio. So for the order, its usages count as one for each document.
    weights = found.documents[entries] / (before + after)
    sizes = np.abs(log_ratio(before * weights, words_before, after * weights, words_after))
    q = found.q[entries]
    order = np.lexsort([-(before + after), (sizes * np.log(q)).round(6), q.clip(min=DISCOVERY)])
    return [rows[place] for place in order.tolist()]
