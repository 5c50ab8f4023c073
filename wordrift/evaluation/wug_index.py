"""A WUG folder's uses as a corpus in which each annotated span is one word."""

from collections.abc import Iterator, Sequence

from wordrift.corpus.formats.wug import Use
from wordrift.corpus.model import Date, Document, TokenColumns
from wordrift.corpus.text.words import word_spans


def groupings(uses: Sequence[Use]) -> list[str]:
    return sorted({use.grouping for use in uses}, key=lambda grouping: (len(grouping), grouping))


def document_id(use: Use) -> str:
    return f"{use.lemma}/{use.identifier}"


def target_span(use: Use) -> tuple[int, int]:
    """Without the blanks that some annotated spans take in."""
    written = use.context[use.target[0] : use.target[1]]
    start = use.target[0] + len(written) - len(written.lstrip())
    return start, start + len(written.strip())


def usage_id(use: Use) -> str:
    return f"{document_id(use)}:{target_span(use)[0]}"


def documents(uses: Sequence[Use], language: str) -> Iterator[Document]:
    """The other words are indexed too, since a projection is fitted to varied words."""
    ordinals = {grouping: number for number, grouping in enumerate(groupings(uses), 1)}
    for use in uses:
        start, end = target_span(use)
        left, right = use.sentence or (0, len(use.context))
        if not left <= start < end <= right <= len(use.context):
            left, right = 0, len(use.context)
        others = [(a, b) for a, b in word_spans(use.context, language) if left <= a and b <= right]
        spans = [(a, b) for a, b in others if b <= start or a >= end]
        if start < end:
            spans.append((start, end))
        date = Date.years(ordinals[use.grouping], ordinals[use.grouping])._replace(precision="label")
        tokens = TokenColumns.of((*span, None, None) for span in sorted(spans))
        metadata = {"period": use.grouping}
        yield Document(document_id(use), date, use.context, metadata, sentences=[(left, right)], tokens=tokens)
