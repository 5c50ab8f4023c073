"""TEI, read as a stream. Expat loads no external entity or DTD unless given a way to, and it is not."""

import re
from collections.abc import Iterator
from html.entities import html5
from itertools import pairwise
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from wordrift.corpus import limits
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.annotated.assembly import Heading, Run, Tagged
from wordrift.corpus.formats.annotated.tei_header import facts, first_publication
from wordrift.corpus.text.words import word_spans
from wordrift.errors import CorpusError

_ROOTS = {"TEI", "TEI.2"}
_HEADERS = {"teiHeader", "standOff"}
# The editor's words, the page's furniture, and what the author struck out.
_LEFT_OUT = {
    "note",
    "fw",
    "del",
    "desc",
    "figDesc",
    "rdg",
    "speaker",
    "facsimile",
    "sourceDoc",
    "binaryObject",
}
_ALTERNATIVES = {"reg", "sic", "expan"}  # within a <choice>
_BLOCKS = {
    *("text", "front", "body", "back", "div", "p", "ab", "head", "lg", "sp", "stage", "u", "item", "cell"),
    *("opener", "closer", "salute", "signed", "dateline", "trailer", "byline", "titlePart", "docImprint"),
    *(f"div{level}" for level in range(8)),
}
_BREAKS = {"lb", "pb", "cb"}
_SPACED = {
    *("l", "gap", "space", "label", "addrLine", "castItem", "roleDesc", "bibl", "epigraph", "argument"),
    *("docAuthor", "docDate", "docEdition"),
}
_TOKENS = {"w", "pc"}
_JOIN = "\ufffe"  # XML cannot hold it, so it can mark a break inside a word
_JOINED = re.compile(rf"(?:(?<=[-‐¬⸗\xad])(\s*)|\s*){_JOIN}[\s{_JOIN}]*")
_BROKEN = re.compile(r"([-‐¬⸗\xad])(?<=\w.)[ \t]*\n\s*")


def tei_runs(file: CorpusFile) -> Iterator[Run]:
    reader = _Reader(file)
    unparsed = 0
    try:
        for number, block in enumerate(file.blocks()):
            reader.parser.Parse(block if number else block.lstrip(), False)
            unparsed = 0 if reader.runs else unparsed + len(block)
            if unparsed > limits.RECORD_CHARACTERS:
                raise limits.too_long(file.label)
            yield from reader.runs
            reader.runs.clear()
        reader.parser.Parse("", True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise CorpusError(f"{file.label}, line {error.lineno}: it is not well-formed XML ({problem}).") from None
    yield from reader.runs


class _Reader:
    """Collects a header as a tree, and the text as runs: a paragraph or a sentence each."""

    def __init__(self, file: CorpusFile) -> None:
        self.runs: list[Run] = []
        self._file = file
        self._open: list[str] = []
        self._head: Heading | None = None
        self._id: str | None = None
        self._header = Element("header")
        self._tree: TreeBuilder | None = None
        self._aside = 0  # the depth of the header or left-out element that is open
        self._in_sentence = False
        self._text: list[str] = []  # since the last token or run
        self._word: dict[str, str] | None = None
        self._forms: list[str] = []
        self._spaces: list[str] = []
        self._lemmas: list[str | None] = []
        self._tags: list[str | None] = []
        self._word_depth = 0
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.SkippedEntityHandler = self._named_character
        self.parser.EntityDeclHandler = self._check_entity
        self._read_text()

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
        if not is_parameter and (write := self.parser.CharacterDataHandler):
            write(html5.get(f"{name};", " "))

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value and (len(value) > 1000 or re.search(r"&(?!#|amp;|lt;|gt;|quot;|apos;)\w", value)):
            raise CorpusError(f'{self._file.label}: the entity "{name}" expands without a limit, so it is refused.')

    def _start_aside(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(name)
        if len(self._open) > limits.NESTING:
            raise limits.too_deep(self._file.label)
        if self._tree:
            self._tree.start(name.rpartition(":")[2], attributes)

    def _end_aside(self, name: str) -> None:
        element = self._tree.end(name.rpartition(":")[2]) if self._tree else None
        if len(self._open) == self._aside:
            if element is not None:
                self._header.append(element)
            self._read_text()
        self._open.pop()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if ":" in name:
            name = name.rpartition(":")[2]
        self._open.append(name)
        depth = len(self._open)
        if depth > limits.NESTING:
            raise limits.too_deep(self._file.label)
        if name in _TOKENS:
            if self._word is None:
                if self._text:
                    self._between_tokens()
                self._word, self._word_depth = attributes, depth
            elif "lemma" not in self._word:  # a contraction takes its first word's lemma
                self._word = attributes | self._word
        elif name in _BLOCKS or name == "s":
            self._flush(name)
            self._in_sentence |= name == "s"
            if name == "text" and self._head is None:
                self._head = self._heading()
        elif name in _BREAKS:
            self._text.append(_JOIN if attributes.get("break") == "no" else "\n")
        elif name in _SPACED:
            self._text.append(" ")
        elif name in _LEFT_OUT or (name in _ALTERNATIVES and self._open[-2:-1] == ["choice"]):
            self._read_aside(None)
        elif name in _HEADERS:
            tree = TreeBuilder()
            tree.start(name, attributes)
            self._read_aside(tree)
        elif name in _ROOTS:
            self._flush(name)
            self._head, self._header = None, Element("header")
            self._id = attributes.get("xml:id") or attributes.get("id") or (self._file.id if depth == 1 else None)

    def _end(self, _: str) -> None:
        if self._word is not None and len(self._open) == self._word_depth:
            word, self._word = self._word, None
            form = "".join(self._text)
            self._text.clear()
            self._forms.append(form if form.isalpha() else _collapse(form))
            join = word.get("join")
            self._spaces.append("" if join and join in ("right", "both") else " ")
            self._lemmas.append(word.get("lemma"))
            self._tags.append(word.get("pos") or word.get("type"))
            if join and join in ("left", "both") and len(self._spaces) > 1:
                self._spaces[-2] = ""
        name = self._open.pop()
        if name in _BLOCKS or name == "s":
            self._flush(name)
            self._in_sentence &= name != "s"

    def _heading(self) -> Heading:
        alone = len(self._open) <= 2
        source = self._file.label if alone else f"{self._file.label}, line {self.parser.CurrentLineNumber}"
        return Heading(source, self._id, first_publication(self._header), facts(self._header))

    def _between_tokens(self) -> None:
        """Text outside any token keeps its words, with no lemma or tag."""
        text = "".join(self._text)
        self._text.clear()
        if not text or text.isspace():
            return
        text = _collapse(text)
        edges = [0, *(edge for span in word_spans(text) for edge in span), len(text)]
        forms = [text[start:end] for start, end in pairwise(edges)]
        self._forms += forms
        self._spaces += [""] * (len(forms) - 1) + [" "]
        self._lemmas += [None] * len(forms)
        self._tags += [None] * len(forms)

    def _flush(self, name: str) -> None:
        ending = " " if name == "s" else "\n\n"
        content: Tagged | str
        if self._forms:
            self._between_tokens()
            self._spaces[-1] = ending
            content = Tagged(self._forms, self._spaces, self._lemmas, self._tags)
            self._forms, self._spaces, self._lemmas, self._tags = [], [], [], []
        else:
            text = _collapse("".join(self._text))
            self._text.clear()
            content = text and text + ending
        if content and self._head:
            self.runs.append((self._head, content, self._in_sentence))


def _collapse(text: str) -> str:
    """Without the file's indentation. A line's end stays only after a hyphen, where it may break a word."""
    if _JOIN in text:
        text = _JOINED.sub(lambda joined: "" if joined[1] is None else "\n", text)
    if "\n" in text and _BROKEN.search(text):
        return " ".join(_BROKEN.sub(rf"\1{_JOIN}", text).split()).replace(_JOIN, "\n")
    return " ".join(text.split())
