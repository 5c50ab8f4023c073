"""From a file that was made for reading to its documents."""

from collections.abc import Callable, Iterator

from wordrift.corpus.dates.external import Dater
from wordrift.corpus.dates.parse import AmbiguousDateError, parse_date
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.cells import as_metadata
from wordrift.corpus.formats.pages.books import epub_extract, pdf_extract, word_extract
from wordrift.corpus.formats.pages.containers import joined
from wordrift.corpus.formats.pages.gutenberg import catalogue_number, is_gutenberg, without_licence
from wordrift.corpus.formats.pages.nexis import articles, is_nexis
from wordrift.corpus.formats.pages.scans import alto_extract, page_extract
from wordrift.corpus.formats.pages.web import Extract, html_extract
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Date, Document, Skip, Skipped
from wordrift.corpus.parts import content_id, parts

EXTRACTORS: dict[str, Callable[[CorpusFile, Skip], Extract]] = {
    "html": lambda file, _: html_extract(joined(file.blocks(), file.label), file.label),
    "epub": lambda file, _: epub_extract(file),
    "word": lambda file, _: word_extract(file),
    "pdf": pdf_extract,
    "alto": lambda file, _: alto_extract(file),
    "page": lambda file, _: page_extract(file),
}


def extracted_documents(extract: Extract, file: CorpusFile, dater: Dater, skip: Skip) -> Iterator[Document]:
    if is_nexis(extract.text):
        yield from _article_documents(extract.text, file, dater, skip)
        return
    if is_gutenberg(extract.text):
        if (number := catalogue_number(extract.text)) and dater.is_named_as(number):
            raise UnusableFileError(
                file.label,
                f"it has no date: {number} is its number at Project Gutenberg; use --date or --metadata-table",
            )
        extract = without_licence(extract)
    # A page's own word for its date is the last resort: sites often give the day that they were last built.
    date = dater.date() or dater.date(_published(extract)) or dater.required_date()
    yield from parts(file.id, date, [extract.text], as_metadata(extract.metadata) | dater.metadata(), file.label)


def _published(extract: Extract) -> Date | None:
    try:
        return parse_date(extract.published) if extract.published else None
    except AmbiguousDateError:
        return None


def _article_documents(text: str, file: CorpusFile, dater: Dater, skip: Skip) -> Iterator[Document]:
    """An export's name dates the export, so it dates no article. Ids are hashes, since exports overlap."""
    for number, article in enumerate(articles(text), 1):
        source = f"{file.label}, article {number}"
        date = dater.date(article.date) if article.date else dater.given
        if date is None or not article.text:
            skip(Skipped(source, "it has no date" if date is None else "it has no text"))
            continue
        metadata = as_metadata(article.metadata) | dater.metadata()
        yield from parts(content_id(date, article.text), date, [article.text], metadata, source)
