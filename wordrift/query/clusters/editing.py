"""Naming and merging clusters, and excluding usages."""

from collections.abc import Sequence

from wordrift.errors import QueryError
from wordrift.query.clusters.fit import Clustering, edit_key
from wordrift.query.results import Listing
from wordrift.query.scope import Scope
from wordrift.store.edits import ClusterEdit, Edits, change_edits
from wordrift.store.reading.ids import usages_by_id
from wordrift.store.reading.usages import Usage, Usages

_ANCHORS = 9
_NAME_CHARACTERS = 200


def edit_clusters(clustering: Clustering, numbers: Sequence[int], name: str | None) -> None:
    """Make these clusters one and, unless `name` is None, name it. An empty name takes the name away."""
    if name is not None and (len(name) > _NAME_CHARACTERS or not name.isprintable()):
        raise QueryError(f"A cluster's name is one line of at most {_NAME_CHARACTERS} characters.")
    if name is None and len(set(numbers)) < 2:
        raise QueryError("Merging takes two clusters or more.")
    labels = [clustering.label_of(number) for number in numbers]
    groups = []
    # A cluster that is itself a merger keeps a group for each of its parts.
    for found, label in enumerate(clustering.merged.tolist()):
        if label in labels:
            part = clustering.sample[clustering.found == found]
            typical = part[(-clustering.assign(part)[1]).argsort(kind="stable")[:_ANCHORS]]
            groups.append([usage.id for usage in typical.records()])
    edit = ClusterEdit(groups, name if name is None else name.strip())
    key = edit_key(clustering.word)
    change_edits(clustering.scope.snapshot.folder, lambda edits: edits.clusters.setdefault(key, []).append(edit))


def reset_clusters(scope: Scope, word: str) -> None:
    def change(edits: Edits) -> None:
        edits.clusters.pop(edit_key(word), None)

    change_edits(scope.snapshot.folder, change)


def excluded_usages(scope: Scope) -> Listing[Usage]:
    return Listing(Usages(scope.snapshot, scope.excluded_rows).records())


def set_excluded(scope: Scope, ids: Sequence[str], *, excluded: bool) -> None:
    known = set() if excluded else set(scope.edits.excluded)
    usages_by_id(scope.snapshot, [name for name in ids if name not in known])

    def change(edits: Edits) -> None:
        edits.excluded = sorted({*edits.excluded, *ids} if excluded else set(edits.excluded) - set(ids))

    change_edits(scope.snapshot.folder, change)
