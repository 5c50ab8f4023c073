"""HTML as the text that a browser shows, without the site's navigation."""

import re
from typing import NamedTuple

from wordrift.corpus import limits
from wordrift.corpus.formats.pages.containers import XmlElement
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.text.markup import INLINE_TAGS

_NOT_SHOWN = frozenset(
    "head script style template noscript svg math iframe object select textarea button rt rp nav del".split()
)
_INLINE = INLINE_TAGS | {"acronym", "data", "label", "q", "samp", "time"}
# By ARIA role, EPUB type or class.
_FURNITURE = frozenset("navigation contentinfo doc-pagebreak doc-noteref pagebreak noteref pagenum".split())
_HIDING_STYLE = re.compile(r"display\s*:\s*none")
_NOTE_LINKS = ("#footnote-", "#endnote-")  # as mammoth writes a Word note's mark and its way back
_PUBLISHED = ("article:published_time", "datepublished", "citation_publication_date", "dcterms.issued")
_JSON_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_LINE, _PARAGRAPH = "\x01", "\x02"
_SPACE = re.compile(r"[ \t\r\n\f]+")
_BREAKS = re.compile(f" ?[{_LINE}{_PARAGRAPH}][ {_LINE}{_PARAGRAPH}]*")


class Extract(NamedTuple):
    """A file's text, and what the file says about it."""

    text: str
    metadata: dict[str, str]
    published: str = ""  # only where that is the text's date, not the file's


def html_extract(markup: str, label: str) -> Extract:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(), parser)
    # The parser mends what it can, and stops in silence at what it cannot.
    if fatal := parser.error_log.filter_from_fatals():
        if "depth" in fatal[0].message:
            raise limits.too_deep(label)
        raise UnusableFileError(label, f"its HTML cannot be read ({fatal[0].message.strip()})")
    if root is None:
        return Extract("", {})
    facts = {
        (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower(): meta.get("content", "")
        for meta in root.iter("meta")
    }
    metadata = {"title": " ".join(root.findtext(".//title", "").split()), "author": facts.get("author", "")}
    # Where a page marks its main content, the rest is the site's.
    main = root.xpath("(//main | //*[@role='main'])[not(@hidden or ancestor::main or ancestor::*[@role='main'])]")
    for part in main:
        part.tail = None
    text = "".join(map(_shown_text, main or (root, *root.itersiblings())))
    return Extract(_with_breaks(text), metadata, next(filter(None, map(facts.get, _PUBLISHED)), _marked_date(root)))


def _marked_date(root: XmlElement) -> str:
    """By schema.org's datePublished, if the page has only one: a list of articles has many."""
    scripts = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    dates = [*_JSON_DATE.findall(scripts), *root.xpath("//time[@itemprop='datePublished']/@datetime")]
    return str(dates[0]) if len({date[:10] for date in dates}) == 1 else ""


def _shown_text(root: XmlElement) -> str:
    from lxml import etree

    pieces = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            pieces += ["" if element.tag == "br" else _edge(element), _own_text(element.tail, element.getparent())]
        elif _is_left_out(element):
            walk.skip_subtree()
        else:
            is_note_mark = element.tag == "sup" and "".join(element.itertext()).strip("[]() ").isdigit()
            pieces += [" " if is_note_mark else _edge(element), _own_text(element.text, element)]
    return "".join(pieces)


def _own_text(text: str | None, parent: XmlElement) -> str:
    if text and parent is not None and parent.tag == "pre":
        return text.replace("\n", _LINE)
    return text or ""


def _edge(element: XmlElement) -> str:
    if element.tag in _INLINE or element.tag in ("rt", "rp", "del"):
        return ""
    return {"br": _LINE, "img": " ", "script": " "}.get(element.tag, _PARAGRAPH)


def _is_left_out(element: XmlElement) -> bool:
    if element.tag in _NOT_SHOWN:
        return True
    if element.tag == "footer":  # the site's, unless it closes an article or a quotation
        return next(element.iterancestors("article", "section", "main", "blockquote"), None) is None
    if not element.attrib:
        return False
    kinds = " ".join(element.get(name, "") for name in ("role", "epub:type", "class")).split()
    return (
        "hidden" in element.attrib
        or (element.tag not in ("html", "body") and not _FURNITURE.isdisjoint(kinds))
        or _HIDING_STYLE.search(element.get("style", "")) is not None
        or element.get("href", "").startswith(_NOTE_LINKS)
    )


def _with_breaks(text: str) -> str:
    """One <br> ends a line. Two end a paragraph, as the edge of a block does."""

    def line_ends(breaks: re.Match[str]) -> str:
        return "\n" if breaks[0].strip() == _LINE else "\n\n"

    return _BREAKS.sub(line_ends, _SPACE.sub(" ", text)).strip()
