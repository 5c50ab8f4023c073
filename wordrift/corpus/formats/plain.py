"""Text files, as running text or with one sentence a line."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, pairwise

from wordrift.corpus.dates.external import Dater
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.pages.containers import joined
from wordrift.corpus.formats.pages.documents import extracted_documents
from wordrift.corpus.formats.pages.gutenberg import is_gutenberg
from wordrift.corpus.formats.pages.nexis import is_nexis
from wordrift.corpus.formats.pages.web import Extract
from wordrift.corpus.model import Document, Skip
from wordrift.corpus.parts import cut_point, parts


def text_documents(file: CorpusFile, dater: Dater, skip: Skip) -> Iterator[Document]:
    blocks = file.blocks()
    start = next(blocks, "")
    if is_nexis(start) or is_gutenberg(start):
        extract = Extract(joined(chain([start], blocks), file.label), {})
        return (replace(part, former_id=file.id) for part in extracted_documents(extract, file, dater, skip))
    return parts(file.id, dater.required_date(), chain([start], blocks), dater.metadata(), file.label)


def line_documents(file: CorpusFile, dater: Dater) -> Iterator[Document]:
    for part in parts(file.id, dater.required_date(), file.blocks(), dater.metadata(), file.label, _line_end):
        starts = accumulate((len(line) + 1 for line in part.text.split("\n")), initial=0)
        part.sentences = [(start, end - 1) for start, end in pairwise(starts) if end - start > 1]
        yield part


def _line_end(text: str, start: int, end: int, longest: int) -> int:
    return text.rfind("\n", start, start + longest) + 1 or cut_point(text, start, end, longest)
