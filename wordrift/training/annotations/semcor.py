"""Reads SemCor's SGML tag files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordrift.training.annotations.model import Tagged, Usage

_SENTENCE = re.compile(r"<s snum=[^>]*>(.*?)</s>", re.DOTALL)
_TOKEN = re.compile(r"<(?:wf|punc)\b([^>]*)>([^<]*)</")
_ATTRIBUTE = re.compile(r'(\w+)="?([^\s"]+)')
_ATTACHED = re.compile(r"[.,;:?!)\]%]|''|n't|'(s|re|ve|ll|d|m)?", re.IGNORECASE)
_OPENING = ("``", "`", "(", "[", "$")
_POS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


class Word(NamedTuple):
    start: int
    end: int
    attributes: dict[str, str]


def is_semcor(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(200).lstrip().startswith(b"<contextfile")


def sentences(path: Path) -> Iterator[tuple[str, list[Word]]]:
    """Each sentence with the spacing and quotation marks of ordinary text, and its words."""
    for body in _SENTENCE.findall(path.read_text(encoding="utf-8", errors="replace")):
        text, words, previous = "", [], ""
        for attributes, token in _TOKEN.findall(body):
            if text and previous not in _OPENING and not _ATTACHED.fullmatch(token):
                text += " "
            start = len(text)
            text += '"' if token in ("``", "''") else token.replace("_", " ")
            if attributes:
                words.append(Word(start, len(text), dict(_ATTRIBUTE.findall(attributes))))
            previous = token
        yield text, words


def read_semcor(path: Path) -> Iterator[Tagged]:
    """Single words with one sense key. An index has no vectors for phrases, and names have no sense."""
    for text, words in sentences(path):
        for start, end, attributes in words:
            lemma, key = attributes.get("lemma", "").lower(), attributes.get("lexsn", "")
            if key[:1] in _POS and ";" not in key and "pn" not in attributes and text[start:end].isalpha():
                key = re.sub(r"\(\w+\)", "", key)  # some keep an adjective's position, as in "some(a)"
                yield Tagged(Usage(text, start, end, lemma, _POS[key[0]]), f"{lemma}%{key}")
