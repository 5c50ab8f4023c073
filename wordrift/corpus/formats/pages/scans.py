"""ALTO and PAGE, in which OCR and handwriting recognition save a page."""

import re
from collections.abc import Iterable, Iterator

from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.pages.containers import XmlElement, joined, xml_tree
from wordrift.corpus.formats.pages.web import Extract

_MARGINS = ("{*}TopMargin", "{*}BottomMargin")
_FURNITURE = {"header", "footer", "page-number", "catch-word", "signature-mark"}
_CUSTOM_TYPE = re.compile(r"structure \{type:([\w-]+)")  # where Transkribus keeps a region's type
_CLOSING_MARKS = re.compile(r"\W{0,8}$")
_HYPHENS = ("-", "‐", "¬", "⸗", "\xad")


def alto_extract(file: CorpusFile) -> Extract:
    root = xml_tree(joined(file.blocks(), file.label), file.label)
    blocks = (block for block in root.iter("{*}TextBlock") if next(block.iterancestors(*_MARGINS), None) is None)
    return Extract(_text([_alto_line(line) for line in block.iter("{*}TextLine")] for block in blocks), {})


def _alto_line(line: XmlElement) -> str:
    """Where the file gives a broken word whole, that stands at its first part."""
    text = ""
    is_mended = False
    for element in line.iter("{*}String", "{*}HYP"):
        content, whole, part = (element.get(name, "") for name in ("CONTENT", "SUBS_CONTENT", "SUBS_TYPE"))
        if element.tag.endswith("HYP"):
            text += "" if is_mended or text.endswith(_HYPHENS) else "-"
            continue
        is_mended = bool(whole) and part == "HypPart1"
        if whole and part == "HypPart2":
            content = _CLOSING_MARKS.findall(content)[0] if whole[-1].isalnum() else ""
        text += " " + (whole if is_mended else content)
    return text.strip()


def page_extract(file: CorpusFile) -> Extract:
    root = xml_tree(joined(file.blocks(), file.label), file.label)
    order = sorted(root.iter("{*}RegionRefIndexed"), key=_index)
    places = {reference.get("regionRef"): place for place, reference in enumerate(order)}
    regions = sorted(root.iter("{*}TextRegion"), key=lambda region: places.get(region.get("id"), len(places)))
    return Extract(_text(_region_lines(region) for region in regions if not _is_furniture(region)), {})


def _is_furniture(region: XmlElement) -> bool:
    return not _FURNITURE.isdisjoint([region.get("type"), *_CUSTOM_TYPE.findall(region.get("custom", ""))])


def _region_lines(region: XmlElement) -> list[str]:
    """A region, its lines and their words may each repeat the same text."""
    lines = [
        _transcription(line) or " ".join(map(_transcription, line.iterfind("{*}Word")))
        for line in region.iterfind("{*}TextLine")
    ]
    return lines if any(lines) or region.find("{*}TextRegion") is not None else [_transcription(region)]


def _transcription(element: XmlElement) -> str:
    best = min(element.iterfind("{*}TextEquiv"), key=_index, default=None)
    return "" if best is None else str(best.findtext("{*}Unicode", "")).strip()


def _index(element: XmlElement) -> int:
    index = element.get("index", "")
    return int(index) if index.isdecimal() and len(index) < 10 else 0


def _text(blocks: Iterable[list[str]]) -> str:
    return "".join(_paragraphs(blocks)).strip()


def _paragraphs(blocks: Iterable[list[str]]) -> Iterator[str]:
    """A word may be broken at the foot of a column too."""
    for lines in blocks:
        if text := "\n".join(filter(None, lines)):
            yield text + ("\n" if text.endswith(_HYPHENS) else "\n\n")
