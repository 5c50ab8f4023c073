"""Seeded samples of a word's usages."""

from collections.abc import Sequence

import numpy as np

from wordrift.compute.arrays import rank_in_group
from wordrift.query.scope import Scope
from wordrift.stats.samples import equal_room, in_rounds, pair_keys, scramble
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

# Up to this many usages a period are all looked at, so the sample does not depend on the index's layout.
_CANDIDATES = 1000


def shuffled(usages: Usages, seed: int) -> Usages:
    """In a random order that depends on the usages' ids and not on their rows."""
    return usages[np.argsort(scramble(pair_keys(usages.documents, usages.offsets), seed))]


def plain_sample(scope: Scope, hits: UsageRanges, size: int, periods: Sequence[int] | None = None) -> Usages:
    """Up to `size` usages at random, with equal room for each period."""
    periods = np.unique(hits.periods).tolist() if periods is None else periods
    room = equal_room(np.array([hits.sizes[hits.periods == period].sum() for period in periods]), size)
    usages = shuffled(hits.draw(periods, max(room, _CANDIDATES * 2 // max(2, len(periods))), scope.seed), scope.seed)
    return usages[rank_in_group(usages.periods) < room]


def fair_sample(scope: Scope, hits: UsageRanges, periods: Sequence[int], max_size: int, min_size: int) -> Usages:
    """For each period in turn, usages in different sentences, in rounds that take one from each document.

    So any first few of a period are as spread over documents as they can be.
    """
    usages = shuffled(hits.draw(periods, _CANDIDATES, scope.seed), scope.seed)
    contexts = pair_keys(usages.sentence_digests, usages.starts + (usages.periods << 32))
    distinct = np.sort(np.unique(contexts, return_index=True)[1])
    rounds = rank_in_group(pair_keys(scope.units(usages), usages.periods)[distinct])
    members = (np.flatnonzero(usages.periods[distinct] == period) for period in periods)
    chosen = [places[in_rounds(rounds[places], min_size, max_size)] for places in members]
    return usages[distinct[np.concatenate(chosen)]]
