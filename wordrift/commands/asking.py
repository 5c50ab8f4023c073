"""The commands that ask or edit an index, derived from `wordrift.questions`."""

from typing import TYPE_CHECKING, Any

import click

from wordrift.commands import options
from wordrift.present.text import printable
from wordrift.questions.declare import Question

if TYPE_CHECKING:
    from wordrift.index import Index
    from wordrift.query.edits.history import Edit


def command_of(question: Question) -> click.Command:
    def ask(index: "Index", **arguments: Any) -> Any:
        answer = question.ask(index, arguments)
        return _confirm(answer) if question.is_edit else answer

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
    _confirm(index.restore(*usages) if undo else index.exclude(*usages))


def _confirm(edit: "Edit | None") -> None:
    if edit is not None:
        click.echo(printable(f"Edit {edit.edit}: {edit.description}."), err=True)
