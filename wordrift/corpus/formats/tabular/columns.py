"""Which columns hold the text, the date and the id, going by their usual names."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial

from wordrift.corpus.dates.parse import AmbiguousDateError, DateColumn, narrowest
from wordrift.corpus.formats.tabular.cells import cell_text, field_name
from wordrift.corpus.model import Date
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

Record = Mapping[str, object]


def _names(*patterns: str) -> list[re.Pattern[str]]:
    """Best first. They match a name in lower case with single spaces between its words."""
    return [re.compile(pattern) for pattern in patterns]


_YEAR = "year|yr|decade|anno|jahr|année|annee|año|jaar|år|pubyear"
_TEXT = _names(
    "text",
    "full ?text|contents?|body|testo|texte|texto|tekst",
    r"(?!.*\b(id|url|type|length|count|size|file|path|name|title|date|year|language|lang|source)\b)"
    r".*\b(text|content|body)\b.*",
    "sentence|context|paragraph|passage|transcript|transcription|speech|utterance|lyrics|selftext|ocr",
    "article|document|doc|message|comment|review|tweet|abstract|quote|quotation|excerpt",
)
SURE_TEXT, NO_TEXT = 1, len(_TEXT)  # ranks; past the first, a name such as "comment" may be mere metadata
_DATE = _names(
    # When the author lived, or when the file was handled, is not when the text was written.
    r"(?!.*\b(birth|born|death|died|modified|updated|edited|scan(ned)?|collected|access(ed)?|retrieved|added"
    r"|download(ed)?|crawl(ed)?|scraped?|digiti[sz]ed|export(ed)?|precision|type|format|user|author)\b)"
    rf"(.*\b({_YEAR}|date|datetime|timestamp|pubdate|datum|fecha|dato)\b.*"
    r"|published( at| on)?|created (at|on|utc))",
    "data|created|time|when|period|issued",
)
_ID = _names("id", "(doc|document|text) ?id|identifier", "uid|uuid|guid")
_ROW_NUMBER = re.compile(r"(unnamed \d+|index|level 0|index level \d+)?")
_HOLDS_YEARS = re.compile(rf"\b({_YEAR})\b")


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """dateCreated, date_created and "Date created" are one name."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_known(name: str, options: ReadOptions) -> bool:
    """Whether a cell looks like the name of a column that matters."""
    words = _words(name)
    given = (options.text_column, options.date_column, options.id_column)
    if any(option and _words(option) == words for option in given):
        return True
    return words.count(" ") < 4 and any(pattern.fullmatch(words) for pattern in (*_TEXT, *_DATE, *_ID))


def is_row_number(name: str) -> bool:
    return bool(_ROW_NUMBER.fullmatch(_words(name)))


def text_column(names: Sequence[str], options: ReadOptions, source: str) -> str | None:
    found = _matching(names, options.text_column, _TEXT)
    if len(found) > 1:
        raise CorpusError(f"{source}: the text may be in {listed(found, ' or ')}. Choose with --text-column.")
    return found[0] if found else None


def text_rank(names: Iterable[str], options: ReadOptions) -> int:
    """How surely one of the names is that of the text: 0 is surest, and NO_TEXT is not at all."""
    listed = list(names)
    ranks = (rank for rank, pattern in enumerate(_TEXT) if _matching(listed, options.text_column, [pattern]))
    return next(ranks, NO_TEXT)


def id_column(names: Sequence[str], options: ReadOptions) -> str | None:
    return next(iter(_matching(names, options.id_column, _ID)), None)


def date_columns(names: Sequence[str], options: ReadOptions) -> list[str]:
    return _matching(names, options.date_column, _DATE)


def listed(names: Iterable[str], separator: str = ", ") -> str:
    shown = [f'"{name[:40]}"' for name in names]
    return " ".join(separator.join(shown[:12] + ["..."] * (len(shown) > 12)).split())


def _matching(names: Sequence[str], given: str | None, usual: list[re.Pattern[str]]) -> list[str]:
    if given is not None:
        return [given] if given in names else [name for name in names if field_name(name) == field_name(given)]
    for pattern in usual:
        if found := [name for name in names if pattern.fullmatch(_words(name))]:
            return found
    return []


class RecordDates:
    """Dates records by all their date columns, which must agree: `year` beside `date` is no ambiguity."""

    def __init__(self, names: Sequence[str], records: Callable[[], Iterable[Record]], options: ReadOptions) -> None:
        def values(name: str) -> Iterable[str]:
            return (cell_text(record.get(name)) for record in records())

        self.names = date_columns(names, options)
        self._parsers = [
            (
                name,
                DateColumn(partial(values, name), options.date_order, options.century, _holds_years(name)).parse,
            )
            for name in self.names
        ]

    def of(self, record: Record, source: str) -> Date | None:
        found: dict[str, Date] = {}
        doubt = None
        for name, parse in self._parsers:
            try:
                if date := parse(cell_text(record.get(name))):
                    found[name] = date
            except AmbiguousDateError as error:
                doubt = error
        if len(found) == 1:
            return found.popitem()[1]
        if found:
            if date := narrowest(found.values()):
                return date
            values = " but ".join(f'"{name}" is {cell_text(record[name])}' for name in found)
            raise CorpusError(f"{source}: {values}. Choose the date with --date-column.")
        if doubt:
            raise CorpusError(f"{source}: {doubt}")
        return None

    def why_not(self, record: Record) -> str:
        values = [text for name in self.names if (text := cell_text(record.get(name)))]
        return f"{listed(values[:1])} is not a date" if values else "it has no date"


def _holds_years(name: str) -> bool:
    return bool(_HOLDS_YEARS.search(_words(name)))
