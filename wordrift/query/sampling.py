"""Seeded samples of a word's usages."""

from collections.abc import Sequence

import numpy as np

from wordrift.compute.arrays import rank_in_group
from wordrift.query.scope import Scope
from wordrift.stats.samples import equal_room, pair_keys, scramble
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
