"""When a TEI text first appeared, and who wrote it."""

from xml.etree.ElementTree import Element

from wordrift.corpus.dates.parse import AmbiguousDateError, dates_in_name, parse_date
from wordrift.corpus.formats.cells import as_metadata
from wordrift.corpus.model import Date

# Best first. The file's own publicationStmt is never among them: that is the release of the file.
_PLACES = (
    (
        ".//*[@type='firstEdition']//date",
        ".//date[@type='firstEdition']",
        ".//date[@type='firstPublication']",
        ".//sourceDesc//date[@type='first']",
        ".//date[@type='original']",
        ".//event[@type='print']",
    ),
    (".//creation//date", ".//origDate", ".//correspAction[@type='sent']/date", ".//setting/date"),
    (".//sourceDesc//date",),
)
_NOT_THE_WORK = ("author", "editor", "persName", "person", "respStmt", "*[@type='digitalSource']")
_FACTS = {
    "title": ".//titleStmt/title",
    "author": ".//titleStmt/author",
    "language": ".//langUsage/language",
    "genre": ".//textClass//term",
}


def first_publication(header: Element) -> Date | None:
    excluded = {date for parent in _NOT_THE_WORK for date in header.iterfind(f".//{parent}//date")}
    for places in _PLACES:
        elements = [element for place in places for element in header.iterfind(place) if element not in excluded]
        if dates := [date for element in elements if (date := _date(element))]:
            return min(dates)
    return None


def facts(header: Element) -> dict[str, str]:
    found = {name: _text(element) for name, place in _FACTS.items() if (element := header.find(place)) is not None}
    # ELTeC's balance criteria: authorGender, size and so on.
    return as_metadata(found | {element.tag: element.get("key", "") for element in header.iterfind(".//textDesc/*")})


def _text(element: Element) -> str:
    return " ".join(" ".join(element.itertext()).split())


def _date(element: Element) -> Date | None:
    start = element.get("from") or element.get("notBefore")
    end = element.get("to") or element.get("notAfter")
    span = f"{start or end} to {end or start}" if start or end else None
    for value in filter(None, (element.get("when"), element.get("value"), span, _text(element))):
        try:
            date = parse_date(value)
        except AmbiguousDateError:
            date = None
        # Imprints read "London, printed in 1687".
        if date := date or min(dates_in_name(value), default=None):
            return date
    return None
