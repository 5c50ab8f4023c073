"""Which columns hold the text, the date and the id, going by their usual names."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from wordrift.corpus.dates.column import DateColumn, Heading
from wordrift.corpus.dates.parse import AmbiguousDateError, narrowest
from wordrift.corpus.formats.cells import cell_text, field_name
from wordrift.corpus.model import Date, Origin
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
    r"|download(ed)?|crawl(ed)?|scraped?|digiti[sz]ed|export(ed)?|precision|count|type|format|user|author)\b)"
    rf"(.*\b({_YEAR}|date|datetime|timestamp|pubdate|datum|fecha|dato)\b.*"
    r"|published( at| on)?|created (at|on|utc))",
    "data|created|time|when|period|issued",
)
_ID = _names("id", "(doc|document|text) ?id|identifier", "uid|uuid|guid")
_FORMS_BY_NAME = {"decade": "decades", "century": "centuries", "session": "sessions", "month": "months"}
_ROW_NUMBER = re.compile(r"(unnamed \d+|index|level 0|index level \d+)?")
_HOLDS_YEARS = re.compile(rf"(?!.*\bmonth\b).*\b({_YEAR})\b")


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
    candidates = list(names)
    ranks = (rank for rank, pattern in enumerate(_TEXT) if _matching(candidates, options.text_column, [pattern]))
    return next(ranks, NO_TEXT)


def id_column(names: Sequence[str], options: ReadOptions) -> str | None:
    return next(iter(_matching(names, options.id_column, _ID)), None)


def date_columns(names: Sequence[str], options: ReadOptions) -> list[str]:
    return _matching(names, options.date_column, _DATE)


def listed(names: Iterable[str], separator: str = ", ") -> str:
    shown = [f'"{name[:40]}"' for name in names]
    if len(shown) > 12:
        shown[12:] = ["..."]
    return " ".join(separator.join(shown).split())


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

        candidates = {
            name: DateColumn(partial(values, name), _options_for(name, options), _heading(name, options))
            for name in date_columns(names, options)
        }
        self._columns = {name: column for name, column in candidates.items() if column.holds_dates()}
        self.names = list(self._columns)

    def has_only_bare_years(self) -> bool:
        return bool(self.names) and all(column.has_bare_years() for column in self._columns.values())

    def origin(self, record: Record, table: str = "") -> Origin:
        written = next(filter(None, (cell_text(record.get(name)) for name in self.names)), "")
        noun = "column" if len(self.names) == 1 else "columns"
        return Origin(f"the {noun} {listed(self.names, ' and ')}{table}", written)

    def of(self, record: Record, source: str) -> Date | None:
        found: dict[str, Date] = {}
        doubt = None
        for name, column in self._columns.items():
            try:
                if date := column.parse(cell_text(record.get(name))):
                    found[name] = date
            except AmbiguousDateError as error:
                doubt = error
        if len(found) == 1:
            return found.popitem()[1]
        if found:
            if date := narrowest(_whole_decade(name, date) for name, date in found.items()):
                return date
            values = " but ".join(f'"{name}" is {cell_text(record[name])}' for name in found)
            raise CorpusError(f"{source}: {values}. Choose the date with --date-column.")
        if doubt:
            raise CorpusError(f"{source}: {doubt}")
        return None

    def why_not(self, record: Record) -> str:
        values = [text for name in self.names if (text := cell_text(record.get(name)))]
        return f"{listed(values[:1])} is not a date" if values else "it has no date"


def _options_for(name: str, options: ReadOptions) -> ReadOptions:
    """A column's name may say what 1800s is."""
    forms = (form for word, form in _FORMS_BY_NAME.items() if word in _words(name).split())
    return replace(options, date_form=options.date_form or next(forms, None))


def _heading(name: str, options: ReadOptions) -> Heading:
    words = _words(name)
    if _HOLDS_YEARS.match(words):
        return Heading.YEARS
    if options.date_column is not None:
        return Heading.CHOSEN
    if _DATE[0].fullmatch(words):
        return Heading.STAMPS if words == "timestamp" else Heading.DATES
    return Heading.TIME if words == "time" else Heading.VAGUE


def _whole_decade(name: str, date: Date) -> Date:
    """The decade 1850 holds the year 1855."""
    year = date.first // 10000
    is_decade = "decade" in _words(name) and date.precision == "year" and year % 10 == 0
    return Date.years(year, year + 9) if is_decade else date
