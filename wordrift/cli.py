"""The `wordrift` command."""

import os
import sys
from typing import Any

import click

from wordrift.commands import asking, curating, evaluating, indexing, meaning, publishing, training
from wordrift.compute.garbage import collect_rarely
from wordrift.errors import WordriftError
from wordrift.present.text import printable


class _Group(click.Group):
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


for module in (indexing, asking, curating, publishing, training):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            cli.add_command(command)
for command in (meaning.substitutes, meaning.concreteness, evaluating.evaluate):
    cli.add_command(command)


def main() -> None:
    # Spinning BLAS threads cost a short command more than they give.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    collect_rarely()
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    cli(prog_name="wordrift")
