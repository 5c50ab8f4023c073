"""Text files, as running text or with one sentence a line."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from wordrift.corpus.dates.external import Dater
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.model import Document
from wordrift.corpus.parts import cut_point, parts


def text_documents(file: CorpusFile, dater: Dater) -> Iterator[Document]:
    return parts(file.id, dater.required_date(), file.blocks(), dater.metadata(), file.label)


def line_documents(file: CorpusFile, dater: Dater) -> Iterator[Document]:
    for part in parts(file.id, dater.required_date(), file.blocks(), dater.metadata(), file.label, _line_end):
        starts = accumulate((len(line) + 1 for line in part.text.split("\n")), initial=0)
        part.sentences = [(start, end - 1) for start, end in pairwise(starts) if end - start > 1]
        yield part


def _line_end(text: str, start: int, end: int, longest: int) -> int:
    return text.rfind("\n", start, start + longest) + 1 or cut_point(text, start, end, longest)
