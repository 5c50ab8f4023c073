"""The options that all questions share, bound to one version of an index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TypedDict

import numpy as np

from wordrift.compute.arrays import Array, Floats, unit
from wordrift.encoder.workers import Worker
from wordrift.errors import QueryError
from wordrift.query.usage_ids import rows_of
from wordrift.query.usage_set import UsageSet
from wordrift.query.view import View
from wordrift.query.vocabulary import Vocabulary
from wordrift.store.edits import Edits
from wordrift.store.snapshot import Snapshot


class Options(TypedDict, total=False):
    periods: str | None
    where: str | Sequence[str] | Mapping[str, object]
    lemma: bool
    pos: str | None
    case_sensitive: bool
    exclude_names: bool
    unit: str | None
    seed: int


class State:
    """A version of an index with the user's edits, and what is worth keeping between questions."""

    def __init__(self, snapshot: Snapshot, edits: Edits, worker: Worker) -> None:
        self.snapshot, self.edits, self.worker = snapshot, edits, worker
        self.vocabulary = Vocabulary(snapshot)
        self.view = lru_cache(maxsize=16)(partial(View, snapshot))

    @cached_property
    def excluded_rows(self) -> Array:
        rows = rows_of(self.snapshot, self.edits.excluded)
        return np.sort(rows[rows >= 0])

    def directions(self, vectors: Floats) -> Floats:
        """Unit vectors whose cosines mean much the same on every index."""
        if self.snapshot.settings.tuning == "none":  # raw hidden states all point one way
            mean, deviation = self._moments
            vectors = (vectors - mean) / deviation
        return unit(vectors)

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        from wordrift.query.sampling import spread_over_words

        vectors = spread_over_words(self).vectors()
        return vectors.mean(0), vectors.std(0) + 1e-6


@dataclass(frozen=True)
class Scope:
    state: State
    periods: str | None = None
    where: tuple[str, ...] = ()
    lemma: bool = False
    pos: str | None = None
    case_sensitive: bool = False
    exclude_names: bool = False
    unit: str | None = None
    seed: int = 0
    shuffle_dates: bool = False

    @classmethod
    def of(cls, state: State, options: Options) -> "Scope":
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"Unknown option {min(unknown)!r}. Shared options: {', '.join(Options.__annotations__)}.")
        if not 0 <= options.get("seed", 0) < 2**32:
            raise QueryError(f"--seed must be from 0 to {2**32 - 1}.")
        if not isinstance(options.get("periods"), str | None):
            raise QueryError('periods is one string, such as "1810-1860,1960-2010".')
        where = options.get("where") or ()
        if isinstance(where, Mapping):
            listed = {name: v if isinstance(v, list | tuple | set) else [v] for name, v in where.items()}
            where = [f"{name}={value}" for name, values in listed.items() for value in values]
        conditions = (where,) if isinstance(where, str) else tuple(where)
        return cls(state, **{**options, "where": conditions})  # type: ignore[arg-type]

    @property
    def snapshot(self) -> Snapshot:
        return self.state.snapshot

    @property
    def language(self) -> str:
        return self.snapshot.settings.language

    @cached_property
    def view(self) -> View:
        return self.state.view(self.periods, self.where, (self.seed, self.unit) if self.shuffle_dates else None)

    @cached_property
    def labels(self) -> list[str]:
        return [period.label for period in self.view.periods]

    def period_number(self, label: str) -> int:
        if label not in self.labels:
            raise QueryError(f'There is no period "{label}". The periods are {", ".join(self.labels[:30])}.')
        return self.labels.index(label)

    def units(self, usages: UsageSet) -> Array:
        """What is permuted as a whole: each usage's document, or its value in the `unit` column."""
        return usages.gather("parts", self.view.units(self.unit).__getitem__)

    def directions(self, usages: UsageSet) -> Floats:
        return self.state.directions(usages.vectors())
