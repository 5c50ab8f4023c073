"""Cluster edits from a client whose cluster numbers may be out of date."""

from typing import Any

from starlette.exceptions import HTTPException

from wordrift.errors import QueryError
from wordrift.index import Index
from wordrift.query.clusters.editing import edit_clusters
from wordrift.query.clusters.fit import cluster_word
from wordrift.query.options import shared_of
from wordrift.store.reading.ids import usages_by_id
from wordrift.web.limits import check_work


def edit_seen(name: str, arguments: dict[str, Any], seen: list[str], index: Index) -> None:
    """Name or merge clusters, if each still holds the usage that the client saw in it."""
    numbers = arguments["clusters"] if "clusters" in arguments else [arguments["cluster"]]
    if len(seen) != len(numbers):
        raise QueryError("seen needs one usage id for each cluster, in the same order.")
    check_work(name, arguments, index)
    # One clustering serves the check and the edit, so that no other change can come between them.
    clustering = cluster_word(
        index.scope(**shared_of(arguments)), arguments["word"], arguments["method"], arguments["k"]
    )
    labels, _ = clustering.assign(usages_by_id(clustering.scope.snapshot, seen))
    if (labels + 1).tolist() != numbers:
        raise HTTPException(409, "These clusters have changed since they were shown. Reload, and edit them again.")
    edit_clusters(clustering, numbers, arguments.get("name"))
