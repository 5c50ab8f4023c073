"""Commands that make and maintain indexes."""

from typing import Any

import click

import wordrift
from wordrift.commands import options
from wordrift.errors import counted


@click.command()
@click.option("--out", default="demo.idx", show_default=True, type=click.Path(), help="Where to keep the index.")
@click.option("--full", is_flag=True, help="Index all the addresses since 1790, two million words.")
def demo(out: str, full: bool) -> None:
    """Index some State of the Union addresses, and show a word that changed."""
    from wordrift.demo import run_demo

    run_demo(out, full)


@click.command()
@options.printed
@click.argument("corpus", nargs=-1, type=click.Path())
@click.option("--out", type=click.Path(), metavar="INDEX", help="Folder for the index.")
@click.option("--language", help="ISO 639 code of the corpus's language. [default: found from the text]")
@click.option("--model", help="A Hugging Face encoder, by name or folder. [default: BERT for English, else XLM-R]")
@click.option("--recipe", type=click.Choice(["default", "paper"]), help="Which vectors to store.")
@options.tuning
@click.option("--words", type=click.Path(), metavar="FILE", help="Embed only sentences that hold a word in this list.")
@click.option(
    "--precision",
    type=click.Choice(["int8", "bfloat16", "float16", "float32"]),
    help="Lowest precision to compute in.",
)
@click.option("--append", is_flag=True, help="Add to an index, passing over documents that it has.")
@click.option("--replace", is_flag=True, help="Append, and put corrected documents in place of their old versions.")
@click.option("--keep-both", is_flag=True, help="In an append, add what only looks like a document of the index.")
@click.option("--restart", is_flag=True, help="Discard unfinished work at --out.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which must share the storage.")
@click.option("--dry-run", is_flag=True, help="Audit the corpus and estimate time and disk; embed nothing.")
@options.periods
@options.reading
def index(corpus: tuple[str, ...], out: str | None, dry_run: bool, periods: str | None, **asked: Any) -> Any:
    """Embed every word of the CORPUS files and folders. Rerun it to resume."""
    is_relinking = asked["append"] and asked["model"] and not dry_run
    if not corpus and not is_relinking:
        raise click.UsageError("Missing argument 'CORPUS...'.")
    if dry_run:
        return wordrift.dry_run(corpus, out, periods=periods, **asked)
    if out is None:
        raise click.UsageError("Say where the index goes with --out.")
    if periods is not None:
        raise click.UsageError("An index keeps dates, not periods. Give --periods to a question, or to --dry-run.")
    return wordrift.build(corpus, out, **asked).outcome


@click.command()
@options.printed
def doctor() -> Any:
    """Test this machine's devices against the CPU, and say how fast each would index."""
    return wordrift.doctor()


@click.command()
@click.argument("index", type=click.Path())
def verify(index: str) -> None:
    """Check every file of an index against its checksum."""
    click.echo(f"All {wordrift.verify(index):,} files are sound.")


@click.command()
@click.argument("index", type=click.Path())
@click.argument("documents", metavar="DOCUMENT_ID...", nargs=-1, required=True)
def remove(index: str, documents: tuple[str, ...]) -> None:
    """Take documents out of an index."""
    usages = wordrift.remove(index, documents)
    click.echo(f"Removed {counted(len(set(documents)), 'document')} with {counted(usages, 'usage')}.")


@click.command()
@click.argument("index", type=click.Path())
@click.argument("table", type=click.Path(exists=True, dir_okay=False))
@click.option("--by", metavar="COLUMN", help="Column that finds the documents. [default: an id, else a shared one]")
@click.option("--sheet", help="Sheet of a workbook to read.")
@click.option("--encoding", help="Encoding of the table. [default: detected]")
def annotate(index: str, table: str, **asked: Any) -> None:
    """Add or correct the documents' metadata from a TABLE."""
    from wordrift.present.output import show_notes
    from wordrift.present.text import printable

    done = wordrift.annotate(index, table, **asked)
    columns = ", ".join(done.columns)
    click.echo(
        printable(f"Set {columns} by {done.by} for {counted(done.documents, 'document')}; {done.changed:,} changed.")
    )
    show_notes(done)


@click.command()
@click.argument("index", type=click.Path())
def compact(index: str) -> None:
    """Merge an index's segments into as few as will hold them."""
    click.echo("Segments: {} before, {} now.".format(*wordrift.compact(index)))
