"""What counts as a word, and the key under which it is looked up."""

import re
import unicodedata
from functools import cache

import regex

from wordrift.corpus.model import Span
from wordrift.corpus.text.addresses import with_letters_for_addresses
from wordrift.corpus.text.markup import may_hold_markup, without_markup
from wordrift.corpus.text.spelling import (
    INVISIBLE,
    LINE_BREAK_HYPHEN,
    STAND_IN_APOSTROPHES,
    normalise,
    settle_joints,
)

# Text in these ranges needs no Unicode properties, and `re` reads it faster than `regex`.
_BEYOND_LATIN = re.compile("[^\x00-\u024f\u2000-\u206f\u20ac]")
_LATIN_LETTERS = "A-Za-zªµºÀ-ÖØ-öø-\u024f"
_LATIN_NUMBERS = "0-9¼-¾"
_RAISED_DIGITS = "¹²³⁰⁴-⁹"  # mostly the marks of footnotes, so never part of another word

# Scripts written without spaces: each character, with its marks, is a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_MARKS = r"[\p{M}--[\ufe0e\ufe0f\u20e3]]"  # less those that turn a digit into an emoji

_APOSTROPHE = "['’]"
_ONE_APOSTROPHE = str.maketrans(dict.fromkeys(STAND_IN_APOSTROPHES, "'"))
_ELIDED = {
    "fr": "[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu",
    "ca": "[dlmnst]",
    "it": "[cdlmnstv]|un|po|[an]ll|[dn]ell|dall|sull|coll|quell|quest|tutt|senz|anch|com|dov|cos|nessun",
}


def word_spans(text: str, language: str = "en") -> list[Span]:
    """Where the words are. Numbers and addresses are words; punctuation, markup and emoji are not."""
    running = without_markup(text)
    spans = plain_word_spans(with_letters_for_addresses(settle_joints(running.text)), language)
    return spans if running.text is text else [running.original_span(*span) for span in spans]


def plain_word_spans(text: str, language: str) -> list[Span]:
    """Like `word_spans`, in text that is past its first steps."""
    if text.isascii() or not _BEYOND_LATIN.search(text):
        return list(map(re.Match.span, _pattern(language, latin=True).finditer(text)))
    return list(map(regex.Match.span, _pattern(language, latin=False).finditer(text)))


def word_key(form: str) -> str:
    """Lower case and not case-folded, because Maße is not Masse."""
    if form.isascii() and form.isalnum():
        return form.lower()
    running = without_markup(form).text if may_hold_markup(form) else form
    plain = normalise(running.translate(_ONE_APOSTROPHE))[0]
    # Python's lower case of Turkish İ keeps the dot as a mark of its own.
    return unicodedata.normalize("NFC", plain.replace("İ", "i").lower()) or form


def format_1_key(form: str) -> str:
    """The key that a format 1 index gave the form, where `word_key` may now give a plainer one."""
    return unicodedata.normalize("NFC", normalise(form, variants=False)[0].lower())


def base_language(language: str) -> str:
    return re.split("[-_]", language)[0].lower()


@cache
def _pattern(language: str, latin: bool) -> "re.Pattern[str]":
    if latin:
        letter = lettered = f"[{_LATIN_LETTERS}]"
        first = inner = f"[{_LATIN_LETTERS}{_LATIN_NUMBERS}]"
        return re.compile(_grammar(base_language(language), letter, lettered, first, inner))
    letter = rf"[\p{{L}}--[{_UNSPACED}ℹ]]"
    lettered = f"[{letter}{_MARKS}]"
    first = rf"[{letter}\p{{N}}--[\p{{Han}}{_RAISED_DIGITS}]]"
    grammar = _grammar(base_language(language), letter, lettered, first, f"[{first}{_MARKS}]")
    unspaced = rf"[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]{_MARKS}*"
    compiled: re.Pattern[str] = regex.compile(f"{grammar}|{unspaced}", regex.V1)
    return compiled


def _grammar(language: str, letter: str, lettered: str, first: str, inner: str) -> str:
    """`lettered` is a letter or its accent; `first` may start a word and `inner` may continue it."""
    joints = [
        f"(?<={lettered}){LINE_BREAK_HYPHEN}(?={letter})",
        f"[-‐‑⸗](?={first})",
        f"[{INVISIBLE}]++",
        r"(?<=\d)[.,](?=\d)",
        f"(?<={lettered})[·״׳](?={letter})",  # Catalan col·legi, Hebrew acronyms
    ]
    before = after = ""
    if language == "en":
        joints.append(f"{_APOSTROPHE}(?![sS](?!{inner}))(?={letter})")
        # Tokenised corpora set the other clitics apart too: "we 're".
        after = f"|{_APOSTROPHE}(?:[sS]|ll|re|ve|d|m)(?!{inner}|{_APOSTROPHE}(?<!{inner}...))"
    elif language == "it":
        after = f"(?:{_APOSTROPHE}(?={first}))?"
    else:
        joints.append(f"{_APOSTROPHE}(?={letter})")
    if language in _ELIDED:
        before = f"(?i:{_ELIDED[language]}){_APOSTROPHE}|"
    initials = rf"(?<={letter})(?<!{inner}.)(?:\.{letter}(?!{inner}))+\.?"  # U.S., e.g.
    joint = f"(?=[-‐‑¬⸗={INVISIBLE}.,·״׳'’])(?:{initials}|(?:{'|'.join(joints)}){inner}++)"
    plain = rf"{first}{inner}*+(?![-‐‑¬⸗={INVISIBLE}·״׳'’]|[.,]\S)"  # most words, at half the cost
    return f"{plain}|{before}{first}{inner}*+(?:{joint})*{after}|[{_RAISED_DIGITS}]+"
