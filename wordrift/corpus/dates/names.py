"""Dates in the names of files and folders. A number is a year only if the same place in the other names holds years."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from wordrift.corpus.dates.column import DateColumn, Heading
from wordrift.corpus.dates.evidence import CLOCK_TIME, FIRST_ANNUAL, form_of_hundreds, too_many
from wordrift.corpus.dates.name_numbers import (
    COUNTING_WORDS,
    DOCUMENT_WORDS,
    SIGNED_YEAR,
    Name,
    Number,
    Slot,
    bare_numbers,
    long_numbers,
    slot_keys,
    without,
    without_times,
)
from wordrift.corpus.dates.parse import (
    HUNDREDS,
    PRINT_ERA,
    AmbiguousDateError,
    dates_in_name,
    is_date_name,
    narrowest,
    parse_date,
)
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.model import Date
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

_YEAR_WITH_ERA = re.compile(r"(?<![^\W_])(?:\d{1,4}[_ ]?(?:BCE?|CE|AD)|AD[_ ]\d{1,4})(?![^\W_])")
# Project Gutenberg's, with its mark for the format, and arXiv's.
_CATALOGUE_NUMBER = re.compile(r"pg\d+|\d+(-[08h]|\.txt)|\d\d(0[1-9]|1[0-2])\.(\d{5}|0\d{3})(v\d+)?")
_NESTED_DAY = re.compile(r"/(\d{4}/\d\d/\d\d)/")
_ADVICE = r"Say where the date is, as in --date-pattern '(\d{4})', or use --date or --metadata-table."


class NameDates:
    """The dates that the paths of a corpus's files give."""

    def __init__(self, files: Sequence[CorpusFile], options: ReadOptions) -> None:
        self._options = options
        self._paths = [(file.location, file.folders) for file in files]  # not the files, which keep their first bytes

    def of(self, file: CorpusFile) -> Date | None:
        if self._options.date_pattern is not None:
            return self._from_pattern(file)
        own, *folders = _names(file)
        # In 1905/1115.txt, 1115 is a day or a time.
        is_modern = any(is_date_name(folder.text) and _modern_dates(folder.text) for folder in folders)
        dates = self._dates(own, file.label, PRINT_ERA if is_modern else 0)
        named_by_file = bool(dates)
        for folder in folders:
            if not dates and _CATALOGUE_NUMBER.fullmatch(own.text) and folder.text in re.findall(r"\d+", own.text):
                continue  # 1952/pg1952.txt
            above = self._dates(folder, file.label)
            if any(date.precision == "day" for date in above) and self._is_time(own):
                dates = []
            # A folder such as export_2024 dates only the files that nothing nearer dates.
            if is_date_name(folder.text) or not dates or (named_by_file and self._follows_document_word(own)):
                dates += above
        if nested := _NESTED_DAY.search("/".join(["", *file.folders, ""])):
            dates = [] if self._is_time(own) else dates
            dates += filter(None, [parse_date(nested[1])])
        return self._agreed(dates, file)

    def why_not(self, file: CorpusFile) -> str | None:
        """Why what looks like a date in the file's name is none."""
        if self._options.date_pattern is not None:
            return "--date-pattern finds no date in its path"
        if dates_in_name(file.stem) or any(len(number.digits) == 4 for number in bare_numbers(file.stem)):
            return r"its name has a number that seems to be no year (if it is one, say --date-pattern '(\d{4})')"
        return None

    def _agreed(self, dates: list[Date], file: CorpusFile) -> Date | None:
        dates = [date for date in dates if date.first // 10000 >= PRINT_ERA] or dates
        if not dates:
            return None
        date = narrowest(dates)
        if date is None:
            years = " or ".join(dict.fromkeys(str(date.first // 10000) for date in dates))
            raise CorpusError(f"{file.label}: by its path it may be from {years}. {_ADVICE}")
        hundreds = HUNDREDS.search("/".join([*file.folders, file.stem]))
        if hundreds and not self._form_of_hundreds and date == parse_date(hundreds[0], form="centuries"):
            raise CorpusError(
                f'{file.label}: "{hundreds[0]}" may be a decade or a century. '
                "Say which with --date-form decades or centuries."
            )
        return date

    def _dates(self, name: Name, label: str, earliest: int = 0) -> list[Date]:
        text = without_times(name.text)
        if ancient := _dates_with_era(text, label):
            return ancient
        if _CATALOGUE_NUMBER.fullmatch(text) and name.parent not in self._parents_of_parts:
            return []
        for key, long_number in long_numbers(name):
            if key in self._long_serials:
                text = without(text, long_number.start(), long_number[0])
        dates = []
        for number in bare_numbers(name.text):
            if len(number.digits) != 4:
                continue
            same_word, same_place = (self._slots[key] for key in slot_keys(name, number))
            if same_word.is_ancient and (year := parse_date(number.digits)):
                dates.append(year)
            elif int(number.digits) >= earliest and self._is_year(number, same_word, same_place, label):
                continue
            text = without(text, number.start, number.digits)
        if self._form_of_hundreds_in(text) != "decades":
            dates += [date for found in HUNDREDS.finditer(text) if (date := parse_date(found[0], form="centuries"))]
            text = HUNDREDS.sub("#", text)
        return dates + dates_in_name(text)

    def _is_year(self, number: Number, same_word: Slot, same_place: Slot, label: str) -> bool:
        if not number.may_be_year or same_word.is_serial or same_place.is_serial:
            return False
        if number.word in COUNTING_WORDS:
            return number.may_end_a_title and same_place.year_count >= same_word.year_count and not same_word.strays
        after_document_word = number.word in DOCUMENT_WORDS
        if same_word.strays and after_document_word:
            return False
        if same_word.has_telling_strays:
            doubt = f'the number in "{same_word.stray_name}" is not one'
        elif same_word.is_a_run and (after_document_word or min(same_word.years) < FIRST_ANNUAL):
            doubt = "the names are numbered in a row"
        elif same_word.seems_times:
            doubt = "the names may be times of day"
        else:
            return True
        raise CorpusError(f"{label}: {number.digits} may not be a year, since {doubt}. {_ADVICE}")

    def _is_time(self, name: Name) -> bool:
        return any(
            len(number.digits) == 4 and CLOCK_TIME.fullmatch(number.digits) for number in bare_numbers(name.text)
        )

    def _follows_document_word(self, name: Name) -> bool:
        return any(number.may_be_year and number.word in DOCUMENT_WORDS for number in bare_numbers(name.text))

    def _form_of_hundreds_in(self, text: str) -> str | None:
        return self._form_of_hundreds if HUNDREDS.search(text) else "decades"

    @cached_property
    def _form_of_hundreds(self) -> str | None:
        if self._options.date_form in ("decades", "centuries"):
            return self._options.date_form
        return form_of_hundreds(name.text for name in self._all_names())

    def _all_names(self) -> Iterator[Name]:
        seen: set[Name] = set()
        for location, folders in self._paths:
            own, *above = _names(CorpusFile(location, location, folders=folders))
            yield own
            yield from (folder for folder in above if folder not in seen)
            seen.update(above)

    @cached_property
    def _slots(self) -> dict[object, Slot]:
        slots: dict[object, Slot] = defaultdict(Slot)
        for name in self._all_names():
            for number in bare_numbers(name.text):
                same_word, same_place = slot_keys(name, number)
                slots[same_word].add(number, name)
                # Neither "Catch 22" nor "pg1661" says anything of "Emma 1815".
                if len(number.digits) >= 4 and number.word not in COUNTING_WORDS:
                    slots[same_place].add(number, name)
        return slots

    @cached_property
    def _long_serials(self) -> set[object]:
        """Where long numbers are not days: 15230412 is none beside 15234871."""
        strays: Counter[object] = Counter()
        totals: Counter[object] = Counter()
        for name in self._all_names():
            for key, found in long_numbers(name):
                totals[key] += 1
                strays[key] += parse_date(found[0]) is None
        return {key for key, total in totals.items() if too_many(strays[key], total)}

    @cached_property
    def _parents_of_parts(self) -> set[str]:
        """Beside 1905-1.txt, 1905-0.txt is the first text of 1905 and not an e-book."""
        return {name.parent for name in self._all_names() if re.fullmatch(r"\d+-(?![08]$)\d+", name.text)}

    def _from_pattern(self, file: CorpusFile) -> Date | None:
        try:
            return self._pattern_column.parse(self._matched(file))
        except AmbiguousDateError as error:
            raise CorpusError(f"{file.label}: {error}") from None

    def _matched(self, file: CorpusFile) -> str:
        found = re.search(self._options.date_pattern or "", "/".join([*file.folders, file.name]))
        return (found[min(1, found.re.groups)] or "") if found else ""

    @cached_property
    def _pattern_column(self) -> DateColumn:
        def values() -> Iterable[str]:
            return (self._matched(CorpusFile(path, path, folders=folders)) for path, folders in self._paths)

        return DateColumn(values, self._options, Heading.CHOSEN)


def _names(file: CorpusFile) -> list[Name]:
    """The file's own, then its folders' from the innermost."""
    names = [Name(file.location.rpartition(os.sep)[0], file.stem, file.suffix)]
    for depth in reversed(range(len(file.folders))):
        names.append(Name("/".join(file.folders[:depth]), file.folders[depth]))
    return names


def _modern_dates(text: str) -> list[Date]:
    return [date for date in dates_in_name(text) if date.first // 10000 >= PRINT_ERA]


def _dates_with_era(text: str, label: str) -> list[Date]:
    """Beside a modern year the letters may be a code, as for Andorra in AD_25_1970 or for a province in 1905_BC."""
    marked = SIGNED_YEAR.findall(text) or _YEAR_WITH_ERA.findall(text)
    doubtful = [value for value in marked if not value.endswith("BCE") and not value.startswith("-")]
    if doubtful and (modern := _modern_dates(text)):
        for value in doubtful:
            if "_" not in value and parse_date(value) not in modern:
                raise CorpusError(f"{label}: by its path it may be from {value} or {modern[0]}. {_ADVICE}")
        return []
    return [date for value in marked if (date := parse_date(value.replace("_", " ")))]
