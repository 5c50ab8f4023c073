"""From edits of format 1, which held bare ids and were applied to whatever clusters a question found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordrift.compute.arrays import unit
from wordrift.errors import QueryError
from wordrift.query.clusters.fit import SAMPLE, Population, Space
from wordrift.query.clusters.methods import cluster_method
from wordrift.query.clusters.model import DefaultModel
from wordrift.query.clusters.pinning import anchored, unused_number, usages_at, with_pin
from wordrift.query.lookup import find_some, refine
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope, unfiltered
from wordrift.stats.clustering.groupings import centres
from wordrift.stats.clustering.partition import nodes_at
from wordrift.store.edits import Edits, Entry, Exclude, Merge, Move, Name, OldEdit, Pin, Split, change_edits
from wordrift.store.reading.anchors import anchors_of
from wordrift.store.reading.ids import rows_of
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages


def save_upgraded(scope: Scope) -> None:
    """Before documents come or go, while the ids still mean what they meant."""
    if scope.edits.old:
        change_edits(scope.snapshot.folder, lambda edits: upgraded(scope, edits))


def upgraded(scope: Scope, edits: Edits, only: str | None = None) -> Edits:
    """A question needs `only` its own word."""
    if (old := edits.old) is None:
        return edits
    scope, new = replace(unfiltered(scope), lemma=False, edits=edits), Edits()
    if len(scope.excluded_rows):
        new = new.with_entry(Exclude(anchors_of(Usages(scope.snapshot, scope.excluded_rows)), time=None))
    for word, own in old.clusters.items():
        if only in (None, word):
            new = _with_word(scope, new, word, own)
    return new


def _with_word(scope: Scope, edits: Edits, word: str, old: Sequence[OldEdit]) -> Edits:
    rows = [[rows_of(scope.snapshot, group) for group in edit.groups] for edit in old]
    every = np.unique([row for groups in rows for group in groups for row in group if row >= 0])
    if not len(every):
        return edits
    try:
        hits = find_some(unfiltered(scope), word)
    except QueryError:  # edited as a lemma that is not itself in the text
        hits = UsageRanges.of(Usages(scope.snapshot, every))
    population = Population(unfiltered(scope), hits)
    replay = _Replay(edits, DefaultModel(word, population, _as_shown(scope, hits)))
    for edit, groups in zip(old, rows, strict=True):
        if found := [usages for group in groups if len(usages := usages_at(hits, group[group >= 0]))]:
            replay.apply(found, edit.name)
    return replay.edits


class _Replay:
    """Makes a word's old edits again, so that each name ends up on the usages that it was given to."""

    def __init__(self, edits: Edits, model: DefaultModel) -> None:
        self.word, self.model = model.word, model
        self.edits, self.pin = with_pin(edits, model)
        self.named: dict[int, Usages] = {}  # what each cluster was named by, the latest last

    def apply(self, groups: list[Usages], name: str | None) -> None:
        given, targets = sum(groups[1:], groups[0]), []
        for group in groups:
            target = int(np.bincount(self.model.place(group).clusters).argmax())
            # Two names in one cluster were given under other options, where these were two clusters.
            is_other = name and target in self.named and not np.isin(given.rows, self.named[target].rows).any()
            targets.append(self._split_off(target, group) if is_other else target)
        # Of merged names, the one that was typed last was shown.
        first, *others = dict.fromkeys([*(number for number in reversed(self.named) if number in targets), *targets])
        if others:
            self._add(Merge(self.word, self.pin, first, others, time=None))
        if name is not None:
            self._add(Name(self.word, self.pin, first, name, time=None))
        held = [self.named.pop(number) for number in (first, *others) if number in self.named]
        if name or (name is None and held):
            self.named[first] = sum(held, given)
        self.named = {n: own if n == first else own[~np.isin(own.rows, given.rows)] for n, own in self.named.items()}
        for number, usages in self.named.items():
            if len(strays := usages[self.model.place(usages).clusters != number]):
                self._add(Move(self.word, self.pin, number, anchors_of(strays), time=None))

    def _split_off(self, cluster: int, group: Usages) -> int:
        space, sides = self.model.space, (self.named[cluster], group)
        means = unit(np.array([space.directions(side.vectors()).sum(0) for side in sides]))
        nodes = nodes_at(means, space.sample(self.model.cores[cluster] + group))
        parts = [anchored(space.saved(node), side) for node, side in zip(nodes, sides, strict=True)]
        new = unused_number(self.edits, self.word, self.pin)
        self._add(Split(self.word, self.pin, cluster, new, parts, time=None))
        return new

    def _add(self, entry: Entry) -> None:
        self.edits = self.edits.with_entry(entry)
        self.model = DefaultModel(self.word, self.model.population, self.model.pin, self.edits.clusters[self.word])


def _as_shown(scope: Scope, hits: UsageRanges) -> Pin:
    """The clusters that format 1's release showed with no options."""
    space, shown = Space(scope), refine(scope, hits)
    sample = space.sample(plain_sample(scope, shown if shown.total else hits, SAMPLE))
    means = unit(centres(sample.directions, cluster_method().cluster(scope, sample.directions).labels))
    return space.pin([replace(node, bias=0.0) for node in nodes_at(means, sample)])
