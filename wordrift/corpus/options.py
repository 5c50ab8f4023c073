"""How to read a corpus. Each field with a help text is the command-line flag of the same name."""

import re
from dataclasses import Field, dataclass, field, fields
from typing import Any

from wordrift.errors import CorpusError

FORMATS = (
    *("csv", "excel", "jsonl", "json", "parquet", "text", "lines", "coha", "conllu", "vertical", "tei"),
    *("html", "epub", "word", "pdf", "alto", "page"),
)
DATE_FORMS = ("years", "excel", "unix", "months", "sessions", "decades", "centuries")
_LONGEST_PATTERN = 1000  # characters


@dataclass(frozen=True)
class ReadOptions:
    input_format: str | None = field(
        default=None,
        metadata={
            "help": "Format of the files, where it is not recognised. 'lines' is one sentence a line.",
            "choices": FORMATS,
        },
    )
    text_column: str | None = field(default=None, metadata={"help": "Column or key that holds the text."})
    date_column: str | None = field(default=None, metadata={"help": "Column, key or attribute that holds the date."})
    id_column: str | None = field(
        default=None, metadata={"help": "Column that holds the document's id, or 'none' to use no column."}
    )
    sheet: str | None = field(default=None, metadata={"help": "Sheet of a workbook to read."})
    encoding: str | None = field(default=None, metadata={"help": "Encoding of the files. [default: detected]"})
    date_order: str | None = field(
        default=None,
        metadata={"help": "Order of day, month and year in 03/04/1905.", "choices": ("dmy", "mdy", "ymd")},
    )
    century: int | None = field(
        default=None,
        metadata={"help": "First year that a two-digit year can mean: 1900 reads 05 as 1905, and 0 as the year 5."},
    )
    date_form: str | None = field(
        default=None,
        metadata={
            "help": "What the dates are, where they leave it open: 1850 may be a year or an Excel day, "
            "1909-10 a month or a session, 1800s a decade or a century.",
            "choices": DATE_FORMS,
        },
    )
    date: tuple[str, ...] = field(
        default=(),
        metadata={"help": "FILE=DATE or FILE=LABEL for a file, folder or pattern. May be repeated."},
    )
    date_pattern: str | None = field(
        default=None, metadata={"help": "Regular expression whose first group is the date in a file's path."}
    )
    metadata_table: str | None = field(
        default=None, metadata={"help": "Table with one row for each file: its name, date and other facts."}
    )
    token_columns: str | None = field(
        default=None, metadata={"help": "Columns of a vertical file, such as word,pos,lemma."}
    )
    language: str | None = None  # a hint for encodings and month names; the command that reads has the flag

    @classmethod
    def flags(cls) -> list[Field[Any]]:
        return [option for option in fields(cls) if "help" in option.metadata]

    def __post_init__(self) -> None:
        for option in fields(self):
            value, choices = getattr(self, option.name), option.metadata.get("choices")
            if choices and value is not None and value not in choices:
                flag = option.name.replace("_", "-")
                raise CorpusError(f'--{flag} is "{value}"; it must be one of {", ".join(choices)}.')
        if self.century is not None and not 0 <= self.century <= 2100:
            raise CorpusError(f"--century is {self.century}; give a year, such as 1900.")
        if self.date_pattern is not None:
            _check_pattern(self.date_pattern)


def _check_pattern(pattern: str) -> None:
    if len(pattern) > _LONGEST_PATTERN:
        raise CorpusError(f"--date-pattern is past the limit of {_LONGEST_PATTERN:,} characters.")
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise CorpusError(f"--date-pattern is not a regular expression: {error}.") from None
