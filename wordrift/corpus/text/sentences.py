"""Documents to sentences, each with its words as written and as the model sees them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sentencex import get_sentence_boundaries

from wordrift.corpus.model import Document, Sentence, Span, TokenFields
from wordrift.corpus.parts import cut_point
from wordrift.corpus.text.addresses import with_letters_for_addresses
from wordrift.corpus.text.markup import without_markup
from wordrift.corpus.text.rewrite import Rewrite
from wordrift.corpus.text.spelling import normalise, settle_joints
from wordrift.corpus.text.words import base_language, plain_word_spans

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
    if document.tokens is not None:
        return _with_given_words(document.text, document.sentences, list(document.tokens), language)
    running = without_markup(document.text)
    has_markup = running.text is not document.text
    readable = settle_joints(running.text)
    divisible = with_letters_for_addresses(readable)
    given = running.new_spans(document.sentences) if has_markup and document.sentences else document.sentences
    sentences = []
    after_gap = False
    for start, end, follows_gap in _bounds(divisible, given, language):
        after_gap |= follows_gap
        start, text = _stripped(divisible, start, end)
        if not (spans := plain_word_spans(text, language)):
            continue
        end = start + len(text)
        model_text, model_spans = normalise(text if divisible is readable else readable[start:end], spans)
        if has_markup:
            start, end, spans = _as_written(running, start, end, spans)
        written = text if divisible is document.text else document.text[start:end]
        sentences.append(Sentence(start, written, spans, model_text, model_spans, after_gap))
        after_gap = False
    return sentences


def marked(text: str, spans: Sequence[Span], language: str = "en") -> Sentence:
    """The whole text as one context in which only the given spans are words."""
    running = without_markup(text)
    moved = spans if running.text is text else running.new_spans(spans)
    if all(running.text[start:end].strip() for start, end in moved):
        return Sentence(0, text, spans, *normalise(settle_joints(running.text), moved))
    return Sentence(0, text, spans, *normalise(text, spans))  # the markup itself is marked


def _as_written(running: Rewrite, start: int, end: int, spans: list[Span]) -> tuple[int, int, list[Span]]:
    """A sentence's bounds and words, from the running text back to the text with its markup."""
    first, last = running.original_span(start, end)
    if running.is_unchanged(start, end):
        return first, last, spans
    written = (running.original_span(start + left, start + right) for left, right in spans)
    return first, last, [(left - first, right - first) for left, right in written]


def _with_given_words(text: str, given: list[Span] | None, tokens: list[TokenFields], language: str) -> list[Sentence]:
    token_starts = [token[0] for token in tokens]
    sentences = []
    after_gap = False
    for start, end, follows_gap in _bounds(text, given, language):
        after_gap |= follows_gap
        start, written = _stripped(text, start, end)
        end = start + len(written)
        if not (within := tokens[bisect_left(token_starts, start) : bisect_left(token_starts, end)]):
            continue
        if (last_word_end := within[-1][1]) > end:
            written = text[start:last_word_end]
        spans = [(left - start, right - start) for left, right, _, _ in within]
        sentences.append(Sentence(start, written, spans, *normalise(written, spans), after_gap, within))
        after_gap = False
    return sentences


def _stripped(text: str, start: int, end: int) -> tuple[int, str]:
    """A stretch without the space around it, and where it starts."""
    stretch = text[start:end].lstrip()
    return end - len(stretch), stretch.rstrip()


def _bounds(text: str, given: list[Span] | None, language: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each sentence, and whether a gap comes just before it."""
    for left, right, after_gap in _between_gaps(text, [(0, len(text))] if given is None else given):
        cuts = [left + cut for cut in _sentence_starts(text[left:right], language)] if given is None else []
        for first, last in pairwise([left, *cuts, right]):
            while first < last:
                is_short = last - first <= SENTENCE_CHARACTERS
                stop = last if is_short else cut_point(text, first, last, SENTENCE_CHARACTERS)
                yield first, stop, after_gap
                first, after_gap = stop, False


def _between_gaps(text: str, stretches: list[Span]) -> Iterator[tuple[int, int, bool]]:
    if "@" not in text:
        yield from ((start, end, False) for start, end in stretches)
        return
    previous_end = 0
    for start, end in stretches:
        after_gap = GAP.search(text, previous_end, start) is not None
        previous_end = end
        for gap in GAP.finditer(text, start, end):
            yield start, gap.start(), after_gap
            start, after_gap = gap.end(), True
        yield start, end, after_gap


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
