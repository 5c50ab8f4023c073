"""What a word was and what it became, in terms of its clusters."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordrift.query.clusters.labels import labels_of
from wordrift.query.clusters.membership import word_model
from wordrift.query.grammar.flags import flags
from wordrift.query.scope import Scope
from wordrift.store.reading.usages import Usages

_FLAGGED, _FLAGGED_SHARE = 40, 0.7


class Side(NamedTuple):
    cluster: int
    before: float  # its share of the earlier usages
    after: float
    usages: Usages  # some sure ones, from the whole index, in random order


class ClusterShift:
    """The clusters that lost and gained most between two sets of a word's usages. None, if no share moved."""

    def __init__(self, scope: Scope, word: str, before: Usages, after: Usages) -> None:
        self._scope, self._model = scope, word_model(scope, word)
        numbers = np.array(self._model.numbers)
        earlier, later = ((self._model.place(side).clusters[:, None] == numbers).mean(0) for side in (before, after))
        self.moved = float(np.abs(later - earlier).sum() / 2)  # the share of usages that would have to change cluster

        def side(place: np.intp) -> Side | None:
            number = int(numbers[place])
            found = Side(number, float(earlier[place]), float(later[place]), self._model.cores[number])
            return found if self.moved else None

        self.was, self.became = side((later - earlier).argmin()), side((later - earlier).argmax())

    def label(self, side: Side | None) -> str | None:
        """As `clusters` gives it."""
        return side and self._labels[side.cluster]

    def flag(self, side: Side | None) -> str | None:
        """ "name" or "phrase", if most of the cluster's usages are flagged so."""
        if side is None or not len(side.usages):
            return None
        found = flags(self._model.population.scope, self._model.population.hits, side.usages[:_FLAGGED])
        flag, count = Counter(found).most_common(1)[0]
        return flag if count >= _FLAGGED_SHARE * len(found) else None

    @cached_property
    def _labels(self) -> dict[int, str]:
        return labels_of(self._scope, self._model)
