"""Rows of a table as people save it: delimited text or a workbook, with a title above and gaps within."""

import csv
import re
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatch
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from wordrift.corpus import limits
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.cells import cell_text, distinct
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Skip, Skipped
from wordrift.errors import CorpusError

Known = Callable[[str], bool]
_Numbered = tuple[int, list[str]]

WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DELIMITERS = "\t;,|"
_TOP_ROWS = 30
_PADDING = " \ufeff"
_NUMBER = re.compile(r"-?\d[\d.,]*")
_DIGIT = re.compile(r"\d")
_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')


class Row(NamedTuple):
    source: str  # file and line, for messages
    cells: dict[str, str]  # by column name, as written


def table_rows(
    file: Path | CorpusFile,
    known: Known | None = None,
    *,
    sheet: str | None = None,
    skip: Skip | None = None,
    quoted: bool = True,
    padded: bool = False,
) -> Iterator[Row]:
    """The rows under the header, without the empty ones. Columns with no name are left out.

    `known` says whether a cell is a column name that the caller looks for, which finds the header, the
    delimiter and the sheet. A malformed row goes to `skip`, or is an error if there is none.
    A table that is not `quoted` has tabs between its cells, and its quotes are text.
    `padded` keeps the spaces around a cell, for tables with offsets into their texts.
    """
    file = CorpusFile.at(file) if isinstance(file, Path) else file
    known = known or (lambda name: False)
    if file.first_bytes.startswith(WORKBOOK_MAGIC):
        for name, rows in _sheets(file, known, sheet, skip):
            yield from _under_header(rows, known, f"{file.label}, sheet {name}, row ", skip or refuse, padded)
        return
    if quoted:
        rows = _delimited(file, _delimiter(file, known), skip or refuse, padded)
    else:
        rows = enumerate((line.rstrip("\n").split("\t") for line in file.lines()), 1)
    yield from _under_header(rows, known, f"{file.label}, line ", skip or refuse, padded)


def refuse(skipped: Skipped) -> None:
    raise CorpusError(f"{skipped.source}: {skipped.reason}.")


def _under_header(rows: Iterator[_Numbered], known: Known, place: str, skip: Skip, padded: bool) -> Iterator[Row]:
    top = _top(rows)
    if not top:
        return
    _, position = _find_header([cells for _, cells in top], known)
    (_, header), *first_rows = top[position:]
    names, width = _columns(header)
    # A delimiter that ends only the header makes no room in the rows.
    most_rows_fit = 2 * sum(len(cells) <= width for _, cells in first_rows) >= len(first_rows)
    room = width if most_rows_fit else len(header)
    wanted = set(filter(None, names))
    for number, cells in chain(first_rows, rows):
        if cells and len(cells[0]) < 80 and cells[0].strip(_PADDING) in wanted:
            # Files joined end to end repeat the header, and may order their columns differently.
            next_header = [cell.strip(_PADDING) for cell in cells]
            if len(wanted) > 1 and wanted <= set(next_header):
                names, width = _columns(next_header)
                room = len(next_header)
                continue
        # More cells than names means a stray delimiter, so the text would be cut short.
        if len(cells) > room and any(map(str.strip, cells[width:])):
            skip(Skipped(f"{place}{number}", f"it has {len(cells)} fields and the header has {width}"))
            continue
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        row = dict(zip(names, cells if padded else map(str.strip, cells), strict=False))
        row.pop("", None)
        if any(map(str.strip, row.values())) and cells != header:
            yield Row(f"{place}{number}", row)


def _columns(header: list[str]) -> tuple[list[str], int]:
    """The names, and how many columns there are up to the last that has one."""
    names = distinct(map(str.strip, header))
    return names, max(index for index, name in enumerate(names) if name) + 1


def _top(rows: Iterator[_Numbered]) -> list[_Numbered]:
    """The first rows that hold anything, and fewer of them where they are long."""
    top, size = [], 0
    for number, cells in rows:
        if any(map(str.strip, cells)):
            top.append((number, cells))
            size += sum(map(len, cells))
            if len(top) == _TOP_ROWS or size > 1_000_000:
                break
    return top


def _find_header(rows: Sequence[list[str]], known: Known) -> tuple[int, int]:
    """How many known names the header has, and its position. With none, it is the first full row."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    usual = Counter(filled).most_common(1)[0][0]
    full = [count >= min(usual, max(2, usual - 1)) for count in filled]
    first_full = full.index(True)

    def score(position: int) -> int:
        cells = {cell.strip() for cell in rows[position] if len(cell) < 80}
        # In a list of words with their ratings, the row for "text" is not the header.
        if position > first_full and any(map(_NUMBER.fullmatch, cells)):
            return 0
        return sum(map(known, cells))

    best = max(range(len(rows)), key=lambda position: (score(position), full[position]))
    return score(best), best


def _delimiter(file: CorpusFile, known: Known) -> str:
    lines = [line for line in file.head.split("\n") if line.strip()]

    def rank(delimiter: str) -> tuple[int, int]:
        rows = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), _TOP_ROWS))
        score, position = _find_header(rows, known)
        width = len(rows[position])
        return score, sum(len(cells) == width > 1 for cells in rows)

    # A table of one column has no delimiter, and a tab is the least likely to cut its text.
    return max(_DELIMITERS, key=rank) if lines else ","


def _delimited(file: CorpusFile, delimiter: str, skip: Skip, padded: bool) -> Iterator[_Numbered]:
    """Recovers from a stray quote at the next line, where a lenient parser would swallow rows."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    lines = file.lines()
    put_back: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=not padded, strict=True):
                if len(taken) > 1 and delimiter == "\t" and _are_rows(taken):
                    break
                yield number, cells
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.too_long(f"{file.label}, line {number} (is its quote closed?)") from None
        if delimiter == "\t":  # where quotes are often plain text
            yield number, taken[0].rstrip("\n").split("\t")
        else:
            skip(Skipped(f"{file.label}, line {number}", "a quoted field is not closed properly"))
        number += 1
        put_back.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_rows(lines: list[str]) -> bool:
    """Whether a quote that opens one row's text met one that closes another's: then their numbers line up."""
    first, *rest = (line.split("\t") for line in lines)
    numbered = [place for place, cell in enumerate(first) if '"' not in cell and _DIGIT.search(cell)]
    return any(len(cells) == len(first) and any(_DIGIT.search(cells[place]) for place in numbered) for cells in rest)


def _sheets(
    file: CorpusFile, known: Known, wanted: str | None, skip: Skip | None
) -> list[tuple[str, Iterator[_Numbered]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with file.seekable() as stream:
            _check_size(stream, file.label)
            stream.seek(0)
            book = CalamineWorkbook.from_filelike(stream)
        names = [name for name in book.sheet_names if wanted in (None, name) or fnmatch(name, wanted or "")]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UnusableFileError(file.label, f"it is not a workbook that can be read ({error})") from None
    if not names:
        raise CorpusError(f'{file.label} has no sheet "{wanted}". It has {", ".join(book.sheet_names)}.')
    names = [name for name in names if sheets[name].height]

    def rows(name: str) -> Iterator[_Numbered]:
        return _as_text(sheets[name].iter_rows())

    if wanted is None and len(names) > 1:
        tops = {name: [cells for _, cells in _top(rows(name))] or [[]] for name in names}
        scores = {name: _find_header(top, known)[0] for name, top in tops.items()}
        best = max(scores.values())
        names = [name for name in names if scores[name] == best]
        if best and len(names) > 1:
            raise CorpusError(
                f"{file.label} has several sheets of data: {', '.join(names)}. "
                "Choose one with --sheet, or all with --sheet '*'."
            )
        names = [max(names, key=lambda name: sheets[name].height)]
        for name, score in scores.items():
            if skip and 1 < score < best:  # a text and a date column, perhaps
                skip(Skipped(f"{file.label}, sheet {name}", f"only {names[0]} is read; --sheet '*' reads every sheet"))
    return [(name, rows(name)) for name in names]


def _as_text(rows: Iterable[Sequence[object]]) -> Iterator[_Numbered]:
    for number, cells in enumerate(rows, 1):
        yield number, [cell_text(cell) for cell in cells]


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_size(stream: IO[bytes], label: str) -> None:
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as book:
        entries = book.infolist()
        limits.check_ratio(label, sum(e.compress_size for e in entries), sum(e.file_size for e in entries))
        for entry in entries:
            with book.open(entry) as member:
                corner = _DIMENSION.search(member.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > limits.SHEET_CELLS:
                raise CorpusError(
                    f"{label}: a sheet reaches cell {(corner[1] + corner[2]).decode()}, "
                    f"past the limit of {limits.SHEET_CELLS:,} cells. "
                    "Delete stray cells, or save it as CSV."
                )
