"""Metadata tables: one row for each file, with its date and other facts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wordrift.corpus.files import CorpusFile, file_keys, table_key
from wordrift.corpus.formats.cells import as_metadata, cell_text
from wordrift.corpus.formats.tabular import columns
from wordrift.corpus.formats.tabular.columns import Record, RecordDates
from wordrift.corpus.model import Date, Origin
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

_KEY_NAME = re.compile(r"file|path|name$|id$", re.I)


def pinned(entries: dict[str, "Entry"], files: Iterable[CorpusFile]) -> dict[str, "Entry"]:
    """With the rows that name these files under their whole paths, so that no namesake elsewhere takes them."""
    by_location, used = {}, set()
    for file in files:
        if key := next((key for key in file_keys(file) if key in entries), None):
            by_location[file.location] = entries[key]
            used.add(key)
    return {key: entry for key, entry in entries.items() if key not in used} | by_location


@dataclass
class Entry:
    source: str
    record: Record
    key_column: str
    dates: RecordDates

    def date(self) -> Date | None:
        return self.dates.of(self.record, self.source)

    def origin(self) -> Origin:
        return self.dates.origin(self.record, " of the metadata table")

    @property
    def has_date_text(self) -> bool:
        return any(cell_text(self.record.get(name)) for name in self.dates.names)

    def why_undated(self) -> str:
        return f"in {self.source}, {self.dates.why_not(self.record)}"

    def metadata(self) -> dict[str, str]:
        used = (self.key_column, *self.dates.names)
        facts = (name for name in self.record if name not in used and not columns.is_row_number(name))
        return as_metadata({name: self.record[name] for name in facts})


def names_files(records: Sequence[Record], files: Iterable[CorpusFile], options: ReadOptions) -> bool:
    """Whether most of the rows name a file each, in a column that is not the date."""
    keys, names = {key for file in files for key in file_keys(file)}, list(records[0])
    candidates = set(names) - set(columns.date_columns(names, options))
    return any(2 * _files_named(records, name, keys) > len(records) for name in candidates)


def _files_named(records: Iterable[Record], column: str, keys: set[str]) -> int:
    return len(keys.intersection(table_key(cell_text(record.get(column))) for record in records))


def catalogue(
    rows: Sequence[tuple[str, Record]], files: Sequence[CorpusFile], options: ReadOptions, is_trusted: bool
) -> dict[str, Entry]:
    """The rows by the file that each names; nothing if the table is not about these files.

    A table that `is_trusted`, as one that the user names is, may also list texts by ids that are inside the files.
    """
    keys = {key for file in files for key in file_keys(file)}
    records = [record for _, record in rows]
    names = list(dict.fromkeys(name for record in records for name in record))
    if not names:
        return {}
    matches = {name: _files_named(records, name, keys) for name in names}
    column = max(names, key=lambda name: (matches[name], bool(_KEY_NAME.search(name))))
    if not matches[column]:
        column = (is_trusted and columns.id_column(names, ReadOptions())) or ""
        if not column:
            return {}
    elif not _KEY_NAME.search(column) and 2 * matches[column] < min(len(files), len(rows)):
        return {}  # a few cells equal a file's name by chance
    dates = RecordDates(names, lambda: records, options)
    entries: dict[str, Entry] = {}
    for source, record in rows:
        key = table_key(cell_text(record.get(column)))
        earlier = entries.setdefault(key, Entry(source, record, column, dates))
        if key in keys and earlier.record != record:
            if not is_trusted and not _KEY_NAME.search(column):
                return {}  # a year that many rows share is no key
            raise CorpusError(f'{source}: "{key}" has another row at {earlier.source}. Keep one of them.')
    return entries
