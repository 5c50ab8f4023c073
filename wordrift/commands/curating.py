"""Commands that save a user's edits beside an index."""

from typing import TYPE_CHECKING, Any

import click

from wordrift.commands import options
from wordrift.query.method_names import CLUSTERERS

if TYPE_CHECKING:
    from wordrift.index import Index


@click.command("name-cluster")
@options.opened_index
@click.argument("word")
@click.argument("cluster", type=int)
@click.argument("name")
@options.method(CLUSTERERS)
@options.scoped
def name_cluster(index: "Index", **asked: Any) -> None:
    """Name a cluster of WORD. An empty NAME takes its name away."""
    index.name_cluster(**asked)


@click.command("merge-clusters")
@options.opened_index
@click.argument("word")
@click.argument("clusters", type=int, nargs=-1, required=True)
@options.method(CLUSTERERS)
@options.scoped
def merge_clusters(index: "Index", **asked: Any) -> None:
    """Make several clusters of WORD one."""
    index.merge_clusters(**asked)


@click.command("reset-clusters")
@options.opened_index
@click.argument("word")
def reset_clusters(index: "Index", word: str) -> None:
    """Undo all names and merges for WORD."""
    index.reset_clusters(word)


@click.command()
@options.opened_index
@click.argument("usages", metavar="USAGE_ID...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Bring the usages back.")
def exclude(index: "Index", usages: tuple[str, ...], undo: bool) -> None:
    """Leave usages out of every answer."""
    (index.restore if undo else index.exclude)(*usages)
