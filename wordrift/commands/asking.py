"""Commands that ask an index a question."""

from typing import TYPE_CHECKING, Any

import click

from wordrift.commands import options
from wordrift.query.method_names import CLUSTERERS, METHODS, SCREENS

if TYPE_CHECKING:
    from wordrift.index import Index


@click.command()
@options.question
@options.scoped
@options.plotted
def info(index: "Index", **asked: Any) -> Any:
    """Show what an index holds in each period, and any imbalance."""
    return index.info(**asked)


@click.command()
@options.question
@click.argument("prefix", default="")
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="How many to give.")
def words(index: "Index", **asked: Any) -> Any:
    """List the most frequent words that start with PREFIX."""
    return index.words(**asked)


@click.command()
@options.question
@click.argument("word")
@options.period
@options.limit(None)
@options.scoped
def usages(index: "Index", **asked: Any) -> Any:
    """List every usage of WORD in its sentence, by date.

    Here and elsewhere, WORD may be a phrase ("civil service") or a set of spellings (shew,show).
    """
    return index.usages(**asked)


@click.command()
@options.question
@click.argument("word")
@options.scoped
@options.plotted
def frequency(index: "Index", **asked: Any) -> Any:
    """Count WORD in each period, and per million words."""
    return index.frequency(**asked)


@click.command()
@options.question
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@options.method(METHODS)
@options.min_count
@click.option("--brief", is_flag=True, help="Give only the score and its p-value.")
@options.scoped
@options.plotted
def drift(index: "Index", **asked: Any) -> Any:
    """Measure how much each WORD changed, and when."""
    return index.drifts(**asked)


@click.command()
@options.question
@options.limit(None, "--top")
@options.method(METHODS)
@options.min_count
@click.option("--screen", type=click.Choice(SCREENS), help="Screen with this measure first.")
@click.option("--keep", default=0.1, show_default=True, help="Fraction of the vocabulary that a screen keeps.")
@click.option("--shuffle-dates", is_flag=True, help="Run the control: deal the dates out at random.")
@click.option("--by", type=click.Choice(["drift", "concreteness"]), default="drift", help="Which change to rank by.")
@options.norms
@options.scoped
@options.plotted
def rank(index: "Index", by: str, norms: tuple[str, ...], **asked: Any) -> Any:
    """Rank the whole vocabulary by change."""
    if by == "drift":
        if norms:
            raise click.UsageError("--norms goes with --by concreteness.")
        return index.rank(**asked)
    del asked["keep"]
    if given := [name for name in ("method", "k", "screen") if asked.pop(name) is not None]:
        raise click.UsageError(f"--{given[0]} goes with --by drift.")
    return index.rank_by_concreteness(norms=norms, **asked)


@click.command()
@options.question
@click.argument("word")
@options.method(CLUSTERERS)
@options.norms
@options.scoped
@options.plotted
def clusters(index: "Index", **asked: Any) -> Any:
    """Group the usages of WORD, and show each cluster over time."""
    return index.clusters(**asked)


@click.command()
@options.question
@click.argument("word")
@click.option("--cluster", type=int, help="Keep to this cluster, as `clusters` numbers it.")
@options.period
@click.option("--by-date", is_flag=True, help="Give the earliest first, not the most typical.")
@options.limit(10)
@options.method(CLUSTERERS)
@options.scoped
def examples(index: "Index", **asked: Any) -> Any:
    """Show the most typical sentences of WORD's clusters."""
    return index.examples(**asked)


@click.command()
@options.question
@click.argument("word")
@options.limit(20)
@options.scoped
def outliers(index: "Index", **asked: Any) -> Any:
    """Show the usages of WORD that are least like any other."""
    return index.outliers(**asked)


@click.command("map")
@options.question
@click.argument("word")
@click.option("--limit", type=click.IntRange(0), default=600, show_default=True, help="How many to give.")
@options.method(CLUSTERERS)
@options.scoped
@options.plotted
def usage_map(index: "Index", **asked: Any) -> Any:
    """Place usages of WORD on their first two principal components."""
    return index.usage_map(**asked)


@click.command()
@options.question
@click.argument("query", required=False)
@click.option("--usage", metavar="ID", help="Start from an indexed usage.")
@click.option("--cluster", type=int, help="Start from this cluster of the word.")
@click.option(
    "--words",
    type=click.Choice(["any", "same", "other"]),
    default="any",
    help="Keep to the same word, or to others.",
)
@click.option(
    "--sort",
    type=click.Choice(["similarity", "date"]),
    default="similarity",
    help="Order of the nearest usages.",
)
@click.option("--exact", is_flag=True, help="Compare with every usage, however large the index.")
@options.limit(20, "--top")
@options.scoped
def search(index: "Index", **asked: Any) -> Any:
    """Find usages by meaning: QUERY is "the [plane] landed", or a word."""
    return index.search(**asked)


@click.command()
@options.question
def excluded(index: "Index") -> Any:
    """List the usages that `exclude` has left out."""
    return index.excluded()


@click.command()
@options.question
@click.argument("query")
def sql(index: "Index", query: str) -> Any:
    """Run SQL over the views `occurrences` and `documents`."""
    return index.sql(query)
