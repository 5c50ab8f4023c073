"""A result's table as a CSV, Parquet or LaTeX file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordrift.errors import WordriftError
from wordrift.present.output import write_csv
from wordrift.present.terminal import cell
from wordrift.query.results import rows_of
from wordrift.store.outputs import Outputs

Rows = Sequence[dict[str, Any]]

_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # at the start of a row, these would be read as part of the line break
)
_WRAPPED = 40  # characters; a column with a longer cell becomes a paragraph


def save_table(result: Any, path: Path, outputs: Outputs) -> None:
    with outputs.writing(path) as (draft,):
        write_table(rows_of(result), draft, path.suffix)


def write_table(rows: Rows, path: Path, suffix: str) -> None:
    match suffix.lower():
        case ".parquet":
            _write_parquet(rows, path)
        case ".tex":
            path.write_text(latex(rows), encoding="utf-8")
        case _:
            with path.open("w", encoding="utf-8", newline="") as file:
                write_csv(rows, file)


def latex(rows: Rows) -> str:
    """A `tabular` with booktabs rules, without the columns that are empty throughout."""
    columns = {name: values for name, values in _columns(rows).items() if any(map(cell, values))}
    head = [cell(name.replace("_", " ")) for name in columns]
    body = [[cell(value) for value in values] for values in zip(*columns.values(), strict=True)]
    first, *rest = (" & ".join(text.translate(_LATEX) for text in line) + r" \\" for line in [head, *body])
    alignments = "".join(map(_alignment, columns.values())) or "l"
    lines = [rf"\begin{{tabular}}{{{alignments}}}", r"\toprule", first, r"\midrule", *rest, r"\bottomrule"]
    return "\n".join([*lines, "\\end{tabular}\n"])


def _alignment(values: list[Any]) -> str:
    if any(isinstance(value, int | float) for value in values):
        return "r"
    return r"p{0.4\linewidth}" if max(len(cell(value)) for value in values) > _WRAPPED else "l"


def _columns(rows: Rows) -> dict[str, list[Any]]:
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)}


def _write_parquet(rows: Rows, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pa.table(_columns(rows))
    except (pa.ArrowException, OverflowError) as error:
        raise WordriftError(f"This table does not fit Parquet's types: {error}. Export it as CSV.") from None
    with path.open("wb") as file:  # given a name, Arrow would take "s3://..." for an address
        pq.write_table(table, file)
