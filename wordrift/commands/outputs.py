"""The files that a command writes, checked against what it reads before the work begins."""

from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from wordrift.store.outputs import Outputs

_MAY_BE_PATHS = ("metadata_table", "model", "norms")  # besides every parameter of type click.Path
_CORPORA = ("corpus", "data")


class OutputFile(click.Path):
    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, readable=False, path_type=Path)
        self._suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(value)
        if path.suffix.lower() not in self._suffixes:
            self.fail(f"the name must end in {' or '.join(self._suffixes)}.", param, ctx)
        if not path.parent.is_dir():
            self.fail(f"there is no folder {str(path.parent)!r}.", param, ctx)
        return super().convert(value, param, ctx)


class OutputFolder(click.Path):
    def __init__(self) -> None:
        super().__init__(file_okay=False, path_type=Path)


def guarded(command: Callable[..., Any]) -> Callable[..., Any]:
    """For a command that writes files: adds --force, and refuses each `OutputFile` that `outputs()` would."""

    @click.option("--force", is_flag=True, help="Replace a file that wordrift did not write, or that was edited since.")
    @wraps(command)
    def run(*arguments: Any, force: bool, **options: Any) -> Any:
        context = click.get_current_context()
        for parameter in context.command.params:
            if isinstance(parameter.type, OutputFile) and (path := context.params[str(parameter.name)]):
                outputs().check(path)
        return command(*arguments, **options)

    return run


def outputs() -> "Outputs":
    """What the running command may write."""
    from wordrift.store.outputs import Outputs

    context = click.get_current_context()
    return Outputs(list(_inputs(context)), context.params["force"])


def _inputs(context: click.Context) -> Iterator[Path]:
    for parameter in context.command.params:
        is_path = isinstance(parameter.type, click.Path) or parameter.name in _MAY_BE_PATHS
        value = context.params.get(str(parameter.name))
        if not is_path or not value or isinstance(parameter.type, OutputFile | OutputFolder):
            continue
        given = value if isinstance(value, tuple) else [value]
        if parameter.name == "norms":
            from wordrift.query.concreteness.norms.files import Source

            given = [Source.parse(each).path for each in given]
        paths = [Path(each).expanduser() for each in given]
        yield from paths
        if parameter.name in _CORPORA:
            from wordrift.corpus.sidecars import tables_beside
            from wordrift.store.outputs import is_unedited_output

            yield from (table for table in tables_beside(paths) if not is_unedited_output(table))
