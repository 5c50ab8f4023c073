"""How to read a corpus. Each field is the command-line flag of the same name."""

from dataclasses import dataclass, field, fields

from wordrift.errors import CorpusError

FORMATS = ("csv", "excel", "jsonl", "json", "parquet", "text", "lines", "coha", "conllu", "vertical", "tei")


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
    encoding: str | None = field(
        default=None, metadata={"help": "Encoding, where it is not UTF-8, UTF-16 or Windows-1252."}
    )
    date_order: str | None = field(
        default=None,
        metadata={"help": "Order of day, month and year in 03/04/1905.", "choices": ("dmy", "mdy", "ymd")},
    )
    century: int | None = field(
        default=None, metadata={"help": "First year that a two-digit year can mean: 1900 reads 05 as 1905."}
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

    def __post_init__(self) -> None:
        for option in fields(self):
            value, choices = getattr(self, option.name), option.metadata.get("choices")
            if choices and value is not None and value not in choices:
                flag = option.name.replace("_", "-")
                raise CorpusError(f'--{flag} is "{value}"; it must be one of {", ".join(choices)}.')
        if self.century is not None and not 100 <= self.century <= 2100:
            raise CorpusError(f"--century is {self.century}; give a year, such as 1900.")
