"""Commands for substitutes and concreteness, and for scoring them against gold data."""

from typing import TYPE_CHECKING, Any

import click

from wordrift.commands import evaluating, options
from wordrift.query.method_names import CONCRETENESS_METHODS, SOURCES

if TYPE_CHECKING:
    from wordrift.index import Index

_scoring = options.together(
    options.norms,
    click.option(
        "--method", metavar="NAME", help=f"One of: {', '.join(CONCRETENESS_METHODS)}. The first is the default."
    ),
    click.option("--source", type=click.Choice(SOURCES), help="Where substitutes come from. [default: mask]"),
    click.option("--vectors", type=click.Path(), help="A fastText .vec file, for the methods norms and centroids."),
    click.option("--regressor", type=click.Path(), help="A folder from `finetune`, for the method transformer."),
)
_reading = options.together(
    click.argument("data", type=click.Path(exists=True)),
    click.option("--language", help="ISO 639 code of the data's language. [default: the index's, or en]"),
    click.option("--index", type=click.Path(), help="Use this index and its model."),
    click.option("--model", help="With no index: a Hugging Face encoder, by name or folder."),
)


@click.command()
@options.question
@click.argument("query")
@click.option("--cluster", type=int, help="Keep to this cluster of the word.")
@options.period
@click.option(
    "--source",
    type=click.Choice(SOURCES),
    help="Neighbours in the index, the model's mask, or both. [default: index for a word, both for a sentence]",
)
@options.limit(10, "--top")
@options.scoped
def substitutes(index: "Index", **asked: Any) -> Any:
    """List words that could stand in for QUERY: a word, or "the [plane] landed"."""
    return index.substitutes(**asked)


@click.command()
@options.question
@click.argument("query", required=False)
@click.option("--items", type=click.Path(), metavar="FILE", help="Score each row of a CONcreTEXT-format table.")
@_scoring
@options.scoped
@options.plotted
def concreteness(index: "Index", **asked: Any) -> Any:
    """Rate QUERY from 1 (abstract) to 7 (concrete): a word, or "the [plane] landed"."""
    return index.concreteness(**asked)


@evaluating.evaluate.command("concreteness")
@options.printed
@_reading
@_scoring
@click.option("--folds", default=5, show_default=True, help="For the method transformer with no --regressor.")
@click.option("--seed", default=0, show_default=True, help="Seed for that training.")
def evaluate_concreteness(data: str, **asked: Any) -> Any:
    """Compare concreteness with DATA: rated sentences (CONcreTEXT), or literal and figurative ones (MOH-X)."""
    from wordrift.api import meaning

    return meaning.evaluate_concreteness(data, **asked)


@evaluating.evaluate.command("substitutes")
@options.printed
@_reading
@click.option("--source", type=click.Choice(SOURCES), help="Where substitutes come from. [default: mask]")
def evaluate_substitutes(data: str, **asked: Any) -> Any:
    """Compare substitutes with people's: DATA is a folder of SemEval-2007 .preprocessed and .gold files."""
    from wordrift.api import meaning

    return meaning.evaluate_substitutes(data, **asked)
