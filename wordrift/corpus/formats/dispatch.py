"""Hands a file to the reader for its format."""

from collections.abc import Iterator
from functools import partial

from wordrift.corpus.dates.external import Dater
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.annotated.assembly import part_documents
from wordrift.corpus.formats.detect import RECORD_SUFFIXES, recognise
from wordrift.corpus.formats.pages.documents import EXTRACTORS, extracted_documents
from wordrift.corpus.formats.parallel import ANNOTATED, ReadAhead
from wordrift.corpus.formats.plain import line_documents, text_documents
from wordrift.corpus.formats.tabular import columns, objects
from wordrift.corpus.formats.tabular.records import Placed, record_documents
from wordrift.corpus.formats.tabular.tables import table_rows
from wordrift.corpus.formats.wug import wug_documents
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Document, Skip, Skipped
from wordrift.corpus.options import ReadOptions


def file_documents(
    file: CorpusFile, dater: Dater, options: ReadOptions, skip: Skip, ahead: ReadAhead
) -> Iterator[Document]:
    if not file.first_bytes:
        raise UnusableFileError(file.label, "it is empty")
    kind = options.input_format or recognise(file)
    if kind in RECORD_SUFFIXES.values():
        again = partial(file_records, file, kind, options, ignore)
        yield from record_documents(file_records(file, kind, options, skip), again, file.label, dater, options, skip)
        return
    if kind == "wug":
        yield from wug_documents(file, dater, skip)
        return
    if kind in ANNOTATED:
        documents = part_documents(ahead.parts(file, kind, skip), file, dater, skip)
    elif kind in EXTRACTORS:
        documents = extracted_documents(EXTRACTORS[kind](file, skip), file, dater, skip)
    elif kind == "lines":
        documents = line_documents(file, dater)
    else:
        documents = text_documents(file, dater, skip)
    has_text = False
    for document in documents:
        if not document.text.isspace():
            has_text = True
            yield document
    if not has_text:
        raise UnusableFileError(file.label, "it has no text")


def file_records(file: CorpusFile, kind: str, options: ReadOptions, skip: Skip) -> Iterator[Placed]:
    if kind == "jsonl":
        return objects.json_lines(file, skip)
    if kind == "json":
        return objects.json_values(file, options, skip)
    if kind == "parquet":
        return objects.parquet_records(file)
    return table_rows(file, partial(columns.is_known, options=options), sheet=options.sheet, skip=skip)


def ignore(skipped: Skipped) -> None:
    """For a second look at a file whose faults the first reports."""
