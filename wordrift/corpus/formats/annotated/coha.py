"""COHA and its sister corpora, as running text or as word, lemma and tag columns."""

import html
import re
from collections.abc import Iterator

from wordrift.corpus.catalogue import COHA_NAME
from wordrift.corpus.files import BLOCK, CorpusFile
from wordrift.corpus.formats.annotated.assembly import Heading, Run, token_cells
from wordrift.corpus.formats.annotated.vertical import Layout, named_layout
from wordrift.corpus.options import ReadOptions

TEXT_MARK = re.compile(r"(?:@@|##)(\d+)(?!\S)")
_MARK_LINE = re.compile(r"\n(?:\d+\t\d+\t)?(?:@@|##)(\d+)(?!\S)")
_PARAGRAPH_MARKS = ("<p> ", "<P> ", "<h> ", "// ")
_REMOVED = re.compile(r"\*\*\d+;\d+;TOOLONG|</?[A-Za-z]+>|@@\d+")
_ENTITY = re.compile(r"&#?\w+;")


def coha_runs(file: CorpusFile, options: ReadOptions) -> Iterator[Run]:
    layout = _layout(file, options)
    name = COHA_NAME.fullmatch(file.stem)
    head = Heading(file.label, file.id, None, {})
    for block in file.line_blocks(BLOCK // 8) if layout else _word_blocks(file):
        pieces = ["", *_MARK_LINE.split("\n" + block)]
        for mark, lines in zip(pieces[::2], pieces[1::2], strict=True):
            # Newer releases put a year's texts in one file.
            if mark and not (name and name[3]):
                head = Heading(f"{file.label}, text {mark}", f"{file.id}#{mark}", None, {})
            if layout is None:
                if text := _without_markup(lines[1:]).lstrip(" \n" if mark else ""):
                    yield head, text, False
            elif rows := lines.partition("\n")[2].strip("\n"):
                yield head, layout.tagged(_cells(rows + "\n", layout)), False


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
    if "<" in text or "**" in text or "@@" in text:
        text = _REMOVED.sub("", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\xa0", ""), text)


def _cells(lines: str, layout: Layout) -> list[str]:
    cells = token_cells(lines, layout.width)
    if "<" not in lines and "&" not in lines and "//" not in lines and "**" not in lines:
        return cells
    cells[layout.word :: layout.width] = [
        form if form.isalpha() or len(form) < 2 else _without_markup(form + " ").removesuffix(" ")
        for form in cells[layout.word :: layout.width]
    ]
    return cells
