"""Edits to a word's clusters. The first pins the word."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from wordrift.corpus.text.marked import is_marked, parse_marked
from wordrift.errors import QueryError, StaleEditError
from wordrift.query.clusters.fit import balanced_sample
from wordrift.query.clusters.membership import word_model
from wordrift.query.clusters.methods import cluster_method
from wordrift.query.clusters.model import DefaultModel, revision_of
from wordrift.query.clusters.pinning import anchored, unused_number, usages_at, with_pin
from wordrift.query.edits.history import Edit, last_edit, save
from wordrift.query.edits.shown import Shown, View
from wordrift.query.lookup import find, refine
from wordrift.query.reader import Reader
from wordrift.query.scope import Scope, unfiltered
from wordrift.stats.clustering.fitting import halve
from wordrift.stats.clustering.partition import example_at, nodes_at
from wordrift.store.edits import Define, Edits, Entry, Merge, Move, Name, Reset, Split, edit_key
from wordrift.store.reading.anchors import anchors_of
from wordrift.store.reading.ids import rows_of, usages_by_id
from wordrift.store.reading.usages import Usages

_NAME_CHARACTERS = 200
_NOT_TEXT = ("Cc", "Cs", "Zl", "Zp")  # controls, halves of characters, and breaks of lines
_MOST_EXAMPLES = 100


@dataclass
class _Draft:
    """What an edit is made from, under the lock."""

    model: DefaultModel
    key: str
    pin: int
    unused: int  # the number for a new cluster


@dataclass
class Editor:
    """`revision` or else `shown`, and `seen` with a usage of each cluster, say what the user was looking at."""

    scope: Scope
    shown: Shown
    word: str
    method: str | None = None
    k: int | None = None
    revision: str | None = None
    seen: Sequence[str] = ()

    @property
    def _view(self) -> View:
        return self.k, self.scope.lemma

    def name(self, cluster: int, name: str) -> Edit:
        name = _checked_name(name)
        return self._save([cluster], lambda draft: Name(draft.key, draft.pin, cluster, name))

    def merge(self, clusters: Sequence[int]) -> Edit:
        if len(set(clusters)) < 2:
            raise QueryError("Merging takes two clusters or more.")

        def entry(draft: _Draft) -> Entry:
            placed = draft.model.place(refine(self.scope, draft.model.population.hits).all()).clusters
            largest, *others = sorted(set(clusters), key=lambda number: (-np.count_nonzero(placed == number), number))
            return Merge(draft.key, draft.pin, largest, others)

        return self._save(clusters, entry)

    def split(self, cluster: int) -> Edit:
        def entry(draft: _Draft) -> Entry:
            space, usages = draft.model.space, draft.model.population.shuffled
            members = usages[draft.model.place(usages).clusters == cluster]
            chosen = balanced_sample(space.scope, members) if len(members) else members
            if len(chosen) < 2 or (centres := halve(sample := space.sample(chosen))) is None:
                raise QueryError(f'Cluster {cluster} of "{self.word}" has no two different usages to split it by.')
            nodes, sides = nodes_at(centres, sample), (sample.directions @ centres.T).argmax(1)
            parts = [anchored(space.saved(node), chosen[sides == side]) for side, node in enumerate(nodes)]
            is_second_larger = (space.directions(members.vectors()) @ centres.T).argmax(1).mean() > 0.5
            return Split(draft.key, draft.pin, cluster, draft.unused, parts[::-1] if is_second_larger else parts)

        return self._save([cluster], entry)

    def define(self, name: str, examples: Sequence[str]) -> Edit:
        """Examples for a name that a cluster already has are added to that cluster."""
        if not (name := _checked_name(name)) or not 0 < len(examples) <= _MOST_EXAMPLES:
            raise QueryError(f"A definition takes a name and from 1 to {_MOST_EXAMPLES} examples.")
        rows = rows_of(self.scope.snapshot, examples)
        sentences = [text for text, row in zip(examples, rows, strict=True) if row < 0]
        if unclear := [text for text in sentences if not is_marked(text)]:
            raise QueryError(
                f'"{unclear[0][:200]}" is neither the id of a usage, as `usages` gives it, '
                "nor a sentence with the word in [brackets]."
            )
        usages = self._own([text for text in examples if text not in sentences])
        vectors, marked = usages.vectors(), list(map(parse_marked, sentences))
        if marked:
            vectors = np.vstack([vectors, Reader.of(self.scope).embed_marked(marked)])

        def entry(draft: _Draft) -> Entry:
            space = draft.model.space
            centres = [space.saved(example_at(vector, space.scale)) for vector in space.directions(vectors)]
            saved = [anchored(centre, usages[at : at + 1]) for at, centre in enumerate(centres[: len(usages)])]
            for centre, text in zip(centres[len(usages) :], sentences, strict=True):
                saved.append(msgspec.structs.replace(centre, sentence=text.encode(errors="replace").decode()))
            named = (number for number, own in draft.model.names.items() if own == name)
            return Define(draft.key, draft.pin, next(named, draft.unused), name, saved, draft.model.spared)

        return self._save([], entry)

    def move(self, ids: Sequence[str], cluster: int) -> Edit:
        anchors = anchors_of(self._own(ids))
        return self._save([cluster], lambda draft: Move(draft.key, draft.pin, cluster, anchors))

    def reset(self) -> Edit | None:
        """A word with no edits is left as it is."""
        if (key := edit_key(self.word)) not in self.scope.edits.words:
            return None

        def change(edits: Edits) -> Edits:
            if self.revision or self.shown.revision(self.word, self._view):
                self._present(edits, [])
            return edits.with_entry(Reset(key))

        edit = last_edit(self.scope, save(self.scope, change))
        self.shown.forget(self.word)
        return edit

    def _save(self, clusters: Sequence[int], make: Callable[[_Draft], Entry]) -> Edit:
        if cluster_method(self.method, self.k).published:
            raise QueryError(
                f"The clusters of --method {self.method} change with the filters, so they take no edits. Leave it "
                "out, and use --k, split-cluster or define-cluster to get other clusters."
            )

        def change(edits: Edits) -> Edits:
            key, model = edit_key(self.word), self._present(edits, clusters)
            edits, pin = with_pin(edits, model)
            return edits.with_entry(make(_Draft(model, key, pin, unused_number(edits, key, pin))))

        edits = save(self.scope, change)
        own = edits.clusters[edit_key(self.word)]
        self.shown.forget(self.word)
        self.shown.note(self.word, self._view, revision_of(edits.pins[own[0].pin], own))
        return last_edit(self.scope, edits)

    def _present(self, edits: Edits, clusters: Sequence[int]) -> DefaultModel:
        """The clusters as they now are, if they are those that the user saw."""
        model = word_model(replace(self.scope, edits=edits), self.word, self.k)
        if edit_key(self.word) in edits.clusters and not model.edits:
            raise QueryError(
                f'"{self.word}" has edited clusters, which --k {self.k} would replace. Leave it out and use '
                "split-cluster or merge-clusters, or start again with reset-clusters."
            )
        if self.seen and len(self.seen) != len(clusters):
            raise QueryError("seen needs one usage id for each cluster, in the same order.")
        held = [int(model.place(self._own([name])).clusters[0]) for name in self.seen]
        revision = self.revision or self.shown.revision(self.word, self._view)
        if revision not in (None, model.revision) or held not in ([], list(clusters)):
            raise StaleEditError(
                f'The clusters of "{self.word}" have changed since they were shown, or were shown with another --k or '
                "--lemma. Reload them, and edit again."
            )
        for cluster in clusters:
            model.check(cluster)
        return model

    def _own(self, ids: Sequence[str]) -> Usages:
        """Usages of the word, in any of its forms."""
        usages, whole = usages_by_id(self.scope.snapshot, ids), unfiltered(self.scope)
        hits = find(whole, self.word)
        if not (is_own := np.isin(usages.rows, hits.all().rows)).all() and hits.starts.shape[1] == 1:
            is_own = np.isin(usages.rows, find(replace(whole, lemma=True), self.word).all().rows)
        if not is_own.all():
            other = usages[~is_own].records()[0]
            raise QueryError(f'{other.id} is a usage of "{other.form}", not of "{self.word}".')
        return usages_at(hits, usages.rows)


def word_of(scope: Scope, ids: Sequence[str]) -> str:
    """The word whose clusters these usages lie in: an edited one if there is one."""
    usages = usages_by_id(scope.snapshot, ids)
    each = zip(usages.words, usages.records(), usages.are_phrases, strict=True)
    words = list(dict.fromkeys(edit_key(usage.form) if is_phrase else word for word, usage, is_phrase in each))
    if not words:
        raise QueryError("Give the ids of the usages to move.")
    edited = [key for key in scope.edits.words if set(words) <= set(key.split(","))]
    if len(words) == 1 and (not edited or words[0] in edited):
        return words[0]
    if len(edited) != 1:
        raise QueryError(f"These are usages of {', '.join(words[:5])}. Say with --word whose clusters you mean.")
    return edited[0]


def _checked_name(name: str) -> str:
    """Any kind of space is text, and so are the joiners and soft hyphens that some scripts need."""
    if len(name) > _NAME_CHARACTERS or any(unicodedata.category(letter) in _NOT_TEXT for letter in name):
        raise QueryError(f"A cluster's name is one line of at most {_NAME_CHARACTERS} characters.")
    return name.strip()
