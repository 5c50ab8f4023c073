"""A user's edits, which are saved beside the index."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from wordrift.query.options import Options
from wordrift.questions.common import ClusterMethod, K
from wordrift.questions.declare import Topic, edit, question

if TYPE_CHECKING:
    from wordrift.query.results import Listing
    from wordrift.store.edits import Edits
    from wordrift.store.reading.usages import Usage


class Editing(Topic):
    """Edit"""

    def edits(self) -> "Edits":
        """The saved names, merges and exclusions."""
        return self.scope().edits

    @edit("name-cluster")
    def name_cluster(
        self,
        word: str,
        cluster: int,
        name: str,
        *,
        method: ClusterMethod = None,
        k: K = None,
        **options: Unpack[Options],
    ) -> None:
        """Name a cluster of `word`. An empty `name` takes its name away.

        The options are those under which the cluster has that number.
        """
        from wordrift.query.clusters.editing import edit_clusters
        from wordrift.query.clusters.fit import cluster_word

        edit_clusters(cluster_word(self.scope(**options), word, method, k), [cluster], name)

    @edit("merge-clusters")
    def merge_clusters(
        self,
        word: str,
        clusters: Sequence[int],
        *,
        method: ClusterMethod = None,
        k: K = None,
        **options: Unpack[Options],
    ) -> None:
        """Make several clusters of `word` one."""
        from wordrift.query.clusters.editing import edit_clusters
        from wordrift.query.clusters.fit import cluster_word

        edit_clusters(cluster_word(self.scope(**options), word, method, k), clusters, None)

    @edit("reset-clusters")
    def reset_clusters(self, word: str) -> None:
        """Undo all names and merges for `word`."""
        from wordrift.query.clusters.editing import reset_clusters

        reset_clusters(self.scope(), word)

    # On the command line, these two are `exclude` and `exclude --undo`.
    @edit("exclude", command=False)
    def exclude(self, *usages: str) -> None:
        """Leave usages, given by id, out of every answer."""
        from wordrift.query.clusters.editing import set_excluded

        set_excluded(self.scope(), usages, excluded=True)

    @edit("restore", command=False)
    def restore(self, *usages: str) -> None:
        """Undo `exclude`."""
        from wordrift.query.clusters.editing import set_excluded

        set_excluded(self.scope(), usages, excluded=False)

    @question("excluded", lane="quick")
    def excluded(self) -> "Listing[Usage]":
        """List the usages that `exclude` has left out."""
        from wordrift.query.clusters.editing import excluded_usages

        return excluded_usages(self.scope())
