"""Files that are read whole, within the limits: their text, their XML tree, the members of their zip."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from wordrift.corpus import limits
from wordrift.corpus.limits import UnusableFileError
from wordrift.errors import CorpusError

XmlElement = Any  # lxml has no types


def joined(pieces: Iterable[str], label: str) -> str:
    return "".join(bounded(pieces, label))


def bounded(pieces: Iterable[str], label: str) -> Iterator[str]:
    size = 0
    for piece in pieces:
        if (size := size + len(piece)) > limits.RECORD_CHARACTERS:
            raise _too_large(label)
        yield piece


def xml_tree(content: str | bytes, label: str) -> XmlElement:
    """libxml2 loads no external entity or DTD here, and limits depth and the growth of entities."""
    from lxml import etree

    encoding, data = ("utf-8", content.lstrip().encode()) if isinstance(content, str) else (None, content)
    parser = etree.XMLParser(encoding=encoding, resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise UnusableFileError(label, f"it is not well-formed XML ({error.msg})") from None


@contextmanager
def zip_package(stream: IO[bytes], label: str, kind: str) -> Iterator[zipfile.ZipFile]:
    """zipfile reads no member past the size that it declares, so the sizes can be checked first."""
    try:
        with zipfile.ZipFile(stream) as package:
            members = package.infolist()
            limits.check_ratio(label, sum(m.compress_size for m in members), sum(m.file_size for m in members))
            texts = (member for member in members if member.filename.lower().endswith(("ml", ".htm", ".opf")))
            if any(member.file_size > limits.RECORD_CHARACTERS for member in texts):
                raise _too_large(label)
            yield package
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, OSError, ValueError):
        raise UnusableFileError(label, f"it is damaged, has a password, or is not {kind}") from None


def _too_large(label: str) -> CorpusError:
    return CorpusError(f"{label}: it is past the limit of {limits.RECORD_CHARACTERS:,} characters. Divide the file.")
