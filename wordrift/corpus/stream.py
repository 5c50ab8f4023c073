"""Any corpus as a stream of documents."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from wordrift.corpus.dates.external import Dater, date_rules
from wordrift.corpus.dates.names import NameDates
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.cells import cell_text
from wordrift.corpus.formats.detect import without_copies
from wordrift.corpus.formats.dispatch import file_documents
from wordrift.corpus.formats.parallel import ReadAhead
from wordrift.corpus.formats.tabular import objects
from wordrift.corpus.formats.tabular.records import Placed, record_documents
from wordrift.corpus.formats.wug import is_uses_file
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Date, Document, Skip, Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.parts import divide, storable, tidy
from wordrift.corpus.sidecars import find_catalogues
from wordrift.corpus.walk import find_files
from wordrift.errors import CorpusError

# A path, several paths, a data frame, or documents as dicts or `Document`s.
Sources = str | os.PathLike[str] | Iterable[Any]


def read(sources: Sources, options: ReadOptions, skip: Skip) -> Iterator[Document]:
    """Every document, or part of a long one, in order. Whatever is left out goes to `skip`."""
    first_skipped: list[Skipped] = []
    count = 0

    def note(skipped: Skipped) -> None:
        nonlocal count
        count += 1
        # If nothing can be read, a reason that names an option helps most.
        if not first_skipped or ("--" in skipped.reason and "--" not in first_skipped[0].reason):
            first_skipped[:] = [skipped]
        skip(skipped)

    documents = _documents(sources, options, note)
    first = next(documents, None)
    if first is None and not first_skipped:
        raise CorpusError("The corpus is empty.")
    if first is None:
        others = f" Nothing else could be read either ({count - 1:,} more skipped)." if count > 1 else ""
        raise CorpusError(f"{first_skipped[0].source}: {first_skipped[0].reason}.{others}")
    yield first
    yield from documents


def _documents(sources: Sources, options: ReadOptions, skip: Skip) -> Iterator[Document]:
    if hasattr(sources, "itertuples") or hasattr(sources, "iter_rows"):
        rows = partial(objects.frame_records, sources)
        yield from record_documents(rows(), rows, "The data frame", None, options, skip)
        return
    items: Iterable[Any] = [sources] if isinstance(sources, str | os.PathLike | Mapping | Document) else sources
    if not isinstance(items, Iterable):
        raise CorpusError(f"A corpus is paths, a data frame or documents, not {type(sources).__name__}.")
    for kind, group in groupby(enumerate(items, 1), lambda item: _kind(item[1])):
        if kind is Path:
            yield from _from_paths([_path(item) for _, item in group], options, skip)
        elif kind is Document:
            yield from chain.from_iterable(_own(item, f"document {number}", skip) for number, item in group)
        else:
            records = (_record(item, f"document {number}") for number, item in group)
            yield from record_documents(records, None, "The corpus", None, options, skip)


def _kind(item: object) -> type:
    if isinstance(item, str | os.PathLike):
        return Path
    if isinstance(item, Document):
        return Document
    if isinstance(item, Mapping) or hasattr(item, "_asdict"):
        return dict
    raise CorpusError(f'A document is a dict such as {{"year": 1905, "text": "..."}}, not {type(item).__name__}.')


def _path(item: str | os.PathLike[str]) -> Path:
    if len(os.fspath(item)) > 1024 or "\n" in os.fspath(item):
        raise CorpusError('A string is read as a path. Give a text with its date: {"year": 1905, "text": "..."}.')
    return Path(item).expanduser()


def _record(item: Any, source: str) -> Placed:
    fields = item if isinstance(item, Mapping) else item._asdict()
    return source, objects.flat({str(name): value for name, value in fields.items()}, source)


def _own(document: Document, source: str, skip: Skip) -> Iterator[Document]:
    source = document.source or source
    if not isinstance(document.date, Date):
        raise CorpusError(f"{source}: a Document's date is a Date, such as Date.years(1905, 1905).")
    if not document.text:
        skip(Skipped(source, "it has no text"))
    metadata = {name: tidy(cell_text(value)) for name, value in document.metadata.items()}
    text, name = storable(document.text), storable(str(document.id))
    return divide(replace(document, id=name, text=text, metadata=metadata, source=source))


def _from_paths(paths: Sequence[Path], options: ReadOptions, skip: Skip) -> Iterator[Document]:
    with ExitStack() as scratch:
        groups = [_without_wug_extras(group, skip) for group in find_files(paths, options, scratch, skip)]
        files = list({file.location: file for group in groups for file in group}.values())
        files = without_copies(files, skip)
        rules = date_rules(options, files)
        tables, entries = find_catalogues(paths, files, options, skip)
        names = NameDates([file for file in files if file.location not in tables], options)
        ahead = ReadAhead(files, options, scratch)
        # Taken off the list one by one, since each keeps its first bytes.
        del groups
        files.reverse()
        while files:
            file = files.pop()
            if file.location in tables:
                continue
            try:
                yield from _with_origins(file, Dater(file, rules, entries, names, options), options, skip, ahead)
            except UnusableFileError as error:
                skip(Skipped(error.source, error.reason))


def _with_origins(
    file: CorpusFile, dater: Dater, options: ReadOptions, skip: Skip, ahead: ReadAhead
) -> Iterator[Document]:
    for document in file_documents(file, dater, options, skip, ahead):
        document.origin = document.origin or dater.origin
        if file.detected_encoding:
            document.origin = document.origin._replace(detected_encoding=file.detected_encoding)
            if file.encoding != "cp1252":  # which format 1 took most such files for
                document.former_id = document.former_id or document.id
        yield document


def _without_wug_extras(files: list[CorpusFile], skip: Skip) -> list[CorpusFile]:
    uses = [file for file in files if is_uses_file(file)]
    if uses and len(uses) < len(files):
        other = next(file for file in files if not is_uses_file(file))
        skip(
            Skipped(
                other.label,
                f"only the uses of a WUG folder are read, not its {len(files) - len(uses)} other files",
            )
        )
    return uses or files
