"""COHA and its sister corpora, as running text or as word, lemma and tag columns."""

import html
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from wordrift.corpus.files import BLOCK, COHA_NAME, CorpusFile
from wordrift.corpus.formats.annotated.assembly import Heading, Run, Tagged, token_cells
from wordrift.corpus.formats.annotated.vertical import Layout, named_layout
from wordrift.corpus.options import ReadOptions

TEXT_MARK = re.compile(r"(?:@@|##)(\d+)(?!\S)")
_MARK_LINE = re.compile(r"\n(?:\d+\t){0,2}(?:@@|##)(\d+)(?!\S)")
_NUMBERED_ROW = re.compile(r"^(\d+)\t(?:\d+\t)?[^\t\n ]*\t[^\t\n ]*\t[^\t\n ]*$", re.M)
_PARAGRAPH_MARKS = ("<p> ", "<P> ", "<h> ", "// ")
_REMOVED = re.compile(r"\*\*\d+;\d+;TOOLONG|</?[A-Za-z]+>|@@\d+")
_CLOSING = re.compile(r"(?<!\S)q!\s*\Z")  # left by the editor that the files were saved from
_ENTITY = re.compile(r"&#?\w+;")


def coha_runs(file: CorpusFile, options: ReadOptions) -> Iterator[Run]:
    layout = _layout(file, options)
    name = COHA_NAME.fullmatch(file.stem)
    is_one_text = bool(name and name[3])  # newer releases put a year's texts in one file
    head = Heading(file.label, file.id, None, {}, file.id)
    for number, content in _contents(file, layout):
        if number and not is_one_text and head.id != f"{file.id}#{number}":
            former_id = file.id if layout and layout.width == 4 else f"{file.id}#{number}"
            head = Heading(f"{file.label}, text {number}", f"{file.id}#{number}", None, {}, former_id)
        if content:
            yield head, content, False


def has_text_ids(head: str) -> bool:
    """Whether token lines start with a number that many of them share: that of their text."""
    numbers = _NUMBERED_ROW.findall(head)
    repeats = sum(number == previous for previous, number in pairwise(numbers))
    return 2 * len(numbers) > head.count("\n") and 2 * repeats >= len(numbers) > 0


def _contents(file: CorpusFile, layout: Layout | None) -> Iterator[tuple[str, Tagged | str]]:
    """Stretches of text or tokens, each with the number of the text that it starts or belongs to, if it says."""
    by_column = layout is not None and layout.word > 0 and has_text_ids(file.head)
    for block in file.line_blocks(BLOCK // 2) if layout else _word_blocks(file):
        pieces = ["", *_MARK_LINE.split("\n" + block)]
        for mark, lines in zip(pieces[::2], pieces[1::2], strict=True):
            if layout is None:
                yield mark, _without_markup(lines[1:]).lstrip(" \n" if mark else "")
                continue
            rows = lines.partition("\n")[2].strip("\n")
            cells = _cells(rows + "\n", layout) if rows else []
            if not by_column:
                yield mark, layout.tagged(cells) if cells else ""
                continue
            start = 0
            for number, same in groupby(cells[:: layout.width]):
                end = start + len(list(same)) * layout.width
                if number.isdigit():  # else it is the header, or a stray line
                    yield number, layout.tagged(cells[start:end])
                start = end


def _word_blocks(file: CorpusFile) -> Iterator[str]:
    """A whole text is one line, so blocks end between words instead."""
    rest = ""
    for block in file.blocks():
        whole, space, rest = (rest + block).rpartition(" ")
        if len(rest) > BLOCK:
            whole, space, rest = whole + space + rest, "", ""
        yield whole + space
    yield rest


def _layout(file: CorpusFile, options: ReadOptions) -> Layout | None:
    widths = sorted(line.count("\t") + 1 for line in file.head.split("\n") if line)
    width = widths[len(widths) // 2] if widths else 1
    if width < 3:
        return None
    if options.token_columns:
        return named_layout(options.token_columns)
    return Layout(width, width - 3, width - 2, width - 1)  # after the text's and the token's numbers, if any


def _without_markup(text: str) -> str:
    for mark in _PARAGRAPH_MARKS:
        text = text.replace(mark, "\n\n")
    if "q!" in text:
        text = _CLOSING.sub("", text)
    if "<" in text or "**" in text or "@@" in text:
        text = _REMOVED.sub("", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\xa0", ""), text)


def _cells(lines: str, layout: Layout) -> list[str]:
    cells = token_cells(lines, layout.width)
    if not any(mark in lines for mark in ("<", "&", "//", "**", "q!")):
        return cells
    cells[layout.word :: layout.width] = [
        form if form.isalpha() or len(form) < 2 else _without_markup(form + " ").removesuffix(" ")
        for form in cells[layout.word :: layout.width]
    ]
    return cells
