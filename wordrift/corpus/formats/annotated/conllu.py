"""CoNLL-U: a token a line in ten columns, and comments that start each document."""

import re
from collections.abc import Iterator

from wordrift.corpus import limits
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.annotated.assembly import Heading, Run, Tagged, heading, known_values
from wordrift.corpus.formats.tabular.columns import RecordDates, date_columns
from wordrift.corpus.model import Skip, Skipped
from wordrift.corpus.options import ReadOptions

_WIDTH = 10
_COMMENTS = re.compile(r"(?:#.*\n|\n)*")
_COMMENT = re.compile(r"^#\s*(?:newdoc[ _]|meta::)?([^=\n]+?)\s*=\s*(.*)", re.M)
_ABOUT_SENTENCE = re.compile(r"sent_|s_|text|newpar|global\.|translit|speaker$|addressee|transition|summary|salient")
_BLANK = re.compile(r"\n[ \t]*\n")


def conllu_runs(file: CorpusFile, options: ReadOptions, skip: Skip) -> Iterator[Run]:
    head: Heading | None = None
    readers: dict[tuple[str, ...], RecordDates] = {}
    dated_by: list[str] = []
    # Most sentences have no date, and this is quicker than reading their comments.
    hint = re.escape(options.date_column) if options.date_column else "date|year|decade"
    may_be_dated = re.compile(rf"#[^=\n]*(?:{hint})", re.I).search
    for line, comments, body in _sentences(file):
        own_date = _dates(comments, options) if may_be_dated(comments) else []
        # Some treebanks have no documents and date each sentence.
        if head is None or "newdoc" in comments or (own_date and own_date != dated_by):
            dated_by = own_date
            attributes = _attributes(comments)
            names = tuple(attributes)
            if names not in readers:
                readers[names] = RecordDates(names, lambda: (_attributes(c) for _, c, _ in _sentences(file)), options)
            source = f"{file.label}, line {line}" if head or "newdoc" in comments else file.label
            head = heading(attributes, readers[names], source, options, None if head else file.id)
        cells = body.replace("\n", "\t").split("\t")[:-1]
        if len(cells) != body.count("\n") * _WIDTH:
            skip(Skipped(f"{file.label}, line {line}", f"a token of this sentence does not have {_WIDTH} columns"))
        elif body:
            yield head, _tagged(cells), True


def _sentences(file: CorpusFile) -> Iterator[tuple[int, str, str]]:
    """Each sentence's first line number, comments and token lines."""
    line, pending, earlier = 1, "", ""
    for block in file.line_blocks():
        *whole, pending = _BLANK.split(pending + block)
        if len(pending) > limits.RECORD_CHARACTERS:
            raise limits.too_long(f"{file.label}, line {line}")
        for sentence in whole:
            comments, body = _divide(sentence + "\n")
            if body:
                yield line, earlier + comments, body
            earlier = "" if body else comments  # a document's comments may stand apart
            line += sentence.count("\n") + 2
    if pending.strip():
        comments, body = _divide(pending)
        yield line, earlier + comments, body


def _divide(sentence: str) -> tuple[str, str]:
    comments = _COMMENTS.match(sentence)
    assert comments
    return comments[0], sentence[comments.end() :]


def _attributes(comments: str) -> dict[str, str]:
    return {name: value for name, value in _COMMENT.findall(comments) if not _ABOUT_SENTENCE.match(name)}


def _dates(comments: str, options: ReadOptions) -> list[str]:
    attributes = _attributes(comments)
    return [attributes[name] for name in date_columns(list(attributes), options)]


def _tagged(cells: list[str]) -> Tagged:
    if not "".join(cells[::_WIDTH]).isdigit():
        cells = _as_written(cells)
    spaces = ["" if "SpaceAfter=No" in notes else " " for notes in cells[9::_WIDTH]]
    spaces[-1:] = " "
    tags = cells[3::_WIDTH] if cells[3:4] != ["_"] else cells[4::_WIDTH]
    return Tagged(cells[1::_WIDTH], spaces, known_values(cells[2::_WIDTH]), known_values(tags))


def _as_written(cells: list[str]) -> list[str]:
    """Without empty nodes. "don't" is do + n't, but "della" is not written di + la, so it stays whole."""
    rows = [cells[start : start + _WIDTH] for start in range(0, len(cells), _WIDTH) if "." not in cells[start]]
    written: list[str] = []
    position = 0
    while position < len(rows):
        row = rows[position]
        first, _, last = row[0].partition("-")
        count = max(0, int(last) - int(first) + 1) if first.isdecimal() and last.isdecimal() else 0
        words = rows[position + 1 : position + 1 + count]
        position += 1 + count
        if not words:
            written += row
        elif "".join(word[1] for word in words) == row[1]:
            for word in words:
                written += [*word[:9], row[9] if word is words[-1] else "SpaceAfter=No"]
        else:
            written += [*row[:2], *words[0][2:9], row[9]]
    return written
