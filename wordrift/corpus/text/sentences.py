"""Documents to sentences, each with its words as written and as the model sees them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sentencex import get_sentence_boundaries

from wordrift.corpus.model import Document, Sentence, Span, TokenFields
from wordrift.corpus.parts import cut_point
from wordrift.corpus.text.spelling import blank_markup, normalise
from wordrift.corpus.text.words import base_language, word_spans

SENTENCE_CHARACTERS = 20_000

# COHA and its sister corpora blank out ten words in every 200.
GAP = re.compile("@ @(?: @)+")
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_LONGEST_UNCUT = 400
_ENCLOSING = re.compile(r"""["“”„«»‹›‘‚`()\[\]「」『』]|(?<!\w)['’]|['’](?!\w)""")
_ITEM_MARK = re.compile(r"(?m)^( *+)(\w{1,4}\.|[^\w\s])(?=[ \t])")
_BLANK_LINE = re.compile(r"\n[ \t\r]+\n")


def split(document: Document, language: str = "en") -> list[Sentence]:
    """The sentences that hold at least one word, in order."""
    text, tokens = document.text, document.tokens
    readable = blank_markup(text) if tokens is None else text
    token_starts = [token[0] for token in tokens or ()]
    sentences = []
    after_gap = False
    for start, end, follows_gap in _bounds(readable, document.sentences, language):
        after_gap |= follows_gap
        plain = readable[start:end].lstrip()
        start = end - len(plain)
        plain = plain.rstrip()
        own: list[TokenFields] | None = None
        if tokens is None:
            spans = word_spans(plain, language)
        else:
            own = tokens[bisect_left(token_starts, start) : bisect_left(token_starts, start + len(plain))]
            if own and (last := own[-1][1]) > start + len(plain):
                plain = text[start:last]
            spans = [(left - start, right - start) for left, right, _, _ in own]
        if spans:
            written = plain if readable is text else text[start : start + len(plain)]
            sentences.append(Sentence(start, written, spans, *normalise(plain, spans), after_gap, own))
            after_gap = False
    return sentences


def marked(text: str, spans: Sequence[Span], language: str = "en") -> Sentence:
    """The whole text as one context in which only the given spans are words."""
    plain = blank_markup(text)
    if any(plain[start:end] != text[start:end] for start, end in spans):
        plain = text
    return Sentence(0, text, spans, *normalise(plain, spans))


def _bounds(text: str, given: list[Span] | None, language: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each sentence, and whether a gap comes just before it."""
    previous_end = 0
    for start, end in [(0, len(text))] if given is None else given:
        after_gap = start - previous_end > 4 and GAP.search(text, previous_end, start) is not None
        previous_end = end
        edges = [start, *(edge for gap in GAP.finditer(text, start, end) for edge in gap.span()), end]
        for left, right in zip(edges[::2], edges[1::2], strict=True):
            inner = _sentence_starts(text[left:right], language) if given is None else []
            for first, last in pairwise([left, *(left + cut for cut in inner), right]):
                while first < last:
                    stop = cut_point(text, first, last, SENTENCE_CHARACTERS)
                    yield first, stop, after_gap
                    first, after_gap = stop, False
            after_gap = True


def _sentence_starts(text: str, language: str) -> list[int]:
    # sentencex panics on a space of several bytes before an initial, and misses padded blank lines.
    plain = text if text.isascii() else _WIDE_SPACE.sub(" ", text)
    plain = _BLANK_LINE.sub(lambda blank: "\n\n".ljust(len(blank[0])), plain)
    starts = _cuts(plain, language)
    # sentencex never cuts inside a quotation, a bracket or a list's item, though these may run for pages.
    for start, end in pairwise([0, *starts, len(plain)]):
        if end - start > _LONGEST_UNCUT:
            long = plain[start:end]
            bare = _ITEM_MARK.sub(lambda mark: mark[1] + "X" * len(mark[2]), _ENCLOSING.sub(" ", long))
            starts += [
                start + _with_opening_marks(long, cut) for cut in (_cuts(bare, language) if bare != long else ())
            ]
    return sorted({start for start in starts if start and not _inside_word(text, start)})


def _cuts(text: str, language: str) -> list[int]:
    # Only the starts are taken, so that no text can fall between two sentences.
    starts = {found["start_index"] for found in get_sentence_boundaries(base_language(language), text)}
    return sorted(start for start in starts if 0 < start < len(text))


def _with_opening_marks(text: str, cut: int) -> int:
    """A cut made with the marks blanked, moved back to before those that open the next sentence."""
    start = cut
    while start and _ENCLOSING.match(text, start - 1):
        start -= 1
    if text[start - 2 : start] in ("« ", "‹ ") and text[start - 3 : start - 2].isspace():
        return start - 2
    return start if text[start - 1 : start].isspace() else cut


def _inside_word(text: str, offset: int) -> bool:
    before = text[offset - 1]
    return (before in ".,'’-" or before.isalnum()) and not text[offset].isspace()
