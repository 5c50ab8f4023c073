"""Adding or correcting documents' metadata from a table."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.cells import as_metadata, field_name
from wordrift.corpus.formats.detect import recognise
from wordrift.corpus.formats.dispatch import file_records
from wordrift.corpus.formats.tabular import columns, objects
from wordrift.corpus.model import Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError, counted
from wordrift.store.segment import Segment
from wordrift.store.writing.transaction import writing

Table = str | os.PathLike[str] | Iterable[Mapping[str, object]]  # or a data frame
Row = dict[str, str]

_ID_NAMES = ("document", "file", "filename", "file name", "file_name", "path")
_DATE_NAMES = ("year", "decade")
_NOT_METADATA = ("text", "date", *_DATE_NAMES)


@dataclass
class Annotation:
    by: str  # the table's column that found the documents
    columns: list[str]
    documents: int  # that the table has a row for
    changed: int
    notes: list[str]


@dataclass
class _Part:
    id: str
    year: int
    metadata: Row


def annotate(folder: Path, table: Table, by: str | None, options: ReadOptions) -> Annotation:
    """An empty cell changes nothing. All documents are annotated in one commit, or none."""
    rows = list(_rows(table, options))
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if not columns.is_row_number(name)]
    with writing(folder) as writer:
        segments = writer.committed()
        parts = [_parts(segment) for segment in segments]
        every_part = [part for segment_parts in parts for part in segment_parts]
        key, values = _find_key(rows, names, by and field_name(by), every_part)
        is_labelled = segments[0].texts("parts", "precision", [0]) == ["label"]
        fixed = [
            name for name in names if name != key and (name in _NOT_METADATA or (is_labelled and name == "period"))
        ]
        written = [name for name in names if name != key and name not in fixed]
        advice = "Texts and dates are corrected by `wordrift index --replace`."
        if not written:
            raise CorpusError(f'The table has no metadata beside "{key}". {advice}')
        cells = _cells_by_key(rows, key, written)
        found, changed = set(), set()
        for part, value in zip(every_part, values, strict=True):
            if value in cells:
                found.add(part.id)
                if not cells[value].items() <= part.metadata.items():
                    changed.add(part.id)
                    part.metadata |= cells[value]
        if changed:
            writer.annotate([[part.metadata for part in segment_parts] for segment_parts in parts], written)
    notes = [f"Left as they were: {columns.listed(fixed)}. {advice}"] if fixed else []
    if unused := cells.keys() - set(values):
        notes.append(f'No document was found for {counted(len(unused), "row")}, such as {key} "{min(unused)}".')
    if missing := {part.id for part in every_part} - found:
        notes.append(f'The table has no row for {counted(len(missing), "document")}, such as "{min(missing)}".')
    return Annotation(key, written, len(found), len(changed), notes)


def _rows(table: Any, options: ReadOptions) -> Iterator[Row]:
    def refuse(skipped: Skipped) -> None:
        raise CorpusError(f"{skipped.source}: {skipped.reason}. Nothing was changed.")

    if isinstance(table, str | os.PathLike):
        file = CorpusFile.at(Path(table).expanduser(), options.encoding)
        placed = file_records(file, "csv" if file.suffix == ".txt" else recognise(file), options, refuse)
    elif hasattr(table, "columns"):
        placed = objects.frame_records(table)
    else:
        placed = (("", {str(name): value for name, value in row.items()}) for row in table)
    return (as_metadata(record) for _, record in placed)


def _parts(segment: Segment) -> list[_Part]:
    ids, years = segment.strings("parts", "id"), (segment.numbers("parts", "first") // 10000).tolist()
    return [_Part(ids[part], year, segment.metadata(part)) for part, year in enumerate(years)]


def _find_key(rows: list[Row], names: list[str], by: str | None, parts: Sequence[_Part]) -> tuple[str, list[str]]:
    """The column that finds the documents, and each part's value in it: an id, else the first that the index has."""
    if by and by not in names:
        raise CorpusError(f'The table has no column "{by}", only {columns.listed(names)}.')
    known = {name for part in parts for name in part.metadata}
    ids = [
        name for name in names if name not in known and (name in _ID_NAMES or columns.id_column([name], ReadOptions()))
    ]
    candidates = [by] if by else [*ids, *(name for name in names if name in known or name in _DATE_NAMES)]
    for name in candidates or names[:1]:
        wanted = {row[name] for row in rows if name in row}
        if name in known:
            values = [part.metadata.get(name, "") for part in parts]
        elif name in _DATE_NAMES:
            values = [str(part.year if name == "year" else part.year // 10 * 10) for part in parts]
        else:
            values = _ids_as_listed(parts, wanted)
        if not wanted.isdisjoint(values):
            return name, values
        if name in known:  # the next column is one to be corrected, not one to go by
            raise CorpusError(f'No document has the {name} of any row, such as "{min(wanted)}".')
    raise CorpusError(
        f'No row of the table matches a document. Name with --by a column that holds ids, such as "{parts[0].id}", '
        f"or one that the index has too: {columns.listed([*sorted(known), *_DATE_NAMES])}."
    )


def _ids_as_listed(parts: Sequence[_Part], listed: set[str]) -> list[str]:
    """A table may name a file without its folders or its suffix, if no other file has that name."""
    paths = {part.id: PurePosixPath(part.id) for part in parts if "/" in part.id}
    uses = Counter(short for path in paths.values() for short in {path.name, path.stem})
    shortened = {
        name: short
        for name, path in paths.items()
        for short in (path.stem, path.name)
        if name not in listed and short in listed and uses[short] == 1
    }
    return [shortened.get(part.id, part.id) for part in parts]


def _cells_by_key(rows: list[Row], key: str, names: list[str]) -> dict[str, Row]:
    cells: dict[str, Row] = {}
    for row in rows:
        if key in row:
            merged = cells.setdefault(row[key], {})
            for name in names:
                if name in row and merged.setdefault(name, row[name]) != row[name]:
                    raise CorpusError(
                        f'The table gives {key} "{row[key]}" both {name} "{merged[name]}" and "{row[name]}". '
                        "Keep one, or name another column with --by."
                    )
    return cells
