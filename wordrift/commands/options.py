"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

import wordrift
from wordrift.corpus.options import ReadOptions

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class OutputFile(click.Path):
    """Checked before the work begins."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, path_type=Path)
        self._suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(value)
        if path.suffix.lower() not in self._suffixes:
            self.fail(f"the name must end in {' or '.join(self._suffixes)}.", param, ctx)
        if not path.parent.is_dir():
            self.fail(f"there is no folder {str(path.parent)!r}.", param, ctx)
        return super().convert(value, param, ctx)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def opened_index(command: Command) -> Command:
    """The INDEX argument, handed to the command open."""

    @click.argument("index", type=click.Path())
    @wraps(command)
    def run(index: str, **options: Any) -> Any:
        with wordrift.open(index) as opened:
            return command(opened, **options)

    return run


def printed(command: Command) -> Command:
    """Print the result that the command returns."""

    @click.option(
        "--format",
        "form",
        type=click.Choice(["table", "json", "csv"]),
        default="table",
        help="Form of the output.",
    )
    @click.option(
        "--export",
        type=OutputFile(".csv", ".parquet", ".tex"),
        help="Write the table to a .csv, .parquet or .tex file instead.",
    )
    @wraps(command)
    def run(form: str, export: Path | None, **options: Any) -> None:
        from wordrift.present.output import show, show_notes

        if (result := command(**options)) is None:
            return
        if export is None:
            show(result, form)
        else:
            from wordrift.present.tables import save_table

            save_table(result, export)
            show_notes(result)
            click.echo(f"Wrote {export}.", err=True)

    return run


def plotted(command: Command) -> Command:
    """Draw the result that the command returns, if asked to."""

    @click.option("--plot", type=OutputFile(".svg", ".png", ".pdf"), help="Also draw it as a .svg, .png or .pdf file.")
    @wraps(command)
    def run(*arguments: Any, plot: Path | None, **options: Any) -> Any:
        result = command(*arguments, **options)
        if plot is not None:
            from wordrift.present.charts import save_figure

            save_figure(result, plot)
        return result

    return run


def limit(default: int | None, *names: str) -> Decorator:
    shown = "all" if default is None else default
    return together(
        click.option(
            "--limit",
            *names,
            "limit",
            type=click.IntRange(0),
            default=default,
            help=f"How many to give. [default: {shown}]",
        ),
        click.option("--offset", type=click.IntRange(0), default=0, help="How many to pass over first."),
    )


def method(names: tuple[str, ...]) -> Decorator:
    return together(
        click.option("--method", metavar="NAME", help=f"One of: {', '.join(names)}. The first is the default."),
        click.option("--k", type=int, help="Clusters for k-means. [default: 5]"),
    )


periods = click.option(
    "--periods",
    metavar="SPEC",
    help="decade (the default), year, 25y, by:COLUMN, or ranges such as 1810-1860,1960-2010.",
)
period = click.option("--period", metavar="LABEL", help="Keep to one of the periods, such as 1850s.")
min_count = click.option("--min-count", default=10, show_default=True, help="Usages that a period needs.")
norms = click.option(
    "--norms",
    multiple=True,
    metavar="FILE",
    help="Concreteness norms: a published file, or [LANGUAGE:][LOW-HIGH:]FILE. May be repeated.",
)
scoped = together(
    periods,
    click.option(
        "--where",
        multiple=True,
        metavar="COLUMN=VALUE",
        help="Keep to documents with this metadata; != for without. May be repeated.",
    ),
    click.option("--lemma", is_flag=True, help="Include all inflected forms."),
    click.option("--pos", metavar="TAG", help="Keep to a part of speech in a tagged corpus, such as NOUN or 'nn*'."),
    click.option("--case-sensitive", is_flag=True, help="Match capitals as typed."),
    click.option("--exclude-names", is_flag=True, help="Leave out usages inside names and fixed phrases."),
    click.option("--unit", metavar="COLUMN", help="Permute by a metadata column, such as author, not by document."),
    click.option("--seed", default=0, show_default=True, help="Seed for all sampling."),
)
# A question to an index: the INDEX argument first, and the shared options after the command's own.
question = together(printed, opened_index)
reading = together(
    *(
        click.option(
            f"--{field.name.replace('_', '-')}",
            type=click.Choice(choices)
            if (choices := field.metadata.get("choices"))
            else int
            if field.type == int | None
            else str,
            multiple=field.default == (),
            help=field.metadata["help"],
        )
        for field in ReadOptions.flags()
    )
)
