"""Seeded samples in which no document dominates and no sentence counts twice."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from wordrift.compute.arrays import Array, ramps, rank_in_group
from wordrift.query.hits import Hits
from wordrift.query.usage_set import UsageSet

if TYPE_CHECKING:
    from wordrift.query.scope import Scope, State

# Up to this many usages a period are all looked at, so the sample does not depend on the index's layout.
_CANDIDATES = 1000
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def scramble(values: Array, seed: int) -> Array:
    """A seeded hash of 64-bit numbers (the finaliser of SplitMix64)."""
    mixed: Array = values + np.uint64((seed + 1) * int(_GOLDEN) % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed


def shuffled(usages: UsageSet, seed: int) -> UsageSet:
    """In a random order that depends on the usages' ids and not on their rows."""
    return usages[np.argsort(scramble(usages.documents + usages.offsets.astype(np.uint64) * _GOLDEN, seed))]


def plain_sample(scope: "Scope", hits: Hits, most: int, periods: Sequence[int] | None = None) -> UsageSet:
    """Up to `most` usages at random, with equal room for each period."""
    periods = np.unique(hits.periods).tolist() if periods is None else periods
    counts = np.sort([hits.sizes[hits.periods == period].sum() for period in periods])
    # What thin periods leave unused goes to the others.
    rooms = (most - np.cumsum(counts) + counts) // np.arange(len(counts), 0, -1)
    room = max(1, int(rooms[counts > rooms][0])) if (counts > rooms).any() else most
    usages = shuffled(hits.draw(periods, max(room, _CANDIDATES * 2 // max(2, len(periods))), scope.seed), scope.seed)
    return usages[rank_in_group(usages.periods) < room]


def fair_sample(scope: "Scope", hits: Hits, periods: Sequence[int], most: int, least: int) -> UsageSet:
    """Up to `most` usages for each period, by period and then in rounds that take one from each document.

    So any first few of a period are as spread over documents as they can be. A document gives at most three
    times as many usages as the median document, unless the period would then have fewer than `least`.
    """
    usages = shuffled(hits.draw(periods, _CANDIDATES, scope.seed), scope.seed)
    period = usages.periods.astype(np.uint64)
    contexts = usages.numbers("sentences", "digest") + (usages.starts + (period << np.uint64(32))) * _GOLDEN
    distinct = np.sort(np.unique(contexts, return_index=True)[1])
    rounds = rank_in_group((scope.units(usages) + period * _GOLDEN)[distinct])
    chosen = []
    for number in periods:
        own = np.flatnonzero(usages.periods[distinct] == number)
        own = own[np.argsort(rounds[own], kind="stable")]
        units_left = np.bincount(rounds[own], minlength=1)
        median = np.count_nonzero(units_left * 2 > units_left[0])
        chosen.append(own[: min(most, max(least, units_left[: 3 * median].sum()))])
    return usages[distinct[np.concatenate(chosen)]]


def spread_over_words(state: "State", most: int = 4000) -> UsageSet:
    """A few usages each of words from all over the vocabulary."""
    snapshot, vocabulary = state.snapshot, state.vocabulary
    chosen = np.zeros(len(vocabulary.words), bool)
    chosen[:: max(1, len(chosen) * 2 // most)] = True
    rows, words = [], []
    for number, segment in enumerate(snapshot.segments):
        own = np.flatnonzero(chosen[vocabulary.numbers_in(number)])
        sizes = np.diff(segment.word_rows)[own].clip(max=3)
        rows.append(snapshot.bases[number] + np.repeat(segment.word_rows[own], sizes) + ramps(sizes))
        words.append(np.repeat(vocabulary.numbers_in(number)[own], sizes))
    usages = UsageSet(snapshot, np.concatenate(rows))
    order = usages.date_order()
    return usages[order[rank_in_group(np.concatenate(words)[order]) < 3]]
