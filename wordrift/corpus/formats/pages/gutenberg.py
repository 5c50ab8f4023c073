"""Project Gutenberg's books, without the header, the credits and the licence around them."""

import re

from wordrift.corpus.formats.pages.web import Extract

_HEADER_CHARACTERS = 1 << 16

# The second is the end of the licence that came first in the files of the 1990s.
_START = re.compile(
    r"\*\*\* ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG(?:[^*]{0,400}\*+|.*)"
    r"|\*END\W? ?THE SMALL PRINT.*",
    re.I,
)
_END = re.compile(r"^\W{0,20}END OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG", re.I | re.M)
_CREDITS = re.compile(
    r"\s*(?:Produced by|(?:This )?e-?(?:text|book) (?:was )?(?:prepared|produced)|Transcribed from).*(?:\n.+){0,6}",
    re.I,
)
_NUMBER = re.compile(r"\be-?(?:book|text) (?:#|no\. ?)(\d{1,6})|PROJECT GUTENBERG EBOOK (\d{1,6}) \*", re.I)
_FACT = re.compile(r"^(Title|Author)\s?: *(.+)", re.M)


def is_gutenberg(text: str) -> bool:
    head = text[:_HEADER_CHARACTERS]
    return ("GUTENBERG" in head or "Gutenberg" in head) and _START.search(head) is not None


def catalogue_number(text: str) -> int | None:
    found = _NUMBER.search(text, 0, _HEADER_CHARACTERS)
    return int(found[1] or found[2]) if found else None


def without_licence(book: Extract) -> Extract:
    """Several books may have been joined into one file."""
    header, *books = _START.split(book.text)
    texts = (_END.split(text, 1)[0] for text in books)
    bare = (text[thanks.end() :] if (thanks := _CREDITS.match(text)) else text for text in texts)
    facts = {name.lower(): value for name, value in _FACT.findall(header)} if len(books) == 1 else {}
    return Extract("\n\n".join(text.strip() for text in bare), book.metadata | facts)
