"""Exports of LexisNexis and Nexis Uni: many articles in one file, each between fields about it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wordrift.corpus.dates.parse import AmbiguousDateError, parse_date
from wordrift.corpus.model import Date

# LexisNexis numbers each article, and Nexis Uni closes each.
_NUMBER = re.compile(
    r"^[ \t]*(?:\d+ (?:of|von|de|van|di) \d+ DO[CK]UMENT\w{0,2}|Do[ck]ument \d+ (?:of|von|de|van) \d+)[ \t]*$", re.M
)
_CLOSE = re.compile(r"^[ \t]*(?:End of Document|Ende des Dokuments|Fin du document)[ \t]*$", re.M)
_BODY = re.compile(r"^[ \t]*Body[ \t]*$", re.M)
_AFTER_BODY = re.compile(r"^[ \t]*(?:(?:Classification|Graphic)[ \t]*$|Load-Date:)", re.M)
# Only known names, because a transcript's "SMITH: Yes." is text.
_LEADING = "byline section length dateline highlight source series autor rubrik länge auteur rubrique longueur"
_TRAILING = (
    "load-date language publication-type pub-type journal-code document-type type graphic subject geographic person "
    "organization company ticker industry country state city url correction correction-date distribution notes "
    "update sprache publikationstyp zeitungs-code grafik date-chargement langue type-publication"
)
_FIELD = re.compile(rf"^[ \t]*({'|'.join(f'{_LEADING} {_TRAILING}'.split())}):\s*(.*)", re.I | re.M)
_KEPT = {"byline", "section", "dateline", "language", "publication-type"}
_DATE = re.compile(r"(?:[^\W\d]+,? )?((?:\d\d?\.? (?:de )?)?[^\W\d]+\.?,? (?:de |\d\d?, ?)?\d{4})\b")
_BLANK_LINE = re.compile(r"\n\s*\n")
_CENTRED = " " * 4


class Article(NamedTuple):
    date: Date | None
    text: str  # with the headline
    metadata: dict[str, str]


def is_nexis(text: str) -> bool:
    head = text[: 1 << 16]
    # Every text file passes here, so the patterns are tried only where they may match.
    if any(word in head for word in ("DOCUMENT", "DOKUMENT", "Document ", "Dokument ")) and _NUMBER.search(head):
        return _FIELD.search(head) is not None
    return "Body" in head and bool(
        _BODY.search(head) and _FIELD.search(head) and (_CLOSE.search(text) or "Length:" in head)
    )


def articles(text: str) -> Iterator[Article]:
    """What comes before the first is the export's cover page."""
    text = text.replace("\xa0", " ")
    if _NUMBER.search(text):
        return map(_numbered_article, _NUMBER.split(text)[1:])
    return (_closed_article(article) for article in _CLOSE.split(text) if article.strip())


def _numbered_article(article: str) -> Article:
    """The publication, date and edition are centred. The headline, fields and text follow."""
    paragraphs = [paragraph.strip("\n") for paragraph in _BLANK_LINE.split(article) if paragraph.strip()]
    dates = map(_issue_date, paragraphs[:5])
    place, date = next(((place, date) for place, date in enumerate(dates) if date), (0, None))
    metadata = {"publication": paragraphs[place - 1]} if place else {}
    texts: list[str] = []
    has_body = has_fields = False
    rest = iter(paragraphs[place + 1 :])
    for paragraph in rest:
        field = _FIELD.match(paragraph)
        if field and field[1].isupper():
            metadata |= _fields(paragraph)
            has_fields = True
            if has_body and field[1].lower() in _TRAILING.split():
                metadata |= _fields("\n".join(rest))
        elif paragraph.startswith(_CENTRED) and (not (texts or has_fields) or paragraph.split()[0] == "Copyright"):
            continue
        else:
            if not texts and not has_fields:
                metadata["title"] = paragraph
            has_body = has_fields or bool(texts)
            texts.append(paragraph.strip())
    return _article(date, texts, metadata)


def _issue_date(paragraph: str) -> Date | None:
    """A headline too may start with a month and year, but it is not centred."""
    date = next(filter(None, map(_date, paragraph.split("\n"))), None)
    return date if date and (date.precision == "day" or paragraph.startswith(_CENTRED)) else None


def _closed_article(article: str) -> Article:
    """The headline, the publication and the date have a line each. The text follows "Body"."""
    head, body = [*_BODY.split(article, 1), ""][:2]
    fields = _FIELD.search(head)
    lines = [line.strip() for line in head[: fields.start() if fields else None].split("\n") if line.strip()]
    dates = [(place, date) for place, line in enumerate(lines) if (date := _date(line))]
    place, date = dates[-1] if dates else (0, None)
    metadata = dict(zip(("publication", "title"), reversed(lines[:place]), strict=False))
    text, trailer = [*_AFTER_BODY.split(body, 1), ""][:2]
    return _article(date, [metadata.get("title", ""), text.strip()], metadata | _fields(head) | _fields(trailer))


def _article(date: Date | None, texts: list[str], metadata: dict[str, str]) -> Article:
    plain = {name: " ".join(value.split()) for name, value in metadata.items()}
    return Article(date, "\n\n".join(filter(None, texts)), plain)


def _fields(text: str) -> dict[str, str]:
    fields = {name.lower().replace("-", "_"): value for name, value in _FIELD.findall(text) if name.lower() in _KEPT}
    if "section" in fields:
        fields["section"] = fields["section"].partition(";")[0]  # the page follows
    return fields


def _date(line: str) -> Date | None:
    """A weekday may come before it, and anything after."""
    found = _DATE.match(line.strip())
    try:
        return parse_date(found[1]) if found else None
    except AmbiguousDateError:
        return None
