"""Commands that take answers to other people and other tools."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordrift.commands import options
from wordrift.commands.outputs import OutputFile, OutputFolder, guarded, outputs
from wordrift.errors import counted

if TYPE_CHECKING:
    from wordrift.index import Index


@click.command()
@options.opened_index
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on. Others need a token.")
@click.option("--token", envvar="WORDRIFT_TOKEN", show_envvar=True, help="[default: off loopback, a random one]")
@click.option("--allow-host", multiple=True, metavar="NAME", help="Another name of this machine. May be repeated.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=120,
    show_default=True,
    help="Seconds that a drift or a ranking may take.",
)
@options.norms
def serve(index: "Index", host: str, port: int, token: str | None, allow_host: tuple[str, ...], **more: Any) -> None:
    """Serve the explorer and the HTTP API."""
    from wordrift.web import app
    from wordrift.web.access import Access

    def announce(port: int) -> None:
        name = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
        query = f"?token={access.token}" if access.token else ""
        click.echo(f"Serving {index.path.name} at http://{name}:{port}/{query} (Ctrl-C stops it)", err=True)

    access = Access.at(host, token, allow_host)
    with suppress(KeyboardInterrupt):
        app.serve(app.create_app(index, access, **more), host, port, announce)


@click.command()
@options.opened_index
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--out", required=True, type=OutputFile(".html", ".htm"), help="The HTML file to write.")
@guarded
@options.like("drift", "method", "k", "min_count")
@options.scoped
@options.norms
def report(index: "Index", out: Path, **asked: Any) -> None:
    """Write the figures, tables and sentences of each WORD as one HTML file."""
    from wordrift.present.report import report_html

    outputs().write(out, report_html(index, **asked).encode())
    click.echo(f"Wrote {out}.", err=True)


@click.command("export-wug")
@options.opened_index
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--out", required=True, type=OutputFolder(), help="The folder to write.")
@guarded
@click.option("--sample", type=click.IntRange(1), help="Usages to draw from each period. [default: all]")
@options.scoped
def export_wug(index: "Index", words: tuple[str, ...], out: Path, sample: int | None, **asked: Any) -> None:
    """Write the usages of each WORD in the WUG format, for annotation tools."""
    from wordrift.present.exports import save_wug

    count = save_wug({word: index.usages(word, **asked) for word in words}, out, outputs(), sample, asked["seed"])
    click.echo(f"Wrote {counted(count, 'usage')} under {out / 'data'}.", err=True)


@click.command("export-vectors")
@options.opened_index
@click.argument("word")
@click.option("--out", required=True, type=OutputFile(".npy"), help="The NumPy file to write.")
@guarded
@options.scoped
def export_vectors(index: "Index", out: Path, **asked: Any) -> None:
    """Write a vector for each usage of WORD, and a table of those usages."""
    from wordrift.present.exports import save_vectors

    table = save_vectors(index.vectors(**asked), index.usages(**asked), out, outputs())
    click.echo(f"Wrote {out} and {table}.", err=True)
