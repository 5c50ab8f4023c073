"""Metadata tables: one row for each file, with its date and other facts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wordrift.corpus.files import CorpusFile, plain_name
from wordrift.corpus.formats.tabular import columns
from wordrift.corpus.formats.tabular.cells import as_metadata, cell_text, tidy
from wordrift.corpus.formats.tabular.columns import Record, RecordDates
from wordrift.corpus.model import Date
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

COHA_NAME = re.compile(r"(?:(?:text|wlp)_)?(fic|mag|news|nf|acad|tvm)_(\d{4})(?:_(\d+))?", re.I)
_KEY_NAME = re.compile(r"file|path|name$|id$", re.I)


def file_keys(file: CorpusFile) -> list[str]:
    """What a table may call a file, the most exact first."""
    steps = [*file.path.parts[-5:-1], file.name]
    paths = [_key("/".join(steps[start:])) for start in range(len(steps))]
    keys = [file.location, *(key for path in paths for key in (path, path.removesuffix(file.suffix)))]
    coha = COHA_NAME.fullmatch(file.stem)
    return [*keys, coha[3]] if coha and coha[3] else keys


def pinned(entries: dict[str, "Entry"], files: Iterable[CorpusFile]) -> dict[str, "Entry"]:
    """With the rows that name these files under their whole paths, so that no namesake elsewhere takes them."""
    own, used = {}, set()
    for file in files:
        if key := next((key for key in file_keys(file) if key in entries), None):
            own[file.location] = entries[key]
            used.add(key)
    return {key: entry for key, entry in entries.items() if key not in used} | own


def _key(value: str) -> str:
    return plain_name(tidy(value).lower().replace("\\", "/").removeprefix("./"))


@dataclass
class Entry:
    source: str
    record: Record
    key_column: str
    dates: RecordDates

    def date(self) -> Date | None:
        return self.dates.of(self.record, self.source)

    @property
    def has_date_text(self) -> bool:
        return any(cell_text(self.record.get(name)) for name in self.dates.names)

    def metadata(self) -> dict[str, str]:
        used = (self.key_column, *self.dates.names)
        return as_metadata({n: v for n, v in self.record.items() if n not in used and not columns.is_row_number(n)})


def names_files(records: Sequence[Record], files: Iterable[CorpusFile], options: ReadOptions) -> bool:
    """Whether most of the rows name a file each, in a column that is not the date."""
    keys, names = {key for file in files for key in file_keys(file)}, list(records[0])
    return any(
        2 * len(keys.intersection(_key(cell_text(record.get(name))) for record in records)) > len(records)
        for name in set(names) - set(columns.date_columns(names, options))
    )


def catalogue(
    rows: Sequence[tuple[str, Record]], files: Iterable[CorpusFile], options: ReadOptions, named: bool
) -> dict[str, Entry]:
    """The rows by the file that each names; nothing if the table is not about these files.

    The table of a `named` catalogue is trusted, so it may also list texts by ids that are inside the files.
    """
    keys, count = set(), 0
    for file in files:
        keys.update(file_keys(file))
        count += 1
    names = list(dict.fromkeys(name for _, record in rows for name in record))
    matches = {name: len(keys.intersection(_key(cell_text(r.get(name))) for _, r in rows)) for name in names}
    column = max(names, key=lambda name: (matches[name], bool(_KEY_NAME.search(name))), default=None)
    if column is not None and not matches[column] and named:
        column = columns.id_column(names, ReadOptions())
    elif column is not None and not _KEY_NAME.search(column) and matches[column] * 2 < min(count, len(rows)):
        return {}
    if column is None or not (matches[column] or named):
        return {}
    dates = RecordDates(names, lambda: (record for _, record in rows), options)
    entries: dict[str, Entry] = {}
    for source, record in rows:
        key = _key(cell_text(record.get(column)))
        earlier = entries.setdefault(key, Entry(source, record, column, dates))
        if key in keys and earlier.record != record:
            if not named and not _KEY_NAME.search(column):
                return {}  # a year that many rows share is no key
            raise CorpusError(f'{source}: "{key}" has another row at {earlier.source}. Keep one of them.')
    return entries
