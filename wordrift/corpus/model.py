"""What every reader produces and the indexer consumes."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Span = tuple[int, int]
Precision = Literal["day", "month", "year", "range", "label"]

# Longer documents arrive in parts, so that no job holds more than seconds of work.
PART_CHARACTERS = 50_000


class Date(NamedTuple):
    """The first and last day that a document may be from, each as year * 10000 + month * 100 + day.

    Years BCE are negative, and there is no year 0: -44 is 44 BCE. Floor division by 10000 gives the year.
    A period that has only a label gets its ordinal as the year, and its name as `period` in the metadata.
    """

    first: int
    last: int
    precision: Precision

    @classmethod
    def years(cls, first: int, last: int) -> "Date":
        return cls(first * 10000 + 101, last * 10000 + 1231, "year" if first == last else "range")

    def __str__(self) -> str:
        """As users read it, and as `parse_date` reads it back."""
        year, month_and_day = divmod(self.first, 10000)
        month, day = divmod(month_and_day, 100)
        if self.precision not in ("day", "month"):
            return years_text(year, self.last // 10000)
        text = f"{abs(year):04}-{month:02}" + (f"-{day:02}" if self.precision == "day" else "")
        return f"{text} BCE" if year < 0 else text


def years_text(first: int, last: int) -> str:
    """1905, 1810-1860, 44 BCE, 100-44 BCE or 27 BCE-14 CE."""
    if first < 0 <= last:
        return f"{-first} BCE-{last} CE"
    text = str(abs(first)) if first == last else f"{abs(first)}-{abs(last)}"
    return f"{text} BCE" if first < 0 else text


class Origin(NamedTuple):
    """How a file was read, so that `index` can say it."""

    dated_by: str  # such as 'the column "year"'
    date_as_written: str = ""  # in the file's first document
    detected_encoding: str | None = None


class Token(NamedTuple):
    """A word that the source itself marks, by offsets into the part's text."""

    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None


TokenFields = tuple[int, int, str | None, str | None]  # in a Token's order


@dataclass(slots=True)
class TokenColumns:
    """Tokens in order, by column: a tuple for each would take a third of a reader's time."""

    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    lemmas: list[str | None] = field(default_factory=list)
    tags: list[str | None] = field(default_factory=list)

    @classmethod
    def of(cls, tokens: Iterable[TokenFields]) -> "TokenColumns":
        return cls(*map(list, zip(*tokens, strict=True)))

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[TokenFields]:
        return zip(self.starts, self.ends, self.lemmas, self.tags, strict=True)

    def within(self, start: int, end: int) -> "TokenColumns":
        """Those that begin in a stretch of the text, by offsets into that stretch."""
        rows = slice(bisect_left(self.starts, start), bisect_left(self.starts, end))
        starts, ends = self.starts[rows], self.ends[rows]
        if start or (ends and ends[-1] > end):
            starts, ends = [first - start for first in starts], [(last if last < end else end) - start for last in ends]
        return TokenColumns(starts, ends, self.lemmas[rows], self.tags[rows])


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
    tokens: TokenColumns | None = None  # where the source gives its own words: only these are indexed
    origin: Origin | None = None
    former_id: str | None = None  # under which a format 1 index holds this text, perhaps read in another way

    def __post_init__(self) -> None:
        if self.tokens is not None and not isinstance(self.tokens, TokenColumns):  # a user's list of `Token`s
            self.tokens = TokenColumns.of(self.tokens)


class Skipped(NamedTuple):
    source: str
    reason: str


Skip = Callable[[Skipped], None]


class Sentence(NamedTuple):
    """One context for the model. `spans` select each word in `text`, `model_spans` in `model_text`."""

    offset: int  # in the part's text
    text: str  # as written
    spans: Sequence[Span]
    model_text: str
    model_spans: Sequence[Span]
    after_gap: bool = False  # text is missing before it, so no context may reach back
    tokens: Sequence[TokenFields] | None = None  # one for each span, for lemmas and tags
