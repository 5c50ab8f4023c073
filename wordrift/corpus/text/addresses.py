"""Stretches that are one word whatever punctuation they hold: addresses, handles, hashtags, words with gaps."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from wordrift.corpus.text.rewrite import Edit, Rewrite

LOST_LETTER = "•"  # as the Text Creation Partnership prints it

# Every such stretch has one of these, and this is far quicker to look for.
_HINT = re.compile(r"[@#＃•./](?:(?<=[@#＃])\w|(?<=•)|(?<=www\.)|(?<=://)|(?<=\b[ru]/)|(?<=\.)[a-z]{2})")

_IN_PATH = r"""[^\s<>"“”‘’«»()\[\]{}|—…\u3000-\U0010ffff]"""
_PATH = rf"(?:{_IN_PATH}|\({_IN_PATH}{{1,100}}\)){{0,2000}}(?<=[\w/=)])"
_HOST = r"(?:[a-zA-Z\d][a-zA-Z\d-]{0,62}+\.){1,6}"
_STRETCHES = (
    rf"(?<![a-zA-Z\d])(?i:(?:https?|ftp)://|www\.)(?=\w){_PATH}",
    rf"(?<![a-zA-Z\d._+-])[a-zA-Z\d][a-zA-Z\d._+-]{{0,63}}+@{_HOST}[a-zA-Z]{{2,20}}",
    # With no scheme, only a usual ending or a path tells a host from two sentences with no space between.
    rf"(?<![a-zA-Z\d.-]){_HOST}(?:(?:com|org|net|edu|gov|co(?=\.uk)|ac(?=\.uk))(?:\.[a-z]{{2}})?(?![a-zA-Z\d])"
    rf"(?:/{_PATH})?|[a-z]{{2}}/(?=\w){_PATH})",
    r"(?<![\w@])@(?=[\d_]{0,30}[\p{Latin}\p{Cyrillic}])[\p{Latin}\p{Cyrillic}\d_]{1,60}"
    rf"(?:@{_HOST}[a-z]{{2,20}}|\.bsky\.social)?",
    r"(?<![\w&])[#＃](?=[\d_]{0,30}\p{L})\w{1,140}",
    r"(?<!\w/?)[ru]/[a-zA-Z]\w{2,30}",  # Reddit's users and forums
    # A bullet opens a line, or comes before a capital or a space.
    r"(?<=\p{L}\p{M}?)•{1,20}(?!•|\p{Lu}(?<=\p{Ll}•+.))|(?<=[^\s•] |[(“])•{1,20}(?=\p{Ll})",
)


def with_letters_for_addresses(text: str) -> str:
    """With each such stretch written over in letters, so that no word or sentence ends inside it. Offsets hold."""
    return Rewrite(text, _edits(text)).text


def _edits(text: str) -> Iterator[Edit]:
    searched = 0
    while hint := _HINT.search(text, searched):
        # None holds a space, so only the text between the spaces around the hint is searched.
        start = max(searched, text.rfind(" ", searched, hint.start()))
        searched = space if (space := text.find(" ", hint.end())) >= 0 else len(text)
        for match in _pattern().finditer(text, start, searched):
            yield match.start(), match.end(), _letters(match)


def _letters(match: "regex.Match[str]") -> str:
    letters = "x" * len(match[0])
    return letters if match[0][0] == LOST_LETTER else letters.capitalize()  # it may start a sentence


@cache
def _pattern() -> "regex.Pattern[str]":
    return regex.compile("|".join(_STRETCHES))
