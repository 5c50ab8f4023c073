"""Typography that hides a word from the model and from look-up: ligatures, long s, raised letters, broken lines."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import regex

from wordrift.corpus.model import Span
from wordrift.corpus.text.rewrite import Rewrite

INVISIBLE = "\xad\u200c\u200d\u2060\ufeff"
# Scanners write the hyphen at a line's end as ¬, and Fraktur prints it as ⸗, which they read as =.
LINE_BREAK_HYPHEN = r"[-‐‑¬⸗=\xad][ \t]*\r?\n[ \t]*"
# What keyboards without an apostrophe offer for one. The last is Windows-1252's, read as Latin-1.
STAND_IN_APOSTROPHES = "ʼ‘´`′＇\x92"

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "ĳ": "ij", "Ĳ": "IJ"}
# Joiners (U+200C, U+200D) are spelling in Persian and in Indic scripts, so they stay.
_REPLACEMENTS = _LIGATURES | dict.fromkeys("\xad\u2060\ufeff", "")
_LETTERS = {"ſ": "s", "’": "'", "‘": "'", "‐": "-", "‑": "-", "⸗": "-"}
_SPACES = "\x00-\x1f\x7f-\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000"
_SWAP = re.compile(f"[{''.join(_LETTERS)}{_SPACES}]")
_REPLACED = re.compile(f"[{''.join(_REPLACEMENTS)}]")
_BROKEN = re.compile(LINE_BREAK_HYPHEN)

# Letters that are raised, wide, bold, or shaped for their place in an Arabic word. Nº is not No.
_VARIANT = (
    r"[[\p{L}\p{Nd}]&&[\p{dt=Super}\p{dt=Wide}\p{dt=Font}\p{dt=Init}\p{dt=Med}\p{dt=Fin}\p{dt=Iso}]--[ªºℹ]]"
    r"|[ꝛ\u0640]"
)
_OTHER_LETTERS = str.maketrans(
    {"ꝛ": "r", "\u0640": ""}  # the round r, and the stroke that stretches Arabic words
    | dict(zip(map(chr, range(0x363, 0x370)), "aeioucdhmrtvx", strict=True))  # printed above another letter
)
_OLD_UMLAUT = re.compile("(?<=[aouAOU])\u0364")
_STRESS = re.compile("(?<=[аеёиоуыэюяіїєАЕЁИОУЫЭЮЯІЇЄ])\u0301")
_SPECIAL_MARKS = re.compile("[ꝛ\u0640\u0301\u0363-\u036f]")

_FIRST_OF_COMPOUND = re.compile(r"\b(?:twen|thir|for|fif|six|seven|eigh|nine)ty$|\b(?:self|well|non)$", re.I)
_SUFFIX = re.compile(r"(?:ish|less|sens|ness|ing\b|ed\b|e\b)", re.I)
_LINK = "(?:in|of|to|and|or|the|a|on|by|at|for|year|à|en|de)"
_PREFIX = "(?:self|non|anti|well|ill|semi|pre|post|re|un|ex|co|half|over|under|all|pro|sub|inter|long|short)"
_LINK_FOLLOWS = re.compile(rf"{_LINK}[-‐‑]\w", re.I)
_LINK_PRECEDES = re.compile(rf"\b(?!{_PREFIX}[-‐‑])\w+[-‐‑]{_LINK}$", re.I)

_STAND_IN = re.compile(rf"[{STAND_IN_APOSTROPHES}](?:(?<=ʼ)|(?<=[^\W\d_].|[\u0300-\u036f].)(?=[^\W\d_]))")
# "pre-" and "and" on two lines are two words, but "col-" and "or" are one.
_SUSPENDED = regex.compile(
    r"(?<=\p{L})-(?:(?<!\b(?:thous|husb|dem|comm|isl|engl|err|brig)-)(?=\s+(?:and|und|oder|sowie)\s)"
    rf"|(?<!\b(?:in|un|on)-)(?=\s+(?:n?or|to)\s+\w+-\w)|(?<=\b{_PREFIX}-)(?<!\bun-)(?=\s+(?:n?or|to|et|ou)\s))",
    regex.I,
)
_BEFORE_CONJUNCTION = re.compile(r"-[ \t]*\r?\n(?=[ \t]*(?i:and|und|oder|sowie|n?or|to|et|ou)\s)")


def settle_joints(text: str) -> str:
    """With the apostrophes and line ends that only their context can tell made plain. Offsets hold."""
    if any(mark in text for mark in STAND_IN_APOSTROPHES):
        text = _STAND_IN.sub("'", text)
    return _BEFORE_CONJUNCTION.sub(_line_end, text) if "\n" in text else text


def _line_end(match: re.Match[str]) -> str:
    return "-".ljust(len(match[0])) if _SUSPENDED.match(match.string, match.start()) else match[0]


def normalise(text: str, spans: Sequence[Span] = (), *, variants: bool = True) -> tuple[str, Sequence[Span]]:
    """The text as a model should see it, and the spans in it. Clean text comes back as the same objects.

    Without `variants`, raised and other variant letters stay, as they do in the words of a format 1 index.
    """
    if text.isascii() and text.isprintable() and "  " not in text:
        return text, spans
    plain = text.replace("\n", " ").replace("’", "'")  # the commonest, and far quicker so
    if not (plain.isascii() and plain.isprintable()):
        plain = _SWAP.sub(lambda match: _LETTERS.get(match[0], " "), plain)
    has_plain_letters = plain.isascii() or (
        unicodedata.is_normalized("NFKC", plain) and not _SPECIAL_MARKS.search(text) and not _REPLACED.search(text)
    )
    if has_plain_letters and "  " not in plain and not ("\n" in text and _BROKEN.search(text)):
        return plain, spans
    matches = _edit_pattern(has_plain_letters, variants).finditer(text)
    rewrite = Rewrite(plain, [(match.start(), match.end(), _replacement(match, variants)) for match in matches])
    return rewrite.text, spans if rewrite.text is plain else rewrite.new_spans(spans)


@cache
def _edit_pattern(has_plain_letters: bool, variants: bool) -> "regex.Pattern[str]":
    patterns = [
        rf"(?P<broken>{LINE_BREAK_HYPHEN})(?<=[\p{{L}}\p{{M}}]{LINE_BREAK_HYPHEN})(?=\p{{L}})",
        f"(?P<spaces>[ {_SPACES}]{{2,}})",
    ]
    if not has_plain_letters:
        patterns += [_REPLACED.pattern, r"[\p{L}\p{N}][\p{M}\u1160-\u11ff]+|\p{NFC_QC=N}"]
        if variants:
            patterns.append(_VARIANT)
    return regex.compile("|".join(patterns), regex.V1)


def _replacement(match: "regex.Match[str]", variants: bool) -> str:
    if match.lastgroup == "spaces":
        return " "
    if match.lastgroup == "broken":
        start, end = match.span()
        before, after = match.string[max(0, start - 20) : start], match.string[end : end + 6]
        return "-" if match[0][0] != "\xad" and _is_compound(before, after) else ""
    first, marks = match[0][0], match[0][1:]
    letters = _REPLACEMENTS.get(first, _LETTERS.get(first, first))
    if not variants:
        return unicodedata.normalize("NFC", letters + marks)
    if _variant_pattern().match(letters):
        letters = unicodedata.normalize("NFKC", letters)
    plain = _STRESS.sub("", _OLD_UMLAUT.sub("\u0308", letters + marks)).translate(_OTHER_LETTERS)
    return unicodedata.normalize("NFC", plain)


@cache
def _variant_pattern() -> "regex.Pattern[str]":
    return regex.compile(_VARIANT, regex.V1)


def _is_compound(before: str, after: str) -> bool:
    """Whether a hyphen at a line's end belongs to the word, as in Anglo-Saxon, mother-in-law or twenty-five."""
    if before[-1].islower() and after[0].isupper():
        return True
    if _LINK_FOLLOWS.match(after) or _LINK_PRECEDES.search(before):
        return True
    return bool(_FIRST_OF_COMPOUND.search(before)) and not _SUFFIX.match(after)
