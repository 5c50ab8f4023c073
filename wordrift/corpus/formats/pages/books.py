"""EPUB, Word and PDF. The dates that they carry are those of the files, so none is used."""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any
from urllib.parse import unquote
from xml.parsers.expat import ExpatError

from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.pages.containers import XmlElement, bounded, joined, xml_tree, zip_package
from wordrift.corpus.formats.pages.web import Extract, html_extract
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Skip, Skipped
from wordrift.corpus.parts import storable

_ENCRYPTION = "META-INF/encryption.xml"
_PAGE_NUMBER = re.compile(r"\W*(?:(?i:page|p\.) )?(?:#|[ivx]{1,6})(?: (?:of|/) #)?\W*")
_PAGES_WITH_A_RUNNING_HEAD = 3


def epub_extract(file: CorpusFile) -> Extract:
    with file.seekable() as stream, zip_package(stream, file.label, "an EPUB") as package:
        container = xml_tree(package.read("META-INF/container.xml"), file.label)
        path = next((root.get("full-path", "") for root in container.iter("{*}rootfile")), "")
        book = xml_tree(package.read(path), file.label)
        chapters = _chapters(book, posixpath.dirname(path))
        if _encrypted(package, file.label) & set(chapters):
            raise UnusableFileError(file.label, "its text is encrypted (DRM)")
        texts = (html_extract(_decoded(package.read(name)), file.label).text + "\n\n" for name in chapters)
        metadata = {"title": book.findtext(".//{*}title", ""), "author": book.findtext(".//{*}creator", "")}
        return Extract(joined(texts, file.label).strip(), metadata)


def _chapters(book: XmlElement, folder: str) -> list[str]:
    """In reading order, each once."""
    items = {item.get("id"): item for item in book.iter("{*}item")}
    spine = (items[name] for name in dict.fromkeys(entry.get("idref") for entry in book.iter("{*}itemref")))
    return [
        posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in spine
        if "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split()
    ]


def _encrypted(package: zipfile.ZipFile, label: str) -> set[str]:
    """Many books encrypt only their fonts."""
    if _ENCRYPTION not in package.namelist():
        return set()
    listed = xml_tree(package.read(_ENCRYPTION), label).iter("{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in listed}


def _decoded(chapter: bytes) -> str:
    """EPUB allows these two encodings."""
    return chapter.decode("utf-16" if chapter.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")


def word_extract(file: CorpusFile) -> Extract:
    """With tracked changes accepted, and without comments, page headers and footers."""
    import mammoth

    with file.seekable() as stream, zip_package(stream, file.label, "a Word document"):
        try:
            converted = mammoth.convert_to_html(
                stream, convert_image=lambda image: [], include_embedded_style_map=False
            )
        except (ExpatError, AttributeError, TypeError, IndexError) as error:  # parts that are missing or malformed
            raise ValueError from error
    return Extract(html_extract(converted.value, file.label).text, {})


def pdf_extract(file: CorpusFile, skip: Skip) -> Extract:
    import pypdfium2

    with file.seekable() as stream:
        try:
            with closing(pypdfium2.PdfDocument(stream)) as pdf:
                pages = list(bounded(_page_texts(pdf), file.label))
        except pypdfium2.PdfiumError as error:
            has_password = "password" in str(error).lower()
            raise UnusableFileError(
                file.label, "it has a password" if has_password else "it is a damaged PDF"
            ) from None
    blank = [number for number, page in enumerate(pages, 1) if not page.strip()]
    if len(blank) == len(pages):
        raise UnusableFileError(file.label, "it has no text layer; run OCR on it first")
    if blank:
        skip(Skipped(f"{file.label}, page {blank[0]}", f"it has no text layer ({len(blank)} of {len(pages)} pages)"))
    return Extract(storable("\n".join(_without_running_heads(pages))), {})


def _page_texts(pdf: Any) -> Iterator[str]:
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as text:
            # PDFium joins the lines of a hyphenated word, and leaves one of these marks at the joint.
            yield re.sub("[\x02\ufffe](?:\r\n)?", "-\n", text.get_text_bounded())


def _without_running_heads(pages: list[str]) -> Iterator[str]:
    """A page's first or last line goes if it is a number, or stands there on a third of the pages."""
    lines_by_page = [page.strip().splitlines() for page in pages if page.strip()]
    edges = Counter(shape for lines in lines_by_page for shape in {_shape(lines[0]), _shape(lines[-1])})
    often = max(_PAGES_WITH_A_RUNNING_HEAD, len(lines_by_page) / 3)

    def is_furniture(line: str) -> bool:
        is_short_and_open = len(line) < 100 and not line.rstrip().endswith((".", "!", "?"))
        return bool(_PAGE_NUMBER.fullmatch(_shape(line))) or (is_short_and_open and edges[_shape(line)] >= often)

    for lines in lines_by_page:
        for edge in (-1, 0):
            if len(lines) > 1 and is_furniture(lines[edge]):
                del lines[edge]
        yield from lines


def _shape(line: str) -> str:
    return re.sub(r"\d+", "#", line.strip())
