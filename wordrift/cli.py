"""The `wordrift` command."""

import os
import sys
from types import ModuleType
from typing import Any

import click

from wordrift.commands import asking, evaluating, indexing, publishing, training
from wordrift.compute.garbage import collect_rarely
from wordrift.errors import WordriftError
from wordrift.present.text import printable
from wordrift.questions import TOPICS
from wordrift.questions.declare import questions_of
from wordrift.questions.edits import Editing


def _commands_in(module: ModuleType) -> list[click.Command]:
    return [value for value in vars(module).values() if isinstance(value, click.Command)]


def _commands_of(topic: type) -> list[click.Command]:
    derived = [asking.command_of(question) for question in questions_of(topic) if question.has_command]
    return [*derived, asking.exclude] if topic is Editing else derived


_SECTIONS = {
    "Make and keep an index": _commands_in(indexing),
    **{str(topic.__doc__): _commands_of(topic) for topic in TOPICS},
    "Share": _commands_in(publishing),
    "Train and evaluate": [*_commands_in(training), evaluating.evaluate],
}


class _Group(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(str(each.name).ljust(width), each.get_short_help_str(200)) for each in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (WordriftError, OSError) as error:
            raise click.ClickException("\n".join(map(printable, str(error).split("\n")))) from None


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="wordrift")
def cli() -> None:
    """Embed a dated corpus once, then ask how its words changed. Start with `wordrift demo`."""


for commands in _SECTIONS.values():
    for command in commands:
        cli.add_command(command)


def main() -> None:
    # Spinning BLAS threads cost a short command more than they give.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    collect_rarely()
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    cli(prog_name="wordrift")
