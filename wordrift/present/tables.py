"""A result's table as a CSV, Parquet or LaTeX file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordrift.errors import WordriftError
from wordrift.present.output import write_csv
from wordrift.query.results import rows_of
from wordrift.store.outputs import Outputs

Rows = Sequence[dict[str, Any]]


def save_table(result: Any, path: Path, outputs: Outputs) -> None:
    with outputs.writing(path) as (draft,):
        if path.suffix.lower() == ".tex":
            from wordrift.present.latex import latex  # which loads the clusters

            draft.write_text(latex(result), encoding="utf-8")
        else:
            write_table(rows_of(result), draft, path.suffix)


def write_table(rows: Rows, path: Path, suffix: str) -> None:
    if suffix.lower() == ".parquet":
        _write_parquet(rows, path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            write_csv(rows, file)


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
