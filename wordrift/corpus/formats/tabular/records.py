"""Rows and JSON objects to documents."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from wordrift.corpus import limits
from wordrift.corpus.dates.external import Dater
from wordrift.corpus.formats.tabular import columns
from wordrift.corpus.formats.tabular.cells import cell_text, field_name, tidy
from wordrift.corpus.formats.tabular.columns import Record, RecordDates
from wordrift.corpus.formats.tabular.tables import Skip
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import PART_CHARACTERS, Document, Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.parts import content_id, parts, storable
from wordrift.errors import CorpusError

Placed = tuple[str, Record]  # where it is, for messages


def record_documents(
    records: Iterator[Placed],
    again: Callable[[], Iterable[Placed]] | None,
    label: str,
    dater: Dater | None,
    options: ReadOptions,
    skip: Skip,
) -> Iterator[Document]:
    """`again` reads the records once more, to settle ambiguous dates; without it the first ones must do."""
    first = _first(records)
    if not first:
        raise UnusableFileError(label, "it has no rows")
    names = list(dict.fromkeys(name for _, record in first for name in record))
    text_name = columns.text_column(names, options, label)
    if text_name is None:
        raise UnusableFileError(label, _missing("text", options.text_column, names))
    id_name = columns.id_column(names, options)
    others = [name for name in names if name != text_name]
    dates = RecordDates(others, lambda: (record for _, record in (again() if again else first)), options)
    if options.id_column not in (None, "none") and id_name is None:
        raise CorpusError(f"{label}: {_missing('id', options.id_column, names)}.")
    fixed = dater.given if dater else None
    by_id = dater if dater and id_name and dater.lists_documents() else None
    if not dates.names and not fixed and not by_id:
        fixed = dater.date() if dater and not options.date_column else None
        if fixed is None:
            raise UnusableFileError(label, _missing("date", options.date_column, names) + ", or use --date")
    shared = dater.metadata() if dater else {}
    fields = _Fields.fromkeys([text_name, id_name or "", *dates.names], "")

    for source, record in chain(first, records):
        text = cell_text(record.get(text_name), "\n\n")
        given = id_name and tidy(cell_text(record.get(id_name)))
        date = fixed or dates.of(record, source) or (by_id.date(key=given) if by_id else None)
        if not text or date is None:
            skip(Skipped(source, dates.why_not(record) if text else "it has no text"))
            continue
        text = storable(text)
        metadata = by_id.metadata(given) if by_id else shared.copy()
        for name, value in record.items():
            if (field := fields[name]) and (cell := cell_text(value)):
                metadata[field] = tidy(cell)
        name = given or content_id(date, text)
        if len(text) <= PART_CHARACTERS:
            yield Document(name, date, text, metadata, source)
        elif len(text) > limits.RECORD_CHARACTERS:
            raise limits.too_long(source)
        else:
            yield from parts(name, date, [text], metadata, source)


class _Fields(dict[str, str]):
    """The metadata field for each column; empty for one that is not metadata."""

    def __missing__(self, name: str) -> str:
        field = "" if columns.is_row_number(name) else field_name(name)
        if len(self) < 4096:
            self[name] = field
        return field


def _first(records: Iterator[Placed]) -> list[Placed]:
    """Enough records to see which keys there are."""
    first, size = [], 0
    for placed in records:
        first.append(placed)
        size += sum(len(value) for value in placed[1].values() if isinstance(value, str))
        if len(first) == 1000 or size > 2_000_000:
            break
    return first


def _missing(role: str, given: str | None, names: list[str]) -> str:
    wanted = f'column "{given}"' if given else f"{role} column"
    return f"it has no {wanted} among {columns.listed(names)}; name one with --{role}-column"
