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
    prefixes = [name.removesuffix("sentence") for name in names if name.endswith("sentence")]
    for row in rows:
        for prefix in prefixes:
            row = _with_true_offsets(row, prefix)
        writer.writerow(map(inert, map(row.get, names)))


def _with_true_offsets(row: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The row with its sentence already inert, and `sentence[start:end] == form` as true of the file as it was."""
    names = [prefix + name for name in ("sentence", "start", "end")]
    sentence, start, end = map(row.get, names)
    if not (isinstance(sentence, str) and isinstance(start, int) and isinstance(end, int)):
        return row
    if row.get(prefix + "form") == sentence[start:end] and _FORMULA.match(sentence[start:end]):
        sentence, end = f"{sentence[:start]}'{sentence[start:]}", end + 1  # as the form's own cell gets one
    if _FORMULA.match(sentence):
        sentence, start, end = f"'{sentence}", start + 1, end + 1
    return row | dict(zip(names, (sentence, start, end), strict=True))


def _printable(cell: Any) -> Any:
    return _inert(printable(cell)) if isinstance(cell, str) else cell


def _inert(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
