"""Dates from outside a file's text: --date, a metadata table, and the names in its path."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from wordrift.corpus.catalogue import COHA_NAME, Entry, file_keys
from wordrift.corpus.dates.parse import PRINT_ERA, dates_in_name, is_date_name, narrowest, parse_date
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Date
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

_NESTED = re.compile(r"/(\d{4}/\d\d/\d\d)/")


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
    rules = []
    sizes: dict[DateRule, int] = {}
    labels: dict[str, int] = {}
    for given in options.date:
        pattern, _, value = (side.strip() for side in given.rpartition("="))
        if not value:
            raise CorpusError(f'--date "{given}" has no date. Write FILE=1810-1860 or FILE=early.')
        date = None if len(value) < 3 else parse_date(value, options.date_order, options.century)
        if date is None and re.fullmatch(r"[\d\W]{4,}", value):
            raise CorpusError(f'--date "{given}": "{value}" is not a date.')
        if date is None:
            year = Date.years(*[labels.setdefault(value, len(labels) + 1)] * 2)
            rules.append(DateRule(pattern or "*", year._replace(precision="label"), value))
        else:
            rules.append(DateRule(pattern or "*", date, None))
        sizes[rules[-1]] = sum(map(rules[-1].covers, files))
        if not sizes[rules[-1]]:
            raise CorpusError(f'--date "{given}" names no file of the corpus.')
    if labels and any(rule.label is None for rule in rules):
        raise CorpusError(f'--date mixes dates with labels such as "{next(iter(labels))}". Use one kind.')
    return sorted(rules, key=sizes.__getitem__)


class Dater:
    """What is known about one file without reading it."""

    def __init__(
        self, file: CorpusFile, rules: Sequence[DateRule], entries: Mapping[str, Entry], options: ReadOptions
    ) -> None:
        self._file, self._entries, self._options = file, entries, options
        self._rule = next((rule for rule in rules if rule.covers(file)), None)
        self._entry = next(filter(None, map(entries.get, file_keys(file))), None) if entries else None
        self._coha = COHA_NAME.fullmatch(file.stem)
        self.given = self._rule.date if self._rule else None

    def date(self, inside: Date | None = None, key: str | None = None) -> Date | None:
        """`inside` is the date that the document itself gives, and `key` its id within the file."""
        entry = self._entry_for(key)
        if date := self.given or inside or (entry and entry.date()):
            return date
        # The table outranks the name even where it says "unknown": 1984.txt may be a title.
        return None if entry and entry.has_date_text and self._options.date_pattern is None else self._from_path()

    def lists_documents(self) -> bool:
        """Whether the metadata table has rows for ids inside the file, and none for the file itself."""
        return bool(self._options.metadata_table) and self._entry is None

    def required_date(self) -> Date:
        if date := self.date():
            return date
        raise self.undated()

    def undated(self) -> UnusableFileError:
        if (entry := self._entry) and entry.has_date_text:
            return UnusableFileError(self._file.label, f"in {entry.source}, {entry.dates.why_not(entry.record)}")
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

    def _entry_for(self, key: str | None) -> Entry | None:
        return (self._entries.get(key.lower()) if key else None) or self._entry

    def _from_path(self) -> Date | None:
        file = self._file
        if self._options.date_pattern is not None:
            return self._from_pattern(self._options.date_pattern)
        if self._coha:
            return parse_date(self._coha[2])
        dates = dates_in_name(file.stem)
        # A folder such as export_2024 dates only the files that nothing nearer dates.
        for folder in reversed(file.folders):
            if is_date_name(folder) or not dates:
                dates += dates_in_name(folder)
        if nested := _NESTED.search("/".join(["", *file.folders, ""])):
            dates += filter(None, [parse_date(nested[1])])
        dates = [date for date in dates if date.first >= PRINT_ERA] or dates
        if not dates:
            return None
        if date := narrowest(dates):
            return date
        years = " or ".join(dict.fromkeys(str(date.first // 10000) for date in dates))
        raise CorpusError(
            f"{file.label}: by its path it may be from {years}. "
            r"Say where the date is, as in --date-pattern '(\d{4})\.txt', or use --metadata-table."
        )

    def _from_pattern(self, pattern: str) -> Date | None:
        try:
            found = re.search(pattern, "/".join([*self._file.folders, self._file.name]))
        except re.error as error:
            raise CorpusError(f"--date-pattern is not a regular expression: {error}.") from None
        value = found and found[min(1, found.re.groups)]
        return parse_date(value, self._options.date_order, self._options.century) if value else None
