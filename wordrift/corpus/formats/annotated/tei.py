"""TEI, read as a stream. Expat loads no external entity or DTD unless given a way to, and it is not."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from wordrift.corpus import limits
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.annotated.assembly import Heading, Run
from wordrift.corpus.formats.annotated.tei_header import facts, first_publication
from wordrift.corpus.formats.annotated.tei_speakers import Speakers
from wordrift.corpus.formats.annotated.tei_text import ALTERNATIVES, JOIN, chosen, collapse, gap_text
from wordrift.corpus.formats.annotated.tei_tokens import ROW, Rows, Tokens, row_tokens
from wordrift.errors import CorpusError

_ROOTS = {"TEI", "TEI.2"}
_HEADERS = {"teiHeader", "standOff"}
# The editor's words, the page's furniture, and what the author struck out.
_LEFT_OUT = set("note fw del desc figDesc rdg rt listApp speaker facsimile sourceDoc binaryObject linkGrp".split())
_BLOCKS = {
    *("s", "text", "front", "body", "back", "div", "p", "ab", "head", "lg", "sp", "stage", "u", "item", "cell"),
    *("opener", "closer", "salute", "signed", "dateline", "trailer", "byline", "titlePart", "docImprint"),
    *(f"div{level}" for level in range(8)),
}
_BREAKS = {"lb", "pb", "cb"}
_SPACED = {
    *("l", "space", "label", "addrLine", "castItem", "roleDesc", "bibl", "epigraph", "argument"),
    *("docAuthor", "docDate", "docEdition"),
}
_TOKENS = {"w", "pc"}


def tei_runs(file: CorpusFile) -> Iterator[Run]:
    reader = _Reader(file)
    unparsed = 0
    try:
        for number, block in enumerate(file.blocks()):
            reader.feed(block if number else block.lstrip())
            unparsed = 0 if reader.runs else unparsed + len(block)
            if unparsed > limits.RECORD_CHARACTERS:
                raise limits.too_long(file.label)
            yield from reader.runs
            reader.runs.clear()
        reader.parser.Parse("", True)
        reader.emit_tokens()
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise CorpusError(f"{file.label}, line {error.lineno}: it is not well-formed XML ({problem}).") from None
    yield from reader.runs


class _Reader:
    """Collects a header as a tree, and the text as runs. Each utterance that names its speaker is a document."""

    def __init__(self, file: CorpusFile) -> None:
        self.runs: list[Run] = []
        self._file = file
        self._open: list[str] = []
        self._id: str | None = None
        self._header = Element("header")
        self._text_head: Heading | None = None  # of the <text>
        self._head: Heading | None = None  # of what is being read: the text, or an utterance in it
        self._stretches = 0  # utterances, and what lies between them
        self._speakers = Speakers(file.location)
        self._is_parlamint = False
        self._tree: TreeBuilder | None = None
        self._aside = 0  # the depth of the header, left-out element or set of alternatives that is open
        self._in_sentence = self._has_sentences = False
        self._text: list[str] = []  # since the last token or run
        self._rows, self._tokens = Rows(), Tokens()
        self._word: dict[str, str] | None = None
        self._word_depth = 0
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.SkippedEntityHandler = self._named_character
        self.parser.EntityDeclHandler = self._check_entity
        self._read_text()

    def feed(self, xml: str) -> None:
        self.parser.Parse(self._rows.take_out(xml), False)
        self.emit_tokens()

    def emit_tokens(self) -> None:
        if (tagged := self._tokens.take_ended()) and self._head:
            self.runs.append((self._head, tagged, self._has_sentences))
        self._has_sentences = False

    def _read_text(self) -> None:
        self._aside, self._tree = 0, None
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text.append

    def _read_aside(self, tree: TreeBuilder | None) -> None:
        self._aside, self._tree = len(self._open), tree
        self.parser.StartElementHandler = self._start_aside
        self.parser.EndElementHandler = self._end_aside
        self.parser.CharacterDataHandler = tree.data if tree else None

    def _named_character(self, name: str, is_parameter: bool) -> None:
        """Older files take &eacute; and the like from a DTD."""
        if not is_parameter:
            self._write(html5.get(f"{name};", " "))

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value and (len(value) > 1000 or re.search(r"&(?!#|amp;|lt;|gt;|quot;|apos;)\w", value)):
            raise CorpusError(f'{self._file.label}: the entity "{name}" expands without a limit, so it is refused.')

    def _start_aside(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(name)
        if len(self._open) > limits.NESTING:
            raise limits.too_deep(self._file.label)
        if self._tree:
            self._tree.start(name.rpartition(":")[2], attributes)
        elif name == ROW:
            self._rows.pop(attributes)

    def _end_aside(self, name: str) -> None:
        element = self._tree.end(name.rpartition(":")[2]) if self._tree else None
        is_outermost = len(self._open) == self._aside
        self._open.pop()
        if not is_outermost:
            return
        self._read_text()
        if element is not None and element.tag in ALTERNATIVES:
            for reading in chosen(element):
                self._replay(reading)
        elif element is not None:
            self._header.append(element)
            self._speakers.add_header(element)

    def _replay(self, element: Element) -> None:
        """Reads an element as if the parser had just met it."""
        parser = self.parser
        assert parser.StartElementHandler and parser.EndElementHandler
        parser.StartElementHandler(element.tag, element.attrib)  # type: ignore[call-arg, arg-type]
        self._write(element.text)
        for child in element:
            self._replay(child)
            self._write(child.tail)
        parser.EndElementHandler(element.tag)

    def _write(self, text: str | None) -> None:
        if text and (write := self.parser.CharacterDataHandler):
            write(text)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if ":" in name:
            name = name.rpartition(":")[2]
        self._open.append(name)
        if len(self._open) > limits.NESTING:
            raise limits.too_deep(self._file.label)
        if name == ROW:
            self._read_row(self._rows.pop(attributes))
        elif name in _BLOCKS or (name == "seg" and self._is_parlamint):
            self._flush(name)
            self._in_sentence |= name == "s"
            if name == "text" and self._text_head is None:
                self._head = self._text_head = self._heading()
            elif name == "u" and attributes.get("who"):
                self._start_stretch(attributes)
        elif name in _TOKENS:
            self._start_token(name, attributes)
        elif name in _BREAKS:
            self._text.append(JOIN if attributes.get("break") == "no" else "\n")
        elif name in _SPACED:
            self._text.append(" ")
        elif name == "gap":
            self._text.append(gap_text(attributes))
        elif name in _LEFT_OUT:
            self._read_aside(None)
        elif name in _HEADERS or name in ALTERNATIVES:
            tree = TreeBuilder()
            tree.start(name, attributes)
            self._read_aside(tree)
        elif name in _ROOTS:
            self._start_root(attributes)

    def _end(self, _: str) -> None:
        if self._word is not None and len(self._open) == self._word_depth:
            self._tokens.add(self._take_text(), self._word)
            self._word = None
        name = self._open.pop()
        if name in _BLOCKS:
            self._flush(name)
            self._in_sentence &= name != "s"
            if name == "u" and self._stretches:
                self._start_stretch(None)

    def _start_root(self, attributes: dict[str, str]) -> None:
        self._flush("TEI")
        self.emit_tokens()
        self._head = self._text_head = None
        self._header, self._stretches = Element("header"), 0
        self._id = attributes.get("xml:id") or attributes.get("id") or (self._file.id if len(self._open) == 1 else None)
        self._is_parlamint = "ParlaMint" in (self._id or "")

    def _heading(self) -> Heading:
        alone = len(self._open) <= 2
        source = self._file.label if alone else f"{self._file.label}, line {self.parser.CurrentLineNumber}"
        return Heading(source, self._id, first_publication(self._header), facts(self._header), self._id)

    def _start_stretch(self, utterance: dict[str, str] | None) -> None:
        """Starts the document of an utterance, or of the text after one."""
        self.emit_tokens()
        if (text := self._text_head) is None:
            return
        self._stretches += 1
        self._head = replace(text, id=text.id and f"{text.id}#{self._stretches}")
        if utterance:
            self._head.id = utterance.get("xml:id") or self._head.id
            self._head.metadata = text.metadata | self._speakers.metadata(utterance, text.date)

    def _start_token(self, name: str, attributes: dict[str, str]) -> None:
        if self._word is not None:
            if "lemma" not in self._word:  # a contraction takes its first word's lemma
                self._word = attributes | self._word
        elif name == "w" or not (self._text and self._text[-1][-1:].isalpha()):  # else it is part of untagged text
            self._between_tokens()
            self._word, self._word_depth = attributes, len(self._open)

    def _read_row(self, row: str) -> None:
        if self._word is not None:
            for attributes, form in row_tokens(row):
                self._start_token("w", attributes)
                self._text.append(form)
        elif row:
            self._between_tokens()
            self._tokens.add_row(row)

    def _take_text(self) -> str:
        text = "".join(self._text)
        self._text.clear()
        return "" if not text or text.isspace() else collapse(text)

    def _between_tokens(self) -> None:
        if self._text and (text := self._take_text()):
            self._tokens.add_untagged(text)

    def _flush(self, name: str) -> None:
        ending = " " if name == "s" else "\n\n"
        if self._tokens.is_open:
            self._between_tokens()
            self._tokens.end(ending)
            self._has_sentences |= self._in_sentence
        elif self._text and (text := self._take_text()):
            self.emit_tokens()
            # Outside its utterances, a sitting has only the transcribers' headings.
            if self._head and (not self._is_parlamint or "u" in self._open or "speaker" in self._head.metadata):
                self.runs.append((self._head, text + ending, self._in_sentence))
