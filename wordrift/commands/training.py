"""Commands that train and judge models."""

from typing import Any

import click

import wordrift
from wordrift.commands import options


@click.command()
@options.printed
@click.argument("data", nargs=-1, required=True, type=click.Path())
@click.option("--out", required=True, type=click.Path(), metavar="MODEL", help="Folder for the model.")
@click.option(
    "--objective",
    type=click.Choice(["mlm", "senses", "distil", "concreteness"]),
    default="mlm",
    show_default=True,
    help="What to learn.",
)
@click.option("--model", help="The encoder to start from. [default: BERT for English, else XLM-R]")
@click.option("--language", help="ISO 639 code of the data's language. [default: found from the text]")
@click.option("--epochs", type=int, help="Passes over the data. [default: 5 for mlm]")
@click.option("--minutes", type=float, help="Stop training after this long.")
@click.option("--exclude-lemma", "exclude_lemmas", multiple=True, help="Keep a lemma out of the loss. May be repeated.")
@click.option("--seed", default=0, show_default=True, help="Seed for all sampling.")
@click.option("--index", type=click.Path(), help="For concreteness: add this index's sentences for the --norms' words.")
@options.norms
@options.reading
def finetune(data: tuple[str, ...], out: str, **asked: Any) -> Any:
    """Train an encoder for `index --model`, or a regressor for `concreteness`. Rerun it to resume."""
    return wordrift.finetune(data, out, **asked)
