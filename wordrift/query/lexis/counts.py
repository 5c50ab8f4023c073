"""The running text under a question's options, and how often each word occurs in each period."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import xxhash

from wordrift.compute.arrays import Array, starts_of
from wordrift.errors import QueryError
from wordrift.query.grammar.tags import TAGS, has_tags, tag_test, tags_of
from wordrift.query.scope import Scope
from wordrift.store.cache import cached
from wordrift.store.reading.running_text import Counted, RunningText, Tally, keeping, running_text
from wordrift.store.reading.usages import Usages


class PeriodSums:
    """Each entry's count in one period, or from one on. Asking in the order of time reads each tally once."""

    def __init__(self, tallies: list[Tally], size: int) -> None:
        self._tallies = tallies
        self.totals = np.zeros(size, np.int64)
        self.first_periods, self.last_periods = np.full(size, len(tallies)), np.zeros(size, np.int64)
        for number, tally in enumerate(tallies):
            self.totals[tally.entries] += tally.counts
            self.first_periods[tally.entries] = self.first_periods[tally.entries].clip(max=number)
            self.last_periods[tally.entries] = number
        self._start, self._remaining = 0, self.totals.copy()

    def within(self, periods: slice) -> Array:
        """The array is good until the next call."""
        if periods.stop is not None:
            counts, tally = np.zeros_like(self.totals), self._tallies[periods.start]
            counts[tally.entries] = tally.counts
            return counts
        if periods.start < self._start:
            self._start, self._remaining = 0, self.totals.copy()
        for tally in self._tallies[self._start : periods.start]:
            self._remaining[tally.entries] -= tally.counts
        self._start = periods.start
        return self._remaining


def text_of(scope: Scope) -> RunningText:
    """Words, lemmas or written forms, without those that `exclude`, `pos` or `exclude_names` leave out."""
    snapshot, counted = scope.snapshot, _counted(scope)
    text = snapshot.kept(running_text, counted)
    if scope.exclude_names and not has_tags(snapshot):
        raise QueryError("--exclude-names needs parts of speech here, and this index has none.")
    if scope.pos or scope.exclude_names:
        has_pos = tag_test(snapshot, scope.pos) if scope.pos else None

        def passes(usages: Usages) -> Array:
            passed = has_pos(usages) if has_pos else np.ones(len(usages), bool)
            return passed & (tags_of(usages) != TAGS.index("PROPN")) if scope.exclude_names else passed

        key = snapshot.manifest, counted, scope.pos, scope.exclude_names
        kept = cached("tagged-text", key, lambda: {"entries": keeping(text, snapshot, passes)})
        text = replace(text, entries=kept["entries"])
    return text.without(scope.excluded_rows)


def period_tallies(scope: Scope, text: RunningText) -> list[Tally]:
    """`text` is `text_of(scope)`."""
    periods = scope.timeline.part_periods

    def build() -> dict[str, Array]:
        order = np.argsort(periods, kind="stable")
        bounds = periods[order].searchsorted(np.arange(len(scope.labels) + 1))
        tallies = [text.in_parts(order[first:stop]) for first, stop in pairwise(bounds)]
        entries, counts = (np.concatenate(column) for column in zip(*tallies, strict=True))
        return {"entries": entries, "counts": counts, "bounds": starts_of(np.array([len(t.counts) for t in tallies]))}

    division = len(scope.labels), xxhash.xxh3_128_hexdigest(periods.tobytes())
    key = scope.snapshot.manifest, scope.edits.excluded, _counted(scope), scope.pos, scope.exclude_names, division
    arrays = cached("period-counts", key, build)
    return [Tally(arrays["entries"][a:b], arrays["counts"][a:b]) for a, b in pairwise(arrays["bounds"].tolist())]


def _counted(scope: Scope) -> Counted:
    return "lemma" if scope.lemma else "form" if scope.case_sensitive else "word"
