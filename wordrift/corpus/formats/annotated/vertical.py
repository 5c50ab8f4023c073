"""CWB and Sketch Engine vertical files: a token a line, between lines that are tags."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

from wordrift.corpus import limits
from wordrift.corpus.files import BLOCK, CorpusFile
from wordrift.corpus.formats.annotated.assembly import Heading, Run, Tagged, heading, known_values, token_cells
from wordrift.corpus.formats.tabular import columns
from wordrift.corpus.formats.tabular.columns import RecordDates
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

# Glue is left among the tokens, so that a sentence stays in one piece.
_TAG = re.compile(r"\n<(?!g ?/>)([/!?]?[\w:-]+)([^\t\n]*)> *(?=\n)")
_GLUE = re.compile(r"<g ?/>\n")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos);")
_DECLARED = re.compile(r"<!-- #vrt positional-attributes: (.*?) *-->")
_LEMPOS = re.compile("-[a-z]$")
_MENTION = re.compile("date|time|timex[23]?|event|name|person", re.I)  # dates what the text speaks of
_SENTENCES = {"s", "sentence", "/s", "/sentence"}
_PARAGRAPHS = {"p", "paragraph", "head", "/p", "/paragraph", "/head"}
_DOCUMENTS = {"text", "doc", "document", "article"}


class Layout(NamedTuple):
    width: int
    word: int
    lemma: int | None
    pos: int | None
    lempos: bool = False  # Sketch Engine's lemmas end in -n, -v and so on

    def tagged(self, cells: list[str], spaces: list[str] | None = None) -> Tagged:
        lemmas = None if self.lemma is None else cells[self.lemma :: self.width]
        if lemmas and self.lempos:
            lemmas = [lemma[:-2] if lemma[-2:-1] == "-" else lemma for lemma in lemmas]
        return Tagged(
            cells[self.word :: self.width],
            spaces,
            repeat(None) if lemmas is None else known_values(lemmas),
            repeat(None) if self.pos is None else known_values(cells[self.pos :: self.width]),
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
    enclosing: list[tuple[str, dict[str, str], Heading]] = []
    readers: dict[tuple[str, ...], RecordDates] = {}
    head = outside = Heading(file.label, file.id, None, {})
    pending, in_sentence = "", False
    for line, tag, rest, tokens in _tags(file):
        starts_document = False
        if tag and tag not in _SENTENCES and tag not in _PARAGRAPHS and tag[0] not in "/!?" and rest[-1:] != "/":
            own = _attributes(rest)
            starts_document = tag in _DOCUMENTS or (
                not _MENTION.fullmatch(tag) and bool(columns.date_columns(list(own), options))
            )
        ends_document = bool(enclosing) and tag == "/" + enclosing[-1][0]
        is_bound = tag in _SENTENCES or tag in _PARAGRAPHS or starts_document or ends_document
        if pending and (is_bound or len(pending) > BLOCK):
            yield head, _tagged(pending, layout, tag in _PARAGRAPHS), in_sentence
            pending = ""
        if tag in _SENTENCES:
            in_sentence = tag[0] != "/"
        elif ends_document:
            enclosing.pop()
            head = replace(enclosing[-1][2], id=None) if enclosing else outside
        elif starts_document:
            # A document that was never closed ends at the next of its kind.
            enclosing = [outer for outer in enclosing if outer[0] != tag]
            attributes = {name: v for _, values, _ in enclosing for name, v in values.items() if name != "id"} | own
            if len(enclosing) >= limits.NESTING:
                raise limits.too_deep(file.label)
            keys = tuple(attributes)
            if keys not in readers:
                readers[keys] = RecordDates(keys, lambda: (_attributes(r) for _, _, r, _ in _tags(file)), options)
            head = heading(attributes, readers[keys], f"{file.label}, line {line}", options, None)
            enclosing.append((tag, own, head))
        if tokens.strip():
            pending += tokens[1:] + "\n"
    if pending:
        yield head, _tagged(pending, layout, True), in_sentence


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


def _tagged(lines: str, layout: Layout, ends_paragraph: bool) -> Tagged:
    first, *glued = _GLUE.split(lines) if "<g" in lines else [lines]
    if "&" in lines:
        first, *glued = (_ENTITY.sub(lambda entity: html.unescape(entity[0]), text) for text in (first, *glued))
    cells = token_cells(first, layout.width)
    if not glued and not ends_paragraph:
        return layout.tagged(cells)
    spaces = [" "] * (len(cells) // layout.width)
    for text in glued:
        more = token_cells(text, layout.width)
        cells += more
        spaces[-1:] = [""] * bool(spaces) + [" "] * (len(more) // layout.width)
    if spaces:
        spaces[-1] = "\n\n" if ends_paragraph else " "
    return layout.tagged(cells, spaces)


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
    lemma = min(alike, key=lambda i: [*map(str.lower, cells[i])] == [*map(str.lower, cells[word])], default=None)
    lempos = lemma is not None and sum(map(bool, map(_LEMPOS.search, cells[lemma]))) * 2 > len(cells[lemma])
    return Layout(width, word, lemma, next((index for index in others if index not in alike), None), lempos)
