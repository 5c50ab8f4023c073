"""CWB and Sketch Engine vertical files: a token a line, between lines that are tags."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, compress, count, repeat
from typing import NamedTuple

from wordrift.corpus import limits
from wordrift.corpus.dates.parse import calendar_date
from wordrift.corpus.files import BLOCK, CorpusFile
from wordrift.corpus.formats.annotated.assembly import Heading, Run, Tagged, heading, known_values, token_cells
from wordrift.corpus.formats.tabular import columns
from wordrift.corpus.formats.tabular.columns import RecordDates
from wordrift.corpus.model import Date
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

# Glue is left among the tokens, so that a sentence stays in one piece.
_TAG = re.compile(r"\n<(?!g ?/>)([/!?]?[\w:-]+)([^\t\n]*)> *(?=\n)")
_GLUE = re.compile(r"<g ?/>\n")
_GLUED = "\x01"  # the form of the row that stands for glue
_KORP_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos);")
_DECLARED = re.compile(r"<!-- #vrt positional-attributes: (.*?) *-->")
_LEMPOS = re.compile("-[a-z]$")
_MENTION = re.compile("date|time|timex[23]?|event|name|person", re.I)  # dates what the text speaks of
_SENTENCES = {"s", "sentence", "/s", "/sentence"}
_PARAGRAPHS = {"p", "paragraph", "head", "/p", "/paragraph", "/head"}
_BOUNDS = _SENTENCES | _PARAGRAPHS
_DOCUMENTS = {"text", "doc", "document", "article"}


class Layout(NamedTuple):
    width: int
    word: int
    lemma: int | None
    pos: int | None
    lempos: bool = False  # Sketch Engine's lemmas end in -n, -v and so on

    def tagged(self, cells: list[str], spaces: list[str] | None = None, ends: list[int] | None = None) -> Tagged:
        lemmas = None if self.lemma is None else cells[self.lemma :: self.width]
        if lemmas and self.lempos:
            lemmas = [lemma[:-2] if lemma[-2:-1] == "-" else lemma for lemma in lemmas]
        return Tagged(
            cells[self.word :: self.width],
            spaces,
            repeat(None) if lemmas is None else known_values(lemmas),
            repeat(None) if self.pos is None else known_values(cells[self.pos :: self.width]),
            ends,
        )


def named_layout(listed: str) -> Layout:
    names = [name.rstrip("/") for name in re.split(r"[,\s]+", listed.strip().lower())]

    def column(*usual: str) -> int | None:
        return next((names.index(name) for name in usual if name in names), None)

    word = column("word", "form", "token")
    if word is None:
        raise CorpusError(f'The token columns "{listed}" include no "word". Try --token-columns word,pos,lemma.')
    lempos = "lemma" not in names
    return Layout(len(names), word, column("lemma", "lempos"), column("pos", "upos", "tag"), lempos)


def vertical_runs(file: CorpusFile, options: ReadOptions) -> Iterator[Run]:
    declared = _DECLARED.search(file.head)
    names = options.token_columns or (declared and declared[1])
    layout = named_layout(names) if names else _evident_layout(file)
    nesting = _Nesting(file, options)
    # The sentences or paragraphs of one document are taken many at a time, which is several times as quick.
    stretches: list[str] = []
    endings: list[str] = []
    pending, size, in_sentence, has_sentences = "", 0, False, False
    for line, tag, rest, tokens in _tags(file):
        head = nesting.head
        changes_document = tag not in _BOUNDS and nesting.moves_at(tag, rest, line)
        if pending and (tag in _BOUNDS or changes_document or len(pending) > BLOCK):
            stretches.append(pending)
            endings.append("\n\n" if tag in _PARAGRAPHS else " ")
            pending, size, has_sentences = "", size + len(pending), has_sentences or in_sentence
        if stretches and (changes_document or size > BLOCK // 4):
            yield head, _tagged(stretches, endings, layout), has_sentences
            stretches, endings, size, has_sentences = [], [], 0, False
        if tag in _SENTENCES:
            in_sentence = tag[0] != "/"
        if tokens and not tokens.isspace():
            pending += tokens[1:] + "\n"
    if pending:
        stretches, endings, has_sentences = [*stretches, pending], [*endings, "\n\n"], has_sentences or in_sentence
    if stretches:
        yield nesting.head, _tagged(stretches, endings, layout), has_sentences


class _Nesting:
    """The documents that are open. An inner one has the attributes of those around it."""

    def __init__(self, file: CorpusFile, options: ReadOptions) -> None:
        self._file, self._options = file, options
        self._open: list[tuple[str, dict[str, str], Heading]] = []
        self._dates: dict[tuple[str, ...], RecordDates] = {}
        self.head = self._outside = Heading(file.label, file.id, None, {})

    def moves_at(self, tag: str, rest: str, line: int) -> bool:
        """Whether the tag starts or ends a document, and so changes `head`."""
        if self._open and tag == "/" + self._open[-1][0]:
            self._open.pop()
            self.head = replace(self._open[-1][2], id=None, former_id=None) if self._open else self._outside
            return True
        if not tag or tag[0] in "/!?" or rest.endswith("/") or _MENTION.fullmatch(tag):
            return False
        own = _attributes(rest)
        if tag not in _DOCUMENTS and not columns.date_columns(list(own), self._options):
            return False
        # A document that was never closed ends at the next of its kind.
        self._open = [outer for outer in self._open if outer[0] != tag]
        if len(self._open) >= limits.NESTING:
            raise limits.too_deep(self._file.label)
        inherited = {name: value for _, values, _ in self._open for name, value in values.items() if name != "id"}
        self.head = self._heading(inherited | own, f"{self._file.label}, line {line}")
        self._open.append((tag, own, self.head))
        return True

    def _heading(self, attributes: dict[str, str], source: str) -> Heading:
        names = tuple(attributes)
        if names not in self._dates:
            self._dates[names] = RecordDates(names, self._all_attributes, self._options)
        head = heading(attributes, self._dates[names], source, self._options, None)
        head.date = head.date or _korp_date(attributes)
        return head

    def _all_attributes(self) -> Iterator[dict[str, str]]:
        return (_attributes(rest) for _, _, rest, _ in _tags(self._file) if rest)


def _korp_date(attributes: dict[str, str]) -> Date | None:
    """Korp gives the first and last day that a text may be from."""
    written = (attributes.get("datefrom", ""), attributes.get("dateto") or attributes.get("datefrom", ""))
    first, last = (calendar_date(*map(int, day.groups())) if (day := _KORP_DAY.fullmatch(w)) else None for w in written)
    if not first or not last or first.first > last.last:
        return None
    year, month = divmod(first.first // 100, 100)
    exact = (date for date in (first, calendar_date(year, month), calendar_date(year)) if date)
    days = first.first, last.last
    return next((date for date in exact if date[:2] == days), Date(*days, "range"))


def _tags(file: CorpusFile) -> Iterator[tuple[int, str, str, str]]:
    """Each tag's line number, name and attributes, and the token lines after it, each behind a line feed."""
    line = 0
    for block in file.line_blocks(BLOCK // 4):
        pieces = ["", "", *_TAG.split("\n" + block)]
        pieces[-1] = pieces[-1][:-1]
        for tag, rest, tokens in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            line += tag != ""
            yield line, tag, rest, tokens
            line += tokens.count("\n")


def _attributes(written: str) -> dict[str, str]:
    return {name: html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(written)}


def _tagged(stretches: list[str], endings: list[str], layout: Layout) -> Tagged:
    lines = "".join(stretches)
    has_glue = "<g" in lines
    if has_glue:
        glue = "\t" * layout.word + _GLUED + "\t" * (layout.width - layout.word - 1) + "\n"
        lines = _GLUE.sub(glue, lines)
    if "&" in lines:
        lines = _ENTITY.sub(lambda entity: html.unescape(entity[0]), lines)
    cells = token_cells(lines, layout.width)
    ends = list(accumulate(map(str.count, stretches, repeat("\n"))))
    if ends[-1] * layout.width != len(cells):  # blank lines were dropped
        ends = list(accumulate(len(token_cells(stretch, layout.width)) // layout.width for stretch in stretches))
    if not has_glue and "\n\n" not in endings:
        return layout.tagged(cells, None, ends)
    spaces = [" "] * ends[-1]
    for row in compress(count(), map(_GLUED.__eq__, cells[layout.word :: layout.width])):
        cells[row * layout.width + layout.word] = spaces[row] = ""
        if row:
            spaces[row - 1] = ""
    for end, ending in zip(ends, endings, strict=True):
        spaces[end - 1] = ending
    return layout.tagged(cells, spaces, ends)


def _evident_layout(file: CorpusFile) -> Layout:
    """The lemma is the column that is often, but not always, the word itself; the tag is the next."""
    sample = next(file.line_blocks(), "").split("\n")
    rows = [line.split("\t") for line in sample if line.strip() and not line.startswith("<")]
    width = max(map(len, rows), default=1)
    cells = list(zip(*(row for row in rows if len(row) == width), strict=True))
    lettered = [index for index, column in enumerate(cells) if any(map(str.isalpha, "".join(column)))]
    word, *others = lettered or [0]

    def likeness(index: int) -> float:
        pairs = [(a.lower(), b.lower()) for a, b in zip(cells[word], cells[index], strict=True) if a.isalpha()]
        return sum(a[:2] == _LEMPOS.sub("", b)[:2] for a, b in pairs) / max(len(pairs), 1)

    alike = [index for index in others if likeness(index) > 0.4]
    words = [form.lower() for form in cells[word]] if cells else []
    # A column that is always the word is its lower-case copy, and the last resort.
    lemma = min(alike, key=lambda index: [cell.lower() for cell in cells[index]] == words, default=None)
    lempos = lemma is not None and sum(map(bool, map(_LEMPOS.search, cells[lemma]))) * 2 > len(cells[lemma])
    return Layout(width, word, lemma, next((index for index in others if index not in alike), None), lempos)
