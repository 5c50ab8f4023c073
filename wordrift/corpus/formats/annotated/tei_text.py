"""Which of a TEI text's readings is the author's, and where its words are joined."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from wordrift.corpus.text.addresses import LOST_LETTER

ALTERNATIVES = {"choice", "app", "subst"}
# XML can hold neither character, so they can mark a break inside a word, and a gap of unknown size.
JOIN, _GAP = "\ufffe", "\uffff"

_EDITORS = {"reg", "sic", "expan"}  # within a <choice>
_JOINED = re.compile(rf"(?:(?<=[-‐¬⸗\xad])(\s*)|\s*){JOIN}[\s{JOIN}]*")
_BROKEN = re.compile(r"([-‐¬⸗\xad])(?<=\w.)[ \t]*\n\s*")
_GAP_IN_WORD = re.compile(rf"(?<=[^\W\d_]){_GAP}+(?=[^\W\d_])")
_LETTERS = re.compile(r"(\d{1,2})?\+? ?(?:letter|char)", re.I)


def chosen(alternatives: Element) -> list[Element]:
    """The original spelling, the correction, the abbreviation, the lemma; else the first reading."""
    children = list(alternatives)
    if alternatives.tag == "subst":
        return children
    if alternatives.tag == "choice":
        return ([child for child in children if child.tag not in _EDITORS] or children)[:1]
    readings = [reading for child in children for reading in (child if child.tag == "rdgGrp" else [child])]
    lemmas = [reading for reading in readings if reading.tag == "lem"]
    if lemmas or "from" in alternatives.attrib or "loc" in alternatives.attrib:  # then the text has its own reading
        return lemmas[:1]
    variants = [reading for reading in readings if reading.tag == "rdg"][:1]
    for variant in variants:
        variant.tag = "lem"
    return variants


def gap_text(attributes: Mapping[str, str]) -> str:
    """A mark for each lost letter; a space for anything longer."""
    size = " ".join(attributes[name] for name in ("quantity", "extent", "unit") if name in attributes)
    if letters := _LETTERS.search(size):
        return LOST_LETTER * min(max(int(letters[1] or 1), 1), 20)
    is_of_unknown_size = size in ("", "unknown") and attributes.get("reason") not in ("sampling", "editorial")
    return _GAP if is_of_unknown_size else " "


def collapse(text: str) -> str:
    """Without the file's indentation. A line's end stays only after a hyphen, where it may break a word."""
    if JOIN in text:
        text = _JOINED.sub(lambda joined: "" if joined[1] is None else "\n", text)
    if _GAP in text:
        text = _GAP_IN_WORD.sub(LOST_LETTER, text).replace(_GAP, " ")
    if "\n" in text and _BROKEN.search(text):
        return " ".join(_BROKEN.sub(rf"\1{JOIN}", text).split()).replace(JOIN, "\n")
    return " ".join(text.split())
