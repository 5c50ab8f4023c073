"""Finds the metadata tables that describe a corpus's files."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from wordrift.corpus.catalogue import Entry, catalogue, names_files, pinned
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.detect import RECORD_SUFFIXES, recognise
from wordrift.corpus.formats.dispatch import file_records
from wordrift.corpus.formats.tabular import columns
from wordrift.corpus.model import Skip, Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

_USUAL_NAME = re.compile(r"(.*[-_ .])?(meta(data)?|sources|catalog(ue)?)([-_ .].*)?", re.I)
_JUDGED_ROWS = 20
_LONGEST_REMARK = 3000  # characters


def find_catalogues(
    paths: Sequence[Path], files: Sequence[CorpusFile], options: ReadOptions, skip: Skip
) -> tuple[set[str], dict[str, Entry]]:
    """The tables, which are not read as documents, and their rows by the file that each names."""
    if options.metadata_table:
        table = CorpusFile(
            str(Path(options.metadata_table).expanduser().resolve()), options.metadata_table, options.encoding
        )
        kind = "csv" if table.suffix == ".txt" else recognise(table)
        others = [file for file in files if file.location != table.location]
        entries = catalogue(list(file_records(table, kind, options, skip)), others, options, is_trusted=True)
        if not entries:
            raise CorpusError(f"--metadata-table {table.label} has no column with the names of the corpus's files.")
        return {table.location}, entries
    used, entries = set(), {}
    inside = [file for file in files if file.suffix in RECORD_SUFFIXES]
    texts = [file for file in files if file.suffix not in RECORD_SUFFIXES]
    beside = (CorpusFile.at(path, options.encoding) for path in tables_beside(paths))
    candidates = {file.path: file for file in chain(inside, beside)}
    for table in candidates.values():
        described = files if _USUAL_NAME.fullmatch(table.stem) else texts
        if described and (found := _entries(table, described, options, skip)):
            used.add(table.location)
            if table in inside:
                found = pinned(found, (file for file in described if table.path.parent in file.path.parents))
            entries = found | entries
    return used, entries


def tables_beside(paths: Sequence[Path]) -> Iterator[Path]:
    """Outside the corpus only a table's name can show that it belongs to it."""
    stems = {path.stem for path in paths}
    for folder in sorted({path.resolve().parent for path in paths}):
        for path in sorted(folder.glob("*.*")):
            is_table = path.suffix.lower() in RECORD_SUFFIXES and not path.name.startswith((".", "~$"))
            if is_table and (_USUAL_NAME.fullmatch(path.stem) or path.stem in stems) and path.is_file():
                yield path


def _entries(table: CorpusFile, files: Sequence[CorpusFile], options: ReadOptions, skip: Skip) -> dict[str, Entry]:
    faults: list[Skipped] = []
    others = [file for file in files if file.location != table.location]
    try:
        kind = recognise(table)
        if kind == "wug" or not others:
            return {}
        records = file_records(table, kind, options, faults.append)
        first = list(islice(records, _JUDGED_ROWS))
        if not first or _holds_text([record for _, record in first], table, others, options):
            return {}
        rows = [*first, *records]
    except CorpusError:  # if the table is in the corpus, reading it as documents reports this
        return {}
    entries = catalogue(rows, others, options, is_trusted=table.stem.lower().endswith("sources"))
    if entries:
        for fault in faults:
            skip(fault)
    return entries


def _holds_text(
    records: Sequence[columns.Record], table: CorpusFile, files: Sequence[CorpusFile], options: ReadOptions
) -> bool:
    """A catalogue may have an abstract, a comment, or a `document` column of file names."""
    record = records[0]
    has_vague_text_column = columns.SURE_TEXT < columns.text_rank(record, options) < columns.NO_TEXT
    has_short_cells = all(len(str(cell)) < _LONGEST_REMARK for each in records for cell in each.values())
    if has_vague_text_column and has_short_cells and names_files(records, files, options):
        return False
    name = columns.text_column(list(record), options, table.label)
    if name is None or (_USUAL_NAME.fullmatch(table.stem) and name.lower() != "text"):
        return False
    return not str(record[name]).lower().endswith((".txt", ".xml"))
