"""Word usage graph (WUG) folders: data/LEMMA/uses.csv, and the tables beside them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordrift.corpus.dates.external import Dater
from wordrift.corpus.dates.parse import AmbiguousDateError, parse_date
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.tabular.tables import Row, table_rows
from wordrift.corpus.model import Date, Document, Origin, Skip, Skipped, Span
from wordrift.corpus.parts import content_id, parts
from wordrift.errors import CorpusError

USE_FILES = ("uses.csv", "uses.tsv")
_KEY_COLUMNS = ("lemma", "identifier", "identifier1")


class Use(NamedTuple):
    lemma: str
    identifier: str
    grouping: str
    date: str
    context: str
    target: Span
    sentence: Span


def wug_rows(path: Path) -> Iterator[dict[str, str]]:
    """Rows of any WUG table."""
    return (row.cells for row in _rows(path))


def wug_uses(folder: Path) -> Iterator[Use]:
    """Every use under a folder, by lemma and then in file order."""
    paths = sorted(path for name in USE_FILES for path in folder.rglob(name))
    if not paths:
        raise CorpusError(f"{folder} is not a WUG folder: it has no data/LEMMA/uses.csv.")
    for path in paths:
        for source, row in _rows(path):
            try:
                target = _span(row["indexes_target_token"])
                sentence = _span(row.get("indexes_target_sentence") or f"0:{len(row['context'])}")
                yield Use(
                    row["lemma"],
                    row["identifier"],
                    row["grouping"],
                    row["date"],
                    row["context"],
                    target,
                    sentence,
                )
            except (KeyError, ValueError) as error:
                raise CorpusError(f"{source}: a column of the use is missing or wrong: {error}.") from None


def is_uses_file(file: CorpusFile) -> bool:
    return file.name in USE_FILES and "\tindexes_target_token" in file.head.partition("\n")[0]


def wug_documents(file: CorpusFile, dater: Dater, skip: Skip) -> Iterator[Document]:
    """A document for each use."""
    if not dater.given:
        dater.origin = Origin('the columns "date" and "grouping"')
    for source, row in _rows(file, skip):
        date, text = dater.given or _date(row), row.get("context", "")
        if date is None or not text.strip():
            skip(Skipped(source, "it has no date" if date is None else "it has no text"))
            continue
        metadata = {name: row[name] for name in ("lemma", "grouping") if row.get(name)} | dater.metadata()
        yield from parts(row.get("identifier") or content_id(date, text), date, [text], metadata, source)


def _date(row: dict[str, str]) -> Date | None:
    date, period = _parse(row.get("date", "")), _parse(row.get("grouping", ""))
    # NorDiaChange gives the first year of the period as the date of every use in it.
    return period if period and (date is None or date.first == period.first) else date


def _parse(value: str) -> Date | None:
    try:
        return parse_date(value)
    except AmbiguousDateError:  # groupings are often 1 and 2
        return None


def _rows(file: Path | CorpusFile, skip: Skip | None = None) -> Iterator[Row]:
    """WUG tables are tab-separated whatever their suffix, and offsets count the spaces before a context."""
    return table_rows(file, _KEY_COLUMNS.__contains__, skip=skip, quoted=False, padded=True)


def _span(indexes: str) -> Span:
    start, end = indexes.split(":")
    return int(start), int(end)
