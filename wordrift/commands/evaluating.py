"""Commands that score wordrift against gold data."""

from typing import Any

import click

from wordrift.commands import options
from wordrift.query.options import MIN_COUNT

_encoding = options.together(
    click.option("--language", help="ISO 639 code of the data's language. [default: found from the text]"),
    click.option("--model", help="A Hugging Face encoder, by name or folder."),
    click.option("--recipe", type=click.Choice(["default", "paper"]), help="Which vectors to store."),
    options.tuning,
    click.option("--index", type=click.Path(), help="Keep the index here, or use the one that is here."),
)
_gold_sentences = options.together(
    click.argument("data", type=click.Path(exists=True)),
    click.option("--language", help="ISO 639 code of the data's language. [default: the index's, or en]"),
    click.option("--index", type=click.Path(), help="Use this index and its model."),
    click.option("--model", help="With no index: a Hugging Face encoder, by name or folder."),
)


@click.group()
def evaluate() -> None:
    """Score wordrift against gold data."""


@evaluate.command()
@options.printed
@click.argument("data", type=click.Path(exists=True))
@_encoding
@options.like("drift", "method", "k")
@options.periods
@click.option("--lemma", is_flag=True, help="With a gold table: include all inflected forms.")
@click.option("--min-count", default=MIN_COUNT, show_default=True, help="With a gold table: usages a period needs.")
@options.seed
def change(data: str, **asked: Any) -> Any:
    """Correlate drift with human ratings: DATA is a WUG folder, or a table of words and ratings for --index."""
    from wordrift.evaluation.change import evaluate_change

    return evaluate_change(data, **asked)


@evaluate.command()
@options.printed
@click.argument("corpus", nargs=-1, required=True, type=click.Path(exists=True))
@_encoding
@click.option("--size", default=600_000, show_default=True, help="Words of the corpus to use.")
@click.option("--targets", default=30, show_default=True, help="Nouns to plant a change in.")
@click.option("--decades", type=int, help="Spread the text over so many, and start each change in a random one.")
@options.seed
@options.reading
def planted(corpus: tuple[str, ...], **asked: Any) -> Any:
    """Plant changes in a CORPUS with random dates, and see how many the ranking finds."""
    from wordrift.evaluation.planted_change import evaluate_planted

    return evaluate_planted(corpus, **asked)


@evaluate.command()
@options.printed
@_gold_sentences
@options.like("concreteness", "norms", "method", "source", "vectors", "regressor")
@click.option("--folds", default=5, show_default=True, help="For the method transformer with no --regressor.")
@click.option("--seed", default=0, show_default=True, help="Seed for that training.")
def concreteness(data: str, **asked: Any) -> Any:
    """Compare concreteness with DATA: rated sentences (CONcreTEXT), or literal and figurative ones (MOH-X)."""
    from wordrift.evaluation.concreteness import evaluate_concreteness

    return evaluate_concreteness(data, **asked)


@evaluate.command()
@options.printed
@_gold_sentences
@options.like("concreteness", "source")
def substitutes(data: str, **asked: Any) -> Any:
    """Compare substitutes with people's: DATA is a folder of SemEval-2007 .preprocessed and .gold files."""
    from wordrift.evaluation.substitutes import evaluate_substitutes

    return evaluate_substitutes(data, **asked)
