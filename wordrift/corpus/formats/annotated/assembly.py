"""Builds documents from formats that mark their own documents, sentences and tokens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from wordrift.corpus.dates.external import Dater
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.cells import as_metadata, cell_text
from wordrift.corpus.formats.tabular import columns
from wordrift.corpus.formats.tabular.columns import Record, RecordDates
from wordrift.corpus.model import PART_CHARACTERS, Date, Document, Skip, Skipped, Span, Token, TokenColumns
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.parts import content_id, divide
from wordrift.corpus.text.words import word_spans


class _IsWord(dict[str, bool]):
    """Whether a token is more than punctuation. Remembers the first forms, which include the common ones."""

    def __missing__(self, form: str) -> bool:
        is_word = any(map(str.isalnum, form))
        if len(self) < 20_000 and len(form) < 20:
            self[form] = is_word
        return is_word


_IS_WORD = _IsWord()
_NOT_SEPARATORS = bytes(set(range(256)) - set(b"\t\n"))
_UNKNOWN: dict[str, str | None] = dict.fromkeys(["", "_", "<unknown>", "<nul>", "\0"])


@dataclass(eq=False)
class Heading:
    """What a file says about one of its documents."""

    source: str
    id: str | None  # None for one of several documents that have no ids
    date: Date | None
    metadata: dict[str, str]
    former_id: str | None = None


class Tagged(NamedTuple):
    """Tokens in a row, punctuation among them, each with the space that follows it."""

    forms: Sequence[str]
    spaces: Sequence[str] | None  # None for one space each
    lemmas: Iterable[str | None]
    tags: Iterable[str | None]
    ends: list[int] | None = None  # how many tokens there are up to the end of each sentence or paragraph


# Whether the content is whole sentences comes last.
Run = tuple[Heading, Tagged | str, bool]


class Part(NamedTuple):
    """A part of a document that is still to be dated and named."""

    head: Heading
    offset: int
    text: str
    sentences: list[Span] | None
    tokens: TokenColumns | None


def heading(
    attributes: Record, dates: RecordDates, source: str, options: ReadOptions, default_id: str | None
) -> Heading:
    id_name = columns.id_column(list(attributes), options)
    others = {name: value for name, value in attributes.items() if name != id_name and name not in dates.names}
    given = cell_text(attributes[id_name]) if id_name else None
    return Heading(source, given or default_id, dates.of(attributes, source), as_metadata(others), given or default_id)


def assembled(runs: Iterable[Run]) -> Iterator[Part]:
    for head, own in groupby(runs, itemgetter(0)):
        for part in _assemble(Document("", Date.years(1, 1), ""), own):
            yield Part(head, part.offset, part.text, part.sentences, part.tokens)


def part_documents(parts: Iterable[Part], file: CorpusFile, dater: Dater, skip: Skip) -> Iterator[Document]:
    dated = undated = False
    date, name, metadata = None, "", {}
    for head, offset, text, sentences, tokens in parts:
        if offset == 0:
            key = head.id and head.id.removeprefix(f"{file.id}#")
            if date := dater.date(head.date, key):
                dated = True
                name = head.id or content_id(date, f"{head.metadata} {text}")
                metadata = head.metadata | dater.metadata(key)
            else:
                undated = True
                if head.source != file.label:
                    skip(Skipped(head.source, "it has no date"))
                elif dated:
                    skip(Skipped(head.source, "it has text outside its dated documents"))
        if date:
            yield Document(name, date, text, metadata, head.source, offset, sentences, tokens, former_id=head.former_id)
    if undated and not dated:
        raise dater.undated()


def _assemble(blank: Document, runs: Iterable[Run]) -> Iterator[Document]:
    offset = length = 0
    pieces: list[str] = []
    bounds: list[Span] = []
    tokens = TokenColumns()
    untagged: list[Span] = []
    has_sentences = has_tokens = False

    def so_far() -> Document:
        text, words = "".join(pieces), tokens
        if has_tokens and untagged:
            bare = (Token(start + a, start + b) for start, end in untagged for a, b in word_spans(text[start:end]))
            words = TokenColumns.of(sorted([*tokens, *bare], key=itemgetter(0)))
        return replace(
            blank,
            text=text,
            offset=offset,
            sentences=bounds if has_sentences else None,
            tokens=words if has_tokens else None,
        )

    for _, content, is_sentence in runs:
        if isinstance(content, str):
            text = content
            untagged.append((length, length + len(text)))
            bounds.append(untagged[-1])
        else:
            text, has_tokens = _spell_out(content, length, tokens, bounds), True
        has_sentences |= is_sentence
        pieces.append(text)
        length += len(text)
        if length > PART_CHARACTERS:
            *full, rest = divide(so_far())
            yield from full
            offset, length, pieces, tokens = rest.offset, len(rest.text), [rest.text], rest.tokens or TokenColumns()
            bounds, untagged = rest.sentences or [(0, length)], [] if has_tokens else [(0, length)]
    if length:
        yield so_far()


def _spell_out(run: Tagged, start: int, tokens: TokenColumns, bounds: list[Span]) -> str:
    """The run's text. Its words join `tokens` and its sentences `bounds`, with no loop in Python."""
    import numpy as np

    forms = run.forms
    lengths = np.fromiter(map(len, forms), np.int64, len(forms))
    spaces = 1 if run.spaces is None else np.fromiter(map(len, run.spaces), np.int64, len(forms))
    starts = np.append(start, lengths + spaces).cumsum()
    bounds += pairwise([start, *starts[run.ends or [len(forms)]].tolist()])
    is_word = bytes(map(_IS_WORD.__getitem__, forms))
    words = np.frombuffer(is_word, bool).nonzero()[0]
    tokens.starts += starts[words].tolist()
    tokens.ends += (starts[words] + lengths[words]).tolist()
    tokens.lemmas += compress(run.lemmas, is_word)
    tokens.tags += compress(run.tags, is_word)
    if run.spaces is None:
        return " ".join([*forms, ""])
    pieces = [""] * (2 * len(forms))
    pieces[::2], pieces[1::2] = forms, run.spaces
    return "".join(pieces)


def has_width(lines: str, width: int) -> bool:
    """Whether every line has so many cells."""
    separators = lines.encode().translate(None, _NOT_SEPARATORS)
    return separators == (b"\t" * (width - 1) + b"\n") * separators.count(b"\n")


def token_cells(lines: str, width: int) -> list[str]:
    """The cells of tab-separated lines, row after row, `width` to a row. Each line ends in a line feed."""
    if has_width(lines, width):
        return lines.replace("\n", "\t").split("\t")[:-1]
    rows = (line.split("\t") for line in lines.split("\n") if line.strip())
    return [cell for row in rows for cell in (row + [""] * width)[:width]]


def known_values(cells: list[str]) -> Iterable[str | None]:
    joined = "".join(cells)
    if all(cells) and "_" not in joined and "<" not in joined and "\0" not in joined:
        return cells
    return map(_UNKNOWN.get, cells, cells)
