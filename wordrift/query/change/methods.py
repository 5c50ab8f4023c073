"""The methods that `--method` names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from wordrift.compute.arrays import Array, Floats
from wordrift.encoder.jobs import affinity_on_gpu
from wordrift.errors import QueryError
from wordrift.query.method_names import CLUSTERERS, METHODS, SCREENS
from wordrift.query.scope import Scope
from wordrift.stats import clusterers, measures
from wordrift.stats.clusterers import Grouping
from wordrift.stats.measures import Groups
from wordrift.store.reading.usages import Usages

_MEASURES = {
    "variation": measures.variation,
    "variation-by-period": measures.variation_by_period,
    "averaging": measures.averaging,
    "averaging-by-period": measures.averaging_by_period,
    "pairwise": measures.pairwise_distance,
    "nearest": measures.nearest_neighbour,
    "matching": measures.matching,
}
_DEFAULT_K = 5
_GPU_USAGES = 8000  # below this, starting the GPU's process costs more than it saves
# Where average linkage stops merging. Sense tuning draws usages closer together.
_TUNED_CUT, _PLAIN_CUT = 0.5, 0.68


@dataclass(frozen=True)
class Method:
    name: str
    k: int = _DEFAULT_K

    @property
    def published(self) -> bool:
        """Whether it is from Martinc et al., and so takes all usages, unbalanced, with their stored vectors."""
        return self.name in SCREENS or self.name.endswith(("kmeans", "affinity"))

    @property
    def most(self) -> int:
        """How many usages a published method takes before it samples."""
        return 20_000 if self.name.endswith("affinity") else 100_000

    def space(self, scope: Scope, usages: Usages) -> Floats:
        return usages.vectors() if self.published else scope.directions(usages)

    def cluster(self, scope: Scope, vectors: Floats) -> Grouping:
        if self.name.endswith("kmeans"):
            grouping = clusterers.kmeans(vectors, self.k, scope.seed)
        elif self.name.endswith("affinity"):
            from wordrift.stats.affinity import affinity  # Numba is slow to import
            from wordrift.store.vectors import gpu_count

            on_gpu = len(vectors) >= _GPU_USAGES and gpu_count() > 0
            grouping = scope.worker.run(affinity_on_gpu, vectors) if on_gpu else affinity(vectors)
        else:
            is_tuned = scope.snapshot.settings.tuning in ("senses", "custom")
            return clusterers.linkage(vectors, _TUNED_CUT if is_tuned else _PLAIN_CUT)
        return clusterers.merge_small(vectors, grouping) if self.name.startswith("two-stage") else grouping

    def bind(self, scope: Scope, vectors: Floats, units: Array) -> tuple[Callable[[Groups], float], Grouping | None]:
        """The score as a function of the periods' members, and the clusters behind it, if any."""
        if self.name == "default":
            return lambda groups: measures.calibrated_matching(vectors, groups, units, scope.seed)[0], None
        if self.name in _MEASURES:
            return partial(_MEASURES[self.name], vectors), None
        grouping = self.cluster(scope, vectors)
        if self.name == "prototypes":
            return partial(measures.prototypes, vectors, grouping.labels), grouping
        return partial(measures.divergence, grouping.labels), grouping


def drift_method(name: str | None, k: int | None) -> Method:
    return _method(name or "default", k, METHODS)


def cluster_method(name: str | None, k: int | None) -> Method:
    return _method("linkage" if name in (None, "default") else str(name), k, CLUSTERERS)


def _method(name: str, k: int | None, names: tuple[str, ...]) -> Method:
    if name not in names:
        raise QueryError(f'There is no method "{name}" here. Choose from {", ".join(names)}.')
    if k is not None and not name.endswith("kmeans"):
        raise QueryError("--k goes with --method kmeans or two-stage-kmeans.")
    if k is not None and not 1 <= k <= 1000:
        raise QueryError("--k must be from 1 to 1,000.")
    return Method(name, k or _DEFAULT_K)
