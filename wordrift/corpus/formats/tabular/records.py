"""Rows and JSON objects to documents."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice

from wordrift.corpus import limits
from wordrift.corpus.dates.external import Dater
from wordrift.corpus.formats.cells import cell_text, distinct, field_name
from wordrift.corpus.formats.pages.gutenberg import is_gutenberg, without_licence
from wordrift.corpus.formats.pages.web import Extract
from wordrift.corpus.formats.tabular import columns
from wordrift.corpus.formats.tabular.columns import Record, RecordDates
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import PART_CHARACTERS, Document, Skip, Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.parts import content_id, parts, storable, tidy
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

    def from_the_start() -> Iterator[Record]:
        """Most doubts are settled by the first records, which need no second reading."""
        yield from (record for _, record in first)
        yield from (record for _, record in islice(again() if again else (), len(first), None))

    dates = RecordDates(others, from_the_start, options)
    # In 1995-03-04.csv, a column "time" with 1530 and 1675 does not hold years.
    if dater and dates.has_only_bare_years() and (named := dater.date()) and named.precision == "day":
        dates = RecordDates([], from_the_start, options)
    if options.id_column not in (None, "none") and id_name is None:
        raise CorpusError(f"{label}: {_missing('id', options.id_column, names)}.")
    file_date = dater.given if dater else None
    catalogue = dater if dater and id_name and dater.lists_documents() else None
    if not dates.names and not file_date and not catalogue:
        file_date = dater.date() if dater and not options.date_column else None
        if file_date is None:
            raise UnusableFileError(label, _missing("date", options.date_column, names) + ", or use --date")
    file_metadata = dater.metadata() if dater else {}
    not_metadata = (text_name, id_name or "", *dates.names)
    origin = None

    for source, record in chain(first, records):
        text = cell_text(record.get(text_name), "\n\n")
        given_id = id_name and tidy(cell_text(record.get(id_name)))
        date = file_date or dates.of(record, source) or (catalogue.date(key=given_id) if catalogue else None)
        if not text or date is None:
            skip(Skipped(source, dates.why_not(record) if text else "it has no text"))
            continue
        text, former_id = storable(text), None
        if is_gutenberg(text):
            former_id = given_id or content_id(date, text)
            text = without_licence(Extract(text, {})).text
        metadata = catalogue.metadata(given_id) if catalogue else file_metadata.copy()
        for column, field in _metadata_fields(tuple(record), not_metadata):
            if cell := cell_text(record[column]):
                metadata[field] = tidy(cell)
        if origin is None and dates.names and not file_date:
            origin = dates.origin(record)
        name = given_id or content_id(date, text)
        if len(text) <= PART_CHARACTERS:
            yield Document(name, date, text, metadata, source, origin=origin, former_id=former_id)
        elif len(text) > limits.RECORD_CHARACTERS:
            raise limits.too_long(source)
        else:
            for part in parts(name, date, [text], metadata, source):
                yield replace(part, origin=origin, former_id=former_id)


@lru_cache(maxsize=256)
def _metadata_fields(names: tuple[str, ...], not_metadata: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each column that is metadata, with the name of its field."""
    kept = [name for name in names if name not in not_metadata and not columns.is_row_number(name)]
    return list(zip(kept, distinct(map(field_name, kept)), strict=True))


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
