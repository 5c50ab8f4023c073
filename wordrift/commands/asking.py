"""The commands that ask or edit an index, derived from `wordrift.questions`."""

from typing import TYPE_CHECKING, Any

import click

from wordrift.commands import options
from wordrift.questions.declare import Question

if TYPE_CHECKING:
    from wordrift.index import Index


def command_of(question: Question) -> click.Command:
    def ask(index: "Index", **arguments: Any) -> Any:
        return question.ask(index, arguments)

    decorators = [options.opened_index, *map(options.declared, question.parameters.values())]
    if not question.is_edit:
        decorators.insert(0, options.printed)
    if question.has_figure:
        decorators.append(options.plotted)
    text = question.description
    for name, parameter in question.parameters.items():
        if parameter.is_argument:
            text = text.replace(f"`{name}`", (parameter.option.metavar or name.upper()).rstrip("."))
    return click.command(question.name, help=text)(options.together(*decorators)(ask))


@click.command()
@options.opened_index
@click.argument("usages", metavar="USAGE_ID...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Bring the usages back.")
def exclude(index: "Index", usages: tuple[str, ...], undo: bool) -> None:
    """Leave usages out of every answer."""
    if undo:
        index.restore(*usages)
    else:
        index.exclude(*usages)
