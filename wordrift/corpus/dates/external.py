"""Dates from outside a file's text: --date, a metadata table, and the names in its path."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from wordrift.corpus.dates.column import DateColumn, Heading
from wordrift.corpus.dates.names import NameDates
from wordrift.corpus.dates.parse import AS_WRITTEN, parse_date
from wordrift.corpus.files import COHA_NAME, CorpusFile, file_keys
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Date, Origin
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

_BY_NAME = Origin("the names of files and folders")


@dataclass(frozen=True)
class DateRule:
    """One --date."""

    pattern: str
    date: Date
    label: str | None

    def covers(self, file: CorpusFile) -> bool:
        pattern = self.pattern.rstrip("/")
        if Path(pattern).exists() and file.path.is_relative_to(Path(pattern).resolve()):
            return True
        pattern = pattern.removeprefix("./")
        paths = [f"/{path}/" for path in (file.label, file.id, file.stem)]
        return any(f"/{pattern}/" in path or fnmatchcase(path, f"*/{pattern}/*") for path in paths)


def date_rules(options: ReadOptions, files: Sequence[CorpusFile]) -> list[DateRule]:
    """Those that cover the fewest files come first, so that an exception holds wherever it is given."""
    patterns = [given.rpartition("=")[0].strip() or "*" for given in options.date]
    values = [given.rpartition("=")[2].strip() for given in options.date]
    labels: dict[str, int] = {}
    sizes: dict[DateRule, int] = {}
    for given, pattern, value, date in zip(options.date, patterns, values, _given_dates(values, options), strict=True):
        if not value:
            raise CorpusError(f'--date "{given}" has no date. Write FILE=1810-1860 or FILE=early.')
        if date is None and re.fullmatch(r"[\d\W]{4,}", value):
            raise CorpusError(f'--date "{given}": "{value}" is not a date.')
        if date is None:
            ordinal = labels.setdefault(value, len(labels) + 1)
            rule = DateRule(pattern, Date.years(ordinal, ordinal)._replace(precision="label"), value)
        else:
            rule = DateRule(pattern, date, None)
        sizes[rule] = sum(map(rule.covers, files))
        if not sizes[rule]:
            raise CorpusError(f'--date "{given}" names no file of the corpus.')
    if labels and any(rule.label is None for rule in sizes):
        raise CorpusError(f'--date mixes dates with labels such as "{next(iter(labels))}". Use one kind.')
    return sorted(sizes, key=sizes.__getitem__)


def _given_dates(values: list[str], options: ReadOptions) -> list[Date | None]:
    """None for a label. A number is the year as it stands, but 1, 2, 3 only count the periods."""
    distinct = list(dict.fromkeys(values))
    if distinct == [str(number) for number in range(1, len(distinct) + 1)]:
        return [None] * len(values)
    column = DateColumn(lambda: values, replace(options, date_form=options.date_form or "years"), Heading.CHOSEN)
    century = AS_WRITTEN if options.century is None else options.century

    def date_of(value: str) -> Date | None:
        if re.fullmatch(r"-?\d{1,2}", value):
            return parse_date(value, century=century)
        return column.parse(value) if len(value) > 2 else None  # c1 is a label, not "circa 1"

    return [date_of(value) for value in values]


class TableRow(Protocol):
    """What a metadata table says of one file or text."""

    @property
    def has_date_text(self) -> bool: ...
    def date(self) -> Date | None: ...
    def origin(self) -> Origin: ...
    def why_undated(self) -> str: ...
    def metadata(self) -> dict[str, str]: ...


class Dater:
    """What is known about one file without reading it."""

    def __init__(
        self,
        file: CorpusFile,
        rules: Sequence[DateRule],
        entries: Mapping[str, TableRow],
        names: NameDates,
        options: ReadOptions,
    ) -> None:
        self._file, self._entries, self._names, self._options = file, entries, names, options
        self._rule = next((rule for rule in rules if rule.covers(file)), None)
        self._entry = next(filter(None, map(entries.get, file_keys(file))), None) if entries else None
        self._coha = COHA_NAME.fullmatch(file.stem)
        self.given = self._rule.date if self._rule else None
        self.origin = Origin("--date" if self.given else "the files' own headers")  # of the latest date

    def date(self, inside: Date | None = None, key: str | None = None) -> Date | None:
        """`inside` is the date that the document itself gives, and `key` its id within the file."""
        if self.given:
            return self.given
        if inside:
            self.origin = Origin("the files' own headers")
            return inside
        entry = self._entry_for(key)
        if entry and (date := entry.date()):
            self.origin = entry.origin()
            return date
        # The table outranks the name even where it says "unknown": 1984.txt may be a title.
        if entry and entry.has_date_text and self._options.date_pattern is None:
            return None
        self.origin = _BY_NAME
        if self._coha and self._options.date_pattern is None:
            return parse_date(self._coha[2])
        return self._names.of(self._file)

    def is_named_as(self, year: int) -> bool:
        """Whether only a number in its path gives it this year."""
        is_guessed = self._options.date_pattern is None and self.date() == Date.years(year, year)
        return is_guessed and self.origin == _BY_NAME

    def lists_documents(self) -> bool:
        """Whether the metadata table has rows for ids inside the file, and none for the file itself."""
        return bool(self._options.metadata_table) and self._entry is None

    def required_date(self) -> Date:
        if date := self.date():
            return date
        raise self.undated()

    def undated(self) -> UnusableFileError:
        if (entry := self._entry) and entry.has_date_text:
            return UnusableFileError(self._file.label, entry.why_undated())
        if reason := self._names.why_not(self._file):
            return UnusableFileError(self._file.label, f"it has no date: {reason}; or use --date or --metadata-table")
        return UnusableFileError(
            self._file.label, "it has no date; put the year in its name, or use --date or --metadata-table"
        )

    def metadata(self, key: str | None = None) -> dict[str, str]:
        metadata = {"genre": self._coha[1].lower()} if self._coha else {}
        if entry := self._entry_for(key):
            metadata |= entry.metadata()
        if self._rule and self._rule.label:
            metadata["period"] = self._rule.label
        return metadata

    def _entry_for(self, key: str | None) -> TableRow | None:
        return (self._entries.get(key.lower()) if key else None) or self._entry
