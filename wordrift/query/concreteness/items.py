"""Tables of sentences with a target word each: CONcreTEXT's layout, and MOH-X's."""

import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from wordrift.corpus.formats.tabular.tables import table_rows
from wordrift.corpus.model import Span
from wordrift.corpus.text.lemmas import lemma_of
from wordrift.corpus.text.words import word_key, word_spans
from wordrift.errors import CorpusError
from wordrift.query.concreteness.norms.files import parse_number, plain_name

_COLUMNS = {
    "text": ("text", "sentence"),
    "target": ("target", "verb", "lemma", "word", "term"),
    "index": ("index", "verbidx", "windex", "idx"),
    "rating": ("mean", "avg", "rating", "concreteness"),
    "label": ("label", "class"),
}
_FIGURATIVE = {"0": False, "literal": False, "1": True, "metaphorical": True, "figurative": True}


class Item(NamedTuple):
    text: str
    span: Span
    target: str  # its lemma, where the table gives one
    rating: float | None = None
    figurative: bool | None = None
    moved: bool = False  # the table's index did not point at a form of the target, or the text has none


def read_items(path: Path, language: str) -> list[Item]:
    rows = list(table_rows(path, _is_column))
    if not rows:
        raise CorpusError(f"{path} holds no items.")
    if any("\t" in cell and "\n" in cell for row in rows for cell in row.cells.values()):
        # A quote that opens one sentence met one that closes another.
        rows = list(table_rows(path, _is_column, quoted=False))
    present = {plain_name(name): name for name in rows[0].cells}
    columns = {role: next((present[n] for n in names if n in present), "") for role, names in _COLUMNS.items()}
    if not columns["text"] or not (columns["target"] or columns["index"]):
        raise CorpusError(
            f"{path} has the columns {', '.join(list(rows[0].cells)[:12])}. It needs TEXT, and TARGET or INDEX."
        )
    return [_item(row.source, {role: row.cells.get(c, "") for role, c in columns.items()}, language) for row in rows]


def locate(text: str, target: str, index: int | None, language: str) -> tuple[Span, bool]:
    """The form of `target` that is nearest to whitespace token `index`, and whether it is not the word meant."""
    spans, tokens = word_spans(text, language), [token.span() for token in re.finditer(r"\S+", text)]
    start, end = tokens[index] if index is not None and 0 <= index < len(tokens) else (-1, -1)
    lemma = word_key(target.partition(" ")[0])

    def fit(span: Span) -> tuple[bool, float, float]:
        word = word_key(text[span[0] : span[1]])
        stem = sum(word[:end] == lemma[:end] for end in range(1, min(len(word), len(lemma)) + 1))
        is_pointed_at = start <= span[0] < end
        is_form = lemma in (word, lemma_of(word, language)) or stem >= max(3, len(lemma) - 3 - is_pointed_at)
        if is_form:
            return True, is_pointed_at or lemma in (word, lemma_of(word, language)), -abs(span[0] - start)
        return False, is_pointed_at, SequenceMatcher(None, word, lemma).ratio() if lemma else len(word)

    best = max(spans or tokens, key=fit)
    is_moved = not fit(best)[0] if index is None else not start <= best[0] < end
    rest = "".join(rf"\s+{re.escape(word)}\b" for word in target.split()[1:])
    phrase = re.compile(rest, re.I).match(text, best[1])
    return (best[0], phrase.end() if phrase else best[1]), is_moved


def _item(source: str, cells: dict[str, str], language: str) -> Item:
    text, index, rating = cells["text"], parse_number(cells["index"]), parse_number(cells["rating"])
    if not text:
        raise CorpusError(f"{source}: the item has no text.")
    if rating is None and any(map(str.isdigit, cells["rating"])):
        raise CorpusError(f'{source}: the rating "{cells["rating"][:40]}" is not a number.')
    span, moved = locate(text, cells["target"], None if index is None else int(index), language)
    target = cells["target"] or lemma_of(word_key(text[span[0] : span[1]]), language)
    return Item(text, span, target, rating, _FIGURATIVE.get(cells["label"].lower()), moved)


def _is_column(cell: str) -> bool:
    return any(plain_name(cell) in names for names in _COLUMNS.values())
