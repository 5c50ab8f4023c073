"""What a question is asked within: one version of an index, the user's edits, and the shared options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wordrift.compute.arrays import Array, Floats, unit
from wordrift.encoder.workers import Worker
from wordrift.errors import QueryError
from wordrift.query.options import DEFAULTS, SHARED, Options
from wordrift.query.time.timeline import Timeline
from wordrift.store.edits import Anchor, Edits
from wordrift.store.reading.anchors import anchored_phrases, anchored_rows
from wordrift.store.reading.by_word import earliest_of_each
from wordrift.store.reading.documents import Documents
from wordrift.store.reading.ids import phrase_length
from wordrift.store.reading.usages import Usages
from wordrift.store.reading.vocabulary import Vocabulary
from wordrift.store.snapshot import Snapshot, Version

_STANDARDISING_WORDS = 2000


@dataclass(frozen=True)
class Scope:
    snapshot: Snapshot
    edits: Edits
    worker: Worker  # the encoder's process, which starts on first use
    version: Version
    periods: str | None
    where: tuple[str, ...]
    lemma: bool
    pos: str | None
    case_sensitive: bool
    exclude_names: bool
    unit: str | None
    seed: int
    shuffle_dates: bool = False

    def under(self, options: Options) -> "Scope":
        for name, value in options.items():
            if name not in SHARED:
                raise TypeError(f"Unknown option {name!r}. Shared options: {', '.join(SHARED)}.")
            SHARED[name].check(name, value)
        if not isinstance(options.get("periods"), str | None):
            raise QueryError('periods is one string, such as "1810-1860,1960-2010".')
        where = options.get("where") or ()
        if isinstance(where, Mapping):
            listed = {name: v if isinstance(v, list | tuple | set) else [v] for name, v in where.items()}
            where = [f"{name}={value}" for name, values in listed.items() for value in values]
        conditions = (where,) if isinstance(where, str) else tuple(where)
        return replace(self, **{**options, "where": conditions})  # type: ignore[arg-type]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self.snapshot.kept(Vocabulary)

    @cached_property
    def documents(self) -> Documents:
        return self.snapshot.kept(Documents)

    @cached_property
    def excluded_rows(self) -> Array:
        """Of single words, sorted."""
        return self.snapshot.kept(_sorted_rows, self.edits.excluded)

    @cached_property
    def excluded_phrases(self) -> Usages:
        """Their words still count."""
        return self.snapshot.kept(anchored_phrases, self.edits.excluded)

    @property
    def language(self) -> str:
        return self.snapshot.settings.language

    @cached_property
    def timeline(self) -> Timeline:
        shuffle = (self.seed, self.unit) if self.shuffle_dates else None
        return self.snapshot.kept(Timeline, self.periods, self.where, shuffle)

    @cached_property
    def labels(self) -> list[str]:
        return [period.label for period in self.timeline.periods]

    @property
    def cache_key(self) -> object:
        """All that an answer depends on: the index, the exclusions and the options."""
        options = [getattr(self, name) for name in (*SHARED, "shuffle_dates")]
        return self.snapshot.manifest, self.edits.excluded, options

    def period_number(self, label: str) -> int:
        if label not in self.labels:
            raise QueryError(f'There is no period "{label}". The periods are {", ".join(self.labels[:30])}.')
        return self.labels.index(label)

    def units(self, usages: Usages) -> Array:
        """What is permuted as a whole: each usage's document, or its value in the `unit` column."""
        return self.timeline.units(self.unit).take(usages.parts)

    def directions(self, usages: Usages) -> Floats:
        """Unit vectors whose cosines mean much the same on every index."""
        return self.as_directions(usages.vectors())

    def as_directions(self, vectors: Floats) -> Floats:
        return standardised(vectors, self.moments)

    @property
    def moments(self) -> Floats | None:
        """Raw hidden states all point one way, so they are standardised by their mean and deviation."""
        return self.snapshot.kept(_moments) if self.snapshot.settings.tuning == "none" else None


def unfiltered(scope: Scope) -> Scope:
    """`lemma` stays, since it says what the word is."""
    return replace(replace(scope, **DEFAULTS), edits=Edits(), shuffle_dates=False, lemma=scope.lemma)


def standardised(vectors: Floats, moments: Floats | None) -> Floats:
    return unit(vectors if moments is None else (vectors - moments[0]) / moments[1])


def _sorted_rows(snapshot: Snapshot, anchors: Sequence[Anchor]) -> Array:
    rows = anchored_rows(snapshot, [anchor for anchor in anchors if not phrase_length(anchor.id)])
    return np.unique(rows[rows >= 0])


def _moments(snapshot: Snapshot) -> Floats:
    """Over a few usages each of words from all over the vocabulary."""
    count = len(snapshot.kept(Vocabulary).words)
    vectors = earliest_of_each(snapshot, np.arange(0, count, max(1, count // _STANDARDISING_WORDS)), 3).vectors()
    return np.stack([vectors.mean(0), vectors.std(0) + 1e-6])
