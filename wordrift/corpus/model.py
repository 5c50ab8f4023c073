"""What every reader produces and the indexer consumes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Span = tuple[int, int]
Precision = Literal["day", "month", "year", "range", "label"]

# Longer documents arrive in parts, so that no job holds more than seconds of work.
PART_CHARACTERS = 50_000


class Date(NamedTuple):
    """The first and last day that a document may be from, each as year * 10000 + month * 100 + day.

    A period that has only a label gets its ordinal as the year, and its name as `period` in the metadata.
    """

    first: int
    last: int
    precision: Precision

    @classmethod
    def years(cls, first: int, last: int) -> "Date":
        return cls(first * 10000 + 101, last * 10000 + 1231, "year" if first == last else "range")


class Token(NamedTuple):
    """A word that the source itself marks, by offsets into the part's text."""

    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None


# Readers make plain tuples in a Token's order: the garbage collector does not have to track those.
TokenFields = tuple[int, int, str | None, str | None]


@dataclass(slots=True)
class Document:
    """A document, or the part of a long one that starts `offset` characters in."""

    id: str
    date: Date
    text: str
    metadata: dict[str, str] = field(default_factory=dict)
    source: str = ""  # file and line, for messages
    offset: int = 0
    sentences: list[Span] | None = None  # where the source gives its own bounds
    tokens: list[TokenFields] | None = None  # where the source gives its own words: only these are indexed


class Skipped(NamedTuple):
    source: str
    reason: str


class Sentence(NamedTuple):
    """One context for the model. `spans` select each word in `text`, `model_spans` in `model_text`."""

    offset: int  # in the part's text
    text: str  # as written
    spans: Sequence[Span]
    model_text: str
    model_spans: Sequence[Span]
    after_gap: bool = False  # text is missing before it, so no context may reach back
    tokens: Sequence[TokenFields] | None = None  # one for each span, for lemmas and tags
