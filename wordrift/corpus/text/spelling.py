"""Typography that hides a word from the model and from look-up: ligatures, long s, broken lines."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

import regex

from wordrift.corpus.model import Span

INVISIBLE = "\xad\u200c\u200d\u2060\ufeff"
# Scanners write the hyphen at a line's end as ¬, and Fraktur prints it as ⸗.
LINE_BREAK_HYPHEN = r"[-‐‑¬⸗\xad][ \t]*\r?\n[ \t]*"

_LIGATURES = {
    "ﬀ": "ff",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "ﬃ": "ffi",
    "ﬄ": "ffl",
    "ﬅ": "st",
    "ﬆ": "st",
    "ĳ": "ij",
    "Ĳ": "IJ",
}
# Joiners (U+200C, U+200D) are spelling in Persian and in Indic scripts, so they stay.
_REPLACEMENTS = _LIGATURES | dict.fromkeys("\xad\u2060\ufeff", "")
_LETTERS = {"ſ": "s", "’": "'", "‘": "'", "‐": "-", "‑": "-", "⸗": "-"}
_SPACES = "\x00-\x1f\x7f-\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000"
_SWAP = re.compile(f"[{''.join(_LETTERS)}{_SPACES}]")
_REPLACED = re.compile(f"[{''.join(_REPLACEMENTS)}]")
_BROKEN = re.compile(LINE_BREAK_HYPHEN)
_COMPOUND_START = re.compile(r"\b(?:twen|thir|for|fif|six|seven|eigh|nine)ty$|\b(?:self|well|non)$", re.I)
_SUFFIX = re.compile(r"(?:ish|less|sens|ness|ing\b|ed\b|e\b)", re.I)

# What scraping and logging leave behind: HTML's common tags and entities, and terminal colours.
_MARKUP = re.compile(
    r"</?(?i:[abipsu]|br|hr|em|strong|su[bp]|span|div|font|img|h[1-6]|[uo]l|li|t[rdh]|table|blockquote)"
    r"(?:\s+[\w-]+=[^<>]{0,500})?\s?/?>"
    r"|&(?:amp|[lg]t|quot|apos|nbsp|[mn]dash|[lr][ads]quo|hellip|#\d{1,7}|#[xX][\da-fA-F]{1,6});|\x1b\[[\d;]*m"
)


def blank_markup(text: str) -> str:
    """With spaces in place of markup, so that offsets hold."""
    if "<" not in text and "&" not in text and "\x1b" not in text:
        return text
    return _MARKUP.sub(lambda markup: " " * len(markup[0]), text)


def normalise(text: str, spans: Sequence[Span] = ()) -> tuple[str, Sequence[Span]]:
    """The text as a model should see it, and the spans in it. Clean text comes back as the same objects."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text, spans
    plain = _SWAP.sub(lambda match: _LETTERS.get(match[0], " "), text)
    composed = unicodedata.is_normalized("NFC", text)
    if composed and "  " not in plain and not _REPLACED.search(text) and not _BROKEN.search(text):
        return plain, spans
    edits = [(match.start(), match.end(), _replacement(match)) for match in _edit_pattern(composed).finditer(text)]
    return _apply(edits, plain, spans)


@cache
def _edit_pattern(composed: bool) -> "regex.Pattern[str]":
    broken = rf"(?P<broken>{LINE_BREAK_HYPHEN})(?<=[\p{{L}}\p{{M}}]{LINE_BREAK_HYPHEN})(?=\p{{L}})"
    pattern = f"{broken}|(?P<spaces>[ {_SPACES}]{{2,}})|{_REPLACED.pattern}"
    return regex.compile(pattern if composed else pattern + r"|[\p{L}\p{N}][\p{M}\u1160-\u11ff]+|\p{NFC_QC=N}")


def _replacement(match: "regex.Match[str]") -> str:
    if match.lastgroup == "spaces":
        return " "
    if match.lastgroup == "broken":
        start, end = match.span()
        hard = match[0][0] != "\xad"
        return "-" * (hard and _is_compound(match.string[max(0, start - 9) : start], match.string[end : end + 5]))
    first = match[0][0]
    return unicodedata.normalize("NFC", _REPLACEMENTS.get(first, _LETTERS.get(first, first)) + match[0][1:])


def _is_compound(before: str, after: str) -> bool:
    """Whether a hyphen at a line's end belongs to the word, as in Anglo-Saxon or twenty-five."""
    if before[-1].islower() and after[0].isupper():
        return True
    return bool(_COMPOUND_START.search(before)) and not _SUFFIX.match(after)


def _apply(edits: list[tuple[int, int, str]], text: str, spans: Sequence[Span]) -> tuple[str, list[Span]]:
    pieces = []
    ends, shifts, limits = [0], [0], []
    for start, end, replacement in edits:
        pieces += [text[ends[-1] : start], replacement]
        limits.append(start + shifts[-1] + len(replacement))
        shifts.append(limits[-1] - end)
        ends.append(end)
    pieces.append(text[ends[-1] :])
    limits.append(len(text) + shifts[-1])

    def moved(offset: int) -> int:
        passed = bisect_right(ends, offset) - 1
        return min(offset + shifts[passed], limits[passed])

    return "".join(pieces), [(moved(start), moved(end)) for start, end in spans]
