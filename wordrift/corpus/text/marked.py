"""A sentence with one word in brackets: "the [plane] landed"."""

import re
from typing import NamedTuple

from wordrift.corpus.model import Span
from wordrift.errors import QueryError

_MARK = re.compile(r"(?<!\\)\[([^\[\]]*\w[^\[\]]*)\]")
_MOST_CHARACTERS = 5000
_PHRASE_WORDS = 4


class Marked(NamedTuple):
    text: str
    span: Span

    @property
    def form(self) -> str:
        return self.text[self.span[0] : self.span[1]]


def is_marked(text: str) -> bool:
    return _MARK.search(text) is not None


def find_mark(text: str) -> Marked | None:
    """None unless exactly one word is marked."""
    marks = list(_MARK.finditer(text))
    if len(marks) != 1:
        return None
    before, after = (part.replace("\\[", "[") for part in (text[: marks[0].start()], text[marks[0].end() :]))
    form = marks[0][1].strip()
    return Marked(before + form + after, (len(before), len(before) + len(form)))


def parse_marked(text: str) -> Marked:
    if (sentence := find_mark(text.encode(errors="replace").decode())) is None:
        raise QueryError(
            f'Mark one word in brackets, as in "the [plane] landed"; this sentence marks {len(_MARK.findall(text))}. '
            "Write any other bracket as \\[."
        )
    if len(text) > _MOST_CHARACTERS:
        raise QueryError(f"A sentence may have {_MOST_CHARACTERS:,} characters at most.")
    return sentence


def sentence_of(query: str) -> Marked | None:
    """None if the query is a word, a short phrase or a list of spellings."""
    is_spellings = all(len(variant.split()) == 1 for variant in query.split(","))
    if not is_marked(query) and (is_spellings or len(query.split()) <= _PHRASE_WORDS):
        return None
    return parse_marked(query)
