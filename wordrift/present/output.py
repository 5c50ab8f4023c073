"""A result on standard output, in the form asked for, and its notes on standard error."""

import csv
import re
import sys
from collections.abc import Sequence
from itertools import chain
from typing import Any, TextIO

import msgspec

from wordrift.present.text import printable
from wordrift.query.results import rows_of

_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")


def show(result: Any, form: str) -> None:
    if form == "json":
        sys.stdout.write(msgspec.json.format(msgspec.json.encode(plain(result))).decode() + "\n")
    elif form == "csv":
        write_csv(rows_of(result), sys.stdout)
    else:
        from wordrift.present.layouts import lines  # JSON and CSV do without rich

        sys.stdout.writelines(f"{line}\n" for line in lines(result, sys.stdout.isatty()))
    sys.stdout.flush()
    show_notes(result)


def show_notes(result: Any) -> None:
    for note in notes_of(result):
        sys.stderr.write(f"Note: {printable(note)}\n")


def plain(result: Any) -> Any:
    """In a form that msgspec encodes, which a subclass of list is not."""
    return list(result) if isinstance(result, list) else result


def notes_of(result: Any) -> list[str]:
    inner = [note for item in result[:100] for note in getattr(item, "notes", ())] if isinstance(result, list) else []
    return list(dict.fromkeys([*getattr(result, "notes", ()), *inner]))


def write_csv(rows: Sequence[dict[str, Any]], file: TextIO) -> None:
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    writer = csv.writer(file)
    inert = _printable if file.isatty() else _inert
    writer.writerow(map(inert, names))
    writer.writerows(map(inert, map(row.get, names)) for row in rows)


def _printable(cell: Any) -> Any:
    return _inert(printable(cell)) if isinstance(cell, str) else cell


def _inert(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
