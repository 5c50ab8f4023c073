"""CoNLL-U: a token a line in ten columns, and comments that start each document. CoNLL-U Plus names its columns."""

import re
from collections.abc import Iterator
from itertools import accumulate, compress, count, repeat
from operator import not_

from wordrift.corpus import limits
from wordrift.corpus.files import BLOCK, CorpusFile
from wordrift.corpus.formats.annotated.assembly import Heading, Run, Tagged, has_width, heading, known_values
from wordrift.corpus.formats.tabular.columns import RecordDates, date_columns
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Skip, Skipped
from wordrift.corpus.options import ReadOptions

_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_DECLARED = re.compile(r"# ?global\.columns ?= ?(.+)")
_COMMENTS = re.compile(r"(?:#.*\n|\n)*")
_COMMENT = re.compile(r"^#\s*(?:newdoc[ _]|meta::)?([^=\n]+?)\s*=\s*(.*)", re.M)
_ABOUT_SENTENCE = re.compile(r"sent_|s_|text|newpar|global\.|translit|speaker$|addressee|transition|summary|salient")
_PADDED_BLANK = re.compile(r"\n[ \t]+\n")

Rows = tuple[int, str]  # the line that a sentence starts at, and its token lines


def conllu_runs(file: CorpusFile, options: ReadOptions, skip: Skip) -> Iterator[Run]:
    declared = _DECLARED.search(file.head)
    names = (declared[1] if declared else _COLUMNS).upper().split()
    if "FORM" not in names:
        raise UnusableFileError(file.label, "its global.columns have no FORM")
    for head, sentences in _batches(file, options):
        bodies = [body for _, body in sentences]
        if not has_width(lines := "".join(bodies), len(names)):
            bodies = [_whole_rows(body, len(names), f"{file.label}, line {line}", skip) for line, body in sentences]
            lines = "".join(bodies)
        if lines:
            ends = list(accumulate(filter(None, map(str.count, bodies, repeat("\n")))))
            yield head, _tagged(lines, names, ends), True


def _batches(file: CorpusFile, options: ReadOptions) -> Iterator[tuple[Heading, list[Rows]]]:
    """Sentences of one document, many at a time, because a step costs much the same for one as for fifty."""
    head: Heading | None = None
    readers: dict[tuple[str, ...], RecordDates] = {}
    dated_by: list[str] = []
    batch: list[Rows] = []
    size = 0
    # Most sentences have no date, and this is quicker than reading their comments.
    hint = re.escape(options.date_column) if options.date_column else "date|year|decade"
    may_be_dated = re.compile(rf"#[^=\n]*(?:{hint})", re.I).search
    for line, comments, body in _sentences(file):
        own_date = _dates(comments, options) if may_be_dated(comments) else None
        # Some treebanks have no documents and date each sentence.
        starts_document = head is None or "newdoc" in comments or (own_date and own_date != dated_by)
        if head and (starts_document or size > BLOCK):
            yield head, batch
            batch, size = [], 0
        if starts_document:
            dated_by = own_date or []
            attributes = _attributes(comments)
            names = tuple(attributes)
            if names not in readers:
                readers[names] = RecordDates(names, lambda: (_attributes(c) for _, c, _ in _sentences(file)), options)
            source = f"{file.label}, line {line}" if head or "newdoc" in comments else file.label
            head = heading(attributes, readers[names], source, options, None if head else file.id)
        batch.append((line, body))
        size += len(body)
    if head:
        yield head, batch


def _sentences(file: CorpusFile) -> Iterator[tuple[int, str, str]]:
    """Each sentence's first line number, comments and token lines."""
    line, pending, earlier = 1, "", ""
    for block in file.line_blocks():
        *whole, pending = _PADDED_BLANK.sub("\n\n", pending + block).split("\n\n")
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


def _whole_rows(body: str, width: int, source: str, skip: Skip) -> str:
    if has_width(body, width):
        return body
    skip(Skipped(source, f"a row of this sentence does not have {width} columns; its other rows are read"))
    rows: list[str] = []
    for row in body.split("\n")[:-1]:
        if row.count("\t") == width - 1:
            rows.append(row + "\n")
        elif rows:  # its neighbours must not run together
            rows[-1] = rows[-1].replace("SpaceAfter=No", "_")
    return "".join(rows)


def _tagged(lines: str, names: list[str], ends: list[int]) -> Tagged:
    cells = lines.replace("\n", "\t").split("\t")

    def column(name: str) -> list[str]:
        return cells[names.index(name) : -1 : len(names)] if name in names else ["_"] * ends[-1]

    forms, lemmas, tags, numbers = column("FORM"), column("LEMMA"), column("UPOS"), column("ID")
    if "_" in tags:
        tags = [tag if tag != "_" else other for tag, other in zip(tags, column("XPOS"), strict=True)]
    spaces = ["" if "SpaceAfter=No" in notes else " " for notes in column("MISC")]
    if not "".join(numbers).isdigit():
        _spell_as_written(numbers, forms, spaces, lemmas, tags)
    for end in ends:
        last = end - 1
        while last and not forms[last]:
            last -= 1
        spaces[last] = " "
    return Tagged(forms, spaces, known_values(lemmas), known_values(tags), ends)


def _spell_as_written(
    numbers: list[str], forms: list[str], spaces: list[str], lemmas: list[str], tags: list[str]
) -> None:
    """Blanks the rows that are not in the text. "don't" is do + n't, but "della" is not di + la, so it stays whole."""
    for row in compress(count(), map(not_, map(str.isdigit, numbers))):
        first, _, last = numbers[row].partition("-")
        size = int(last) - int(first) + 1 if first.isdecimal() and last.isdecimal() and len(first + last) < 12 else 0
        following = range(row + 1, min(row + 100, len(numbers)))
        words = [word for word in following[: 2 * size] if "." not in numbers[word]][:size] if size > 0 else []
        unwritten = [row] if "." in numbers[row] else []
        if words and "".join(forms[word] for word in words) == forms[row]:
            for word in words:
                spaces[word] = spaces[row] if word == words[-1] else ""
            unwritten = [row]
        elif words:
            lemmas[row], tags[row], unwritten = lemmas[words[0]], tags[words[0]], words
        for blank in unwritten:
            forms[blank] = spaces[blank] = ""
