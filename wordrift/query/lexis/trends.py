"""The words that are new, rising, falling or lost; or, between groups, the key words."""

from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Literal, NamedTuple, get_args

import msgspec
import numpy as np

from wordrift.compute.arrays import Array, starts_of
from wordrift.query.change.discoveries import DISCOVERY
from wordrift.query.lexis.contrasts import differences
from wordrift.query.lexis.counts import PeriodSums, period_tallies, text_of
from wordrift.query.lexis.replacements import stand_ins
from wordrift.query.lookup import word_list_notes
from wordrift.query.results import Listing, page, per_million
from wordrift.query.scope import Scope
from wordrift.stats.keyness import log_ratio
from wordrift.store.cache import cached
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


class _Changes(NamedTuple):
    """An item for each word that was tested, best first."""

    entries: Array
    kinds: Array  # places in KINDS
    q: Array
    periods: Array
    before: Array
    after: Array
    words_before: Array
    words_after: Array
    documents: Array
    first_parts: Array
    last_parts: Array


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
    key, wanted = (scope.cache_key, period, min_count), page(limit, offset)
    changes = _Changes(**cached("trends", key, lambda: _changes(scope, period, min_count)._asdict()))
    passes = changes.q <= max_q
    listed = np.flatnonzero(passes if trend is None else passes & (changes.kinds == KINDS.index(trend)))

    def describe() -> dict[str, Array]:
        rows = _rows(scope, _Changes(*(column[listed[wanted]] for column in changes)))
        _name_stand_ins(scope, [row for row in rows if row.trend in ("new", "lost")])
        return {"json": np.frombuffer(msgspec.json.encode(rows), np.uint8)}

    rows = msgspec.json.decode(
        cached("trend-page", (key, max_q, trend, wanted), describe)["json"].data, type=list[Trend]
    )
    notes = _notes(scope)
    if not passes.any():
        pooled = f", pooled by {scope.unit}," if scope.unit else ""
        notes.append(
            f"{scope.timeline.documents.sum():,} documents{pooled} show no change at q < {max_q} in any of the "
            f"{len(passes):,} words with {min_count} usages. --max-q 1 lists them all."
        )
    return Listing(rows, total=len(listed), notes=notes)


def _notes(scope: Scope) -> list[str]:
    notes = scope.timeline.notes + word_list_notes(scope, "only those words are tested")
    if scope.exclude_names:
        every, kept = (
            sum(int(tally.counts.sum()) for tally in period_tallies(each, text_of(each)))
            for each in (replace(scope, exclude_names=False), scope)
        )
        notes.append(
            f"--exclude-names left out {every - kept:,} of {every:,} usages, which are tagged as proper nouns."
        )
    if scope.timeline.is_grouped:
        notes.append(
            "Between groups, after is the group under `period` and before is all the others. "
            "A new word occurs only in that group, and a lost one never does."
        )
    return notes


def _name_stand_ins(scope: Scope, rows: list[Trend]) -> None:
    """Only a word with a few usages where the other has none can have stood in for it."""
    if not rows:
        return
    rows.sort(key=lambda row: scope.labels.index(row.period))
    text = text_of(scope)
    sums = PeriodSums(period_tallies(scope, text), len(text.names))
    entry_of, starts = cache(text.entry_of), [scope.labels.index(row.period) for row in rows]

    @lru_cache(maxsize=1)
    def counts_after(start: int) -> Array:
        return sums.within(slice(start, start + 1 if scope.timeline.is_grouped else None))

    def is_there(place: int, word: str) -> bool:
        if (entry := entry_of(word)) is None:
            return False
        after = counts_after(starts[place])[entry]
        return bool((after if rows[place].trend == "lost" else sums.totals[entry] - after) >= _STAND_IN_USAGES)

    for row, words in zip(rows, stand_ins(scope, [row.word for row in rows], is_there), strict=True):
        (row.forerunners if row.trend == "new" else row.successors).extend(words)


def _changes(scope: Scope, period: str | None, min_count: int) -> _Changes:
    found = differences(scope, text_of(scope), period, min_count)
    entries = np.flatnonzero(found.q >= 0)
    timeline, passed = scope.timeline, starts_of(scope.timeline.words)
    before, after, best = found.before[entries], found.after[entries], found.best[entries]
    first, last = found.first_parts[entries], found.last_parts[entries]
    starts = np.array([contrast.start for contrast in found.contrasts])[best]
    words_after = timeline.words[starts] if timeline.is_grouped else passed[-1] - passed[starts]
    rises = after * (passed[-1] - words_after) > before * words_after
    if period is None and not timeline.is_grouped:
        # Only a few cuts were tested, but a silence has an exact edge: the first period with text beyond it.
        opening, closing = found.first_periods[entries], passed[found.last_periods[entries] + 1]
        is_new = rises & ((before == 0) | (passed[opening] >= _SILENCE * passed[-1]))
        is_lost = ~rises & ((after == 0) | (closing <= (1 - _SILENCE) * passed[-1]))
        starts = np.select([is_new, is_lost], [opening, passed.searchsorted(closing, "right") - 1], starts)
        totals, words_after = before + after, passed[-1] - passed[starts]
        after = np.select([is_new, is_lost], [totals, 0], after)
        before = totals - after
    words_before = passed[-1] - words_after
    kinds = np.select([before == 0, rises, after > 0], [0, 1, 2], 3)
    q, documents = found.q[entries], found.documents[entries]
    # A few documents can give a word any ratio. So for the order, its usages count as one for each document.
    weights = documents / (before + after)
    sizes = np.abs(log_ratio(before * weights, words_before, after * weights, words_after))
    order = np.lexsort([-(before + after), (sizes * np.log(q)).round(6), q.clip(min=DISCOVERY)])
    columns = entries, kinds, q, starts, before, after, words_before, words_after, documents, first, last
    return _Changes(*(column[order] for column in columns))


def _rows(scope: Scope, changes: _Changes) -> list[Trend]:
    names, parts = text_of(scope).names, np.union1d(changes.first_parts, changes.last_parts).tolist()
    dates = {part: date_of(scope.snapshot, part) for part in parts}
    columns = (
        [names[entry] for entry in changes.entries.tolist()],
        [KINDS[kind] for kind in changes.kinds.tolist()],
        log_ratio(changes.before, changes.words_before, changes.after, changes.words_after).round(2).tolist(),
        [float(f"{q:.3g}") for q in changes.q.tolist()],
        [scope.labels[period] for period in changes.periods.tolist()],
        changes.before.tolist(),
        changes.after.tolist(),
        map(per_million, changes.before.tolist(), changes.words_before.tolist()),
        map(per_million, changes.after.tolist(), changes.words_after.tolist()),
        changes.documents.tolist(),
        map(dates.get, changes.first_parts.tolist()),
        map(dates.get, changes.last_parts.tolist()),
    )
    return list(map(Trend, *columns))
