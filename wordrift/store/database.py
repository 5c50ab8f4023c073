"""Each segment's rows as DuckDB tables, and SQL over a whole index."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np
import pyarrow as pa

from wordrift.errors import QueryError
from wordrift.store.segment import DATABASE, Segment

if TYPE_CHECKING:
    from wordrift.store.tables import Tables

_OCCURRENCES = """
CREATE VIEW occurrences AS
SELECT f.word, f.form, nullif(f.lemma, '') AS lemma, nullif(f.pos, '') AS pos,
       d.decade, d.year, d.first_day, d.last_day, d.id AS document, d.metadata,
       s.text AS sentence, u.start::BIGINT AS start, u.start + f.length AS "end",
       s."offset" + u.start AS "offset", u.rowid AS vector
FROM usages u
JOIN forms f ON f.rowid = u.form
JOIN sentences s ON s.rowid = u.sentence
JOIN documents d ON d.rowid = s.part
"""


@contextmanager
def connect(scratch: Path | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "memory_limit": "768MB",
        "threads": 4,
        "temp_directory": str(scratch or ""),
    }
    try:
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(str(error)) from error


def _quoted(path: Path) -> str:
    return "'" + str(path.absolute()).replace("'", "''") + "'"


def write_database(path: Path, tables: "Tables") -> None:
    with connect() as connection:
        # An old storage version, which DuckDB 1.x reads too.
        connection.execute(f"ATTACH {_quoted(path)} AS segment (STORAGE_VERSION 'v1.2.0', BLOCK_SIZE 16384)")
        connection.execute("USE segment")
        year = np.floor_divide(tables.parts["first"].to_numpy(), 10000)
        parts = tables.parts.select(["id", "offset", "first", "last", "precision", "metadata", "words"])
        parts = parts.rename_columns({"first": "first_day", "last": "last_day"})
        for name, table in {
            "documents": parts.append_column("year", pa.array(year)).append_column("decade", pa.array(year // 10 * 10)),
            "sentences": tables.sentences.select(["part", "offset", "text"]),
            "forms": tables.forms,
            "usages": tables.usages,
        }.items():
            connection.from_arrow(table).create(name)
        connection.execute(_OCCURRENCES)
        connection.execute("CHECKPOINT segment")


def run_sql(segments: Sequence[Segment], query: str) -> list[dict[str, Any]]:
    """A user's query, which sees `occurrences` and `documents` across all segments."""
    with tempfile.TemporaryDirectory() as scratch, connect(Path(scratch)) as connection:
        try:
            if [statement.type for statement in connection.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                raise QueryError("Give one SELECT statement. An index cannot be changed through SQL.")
            for number, segment in enumerate(segments):
                connection.execute(f"ATTACH {_quoted(segment.folder / DATABASE)} AS s{number} (READ_ONLY)")
            # The files may be someone else's, and a view in them must not reach beyond them.
            connection.execute("SET enable_external_access = false")
            for view, select in {
                "occurrences": "SELECT * FROM s{}.occurrences",
                "documents": 'SELECT * EXCLUDE ("offset", words) FROM s{}.documents WHERE "offset" = 0',
            }.items():
                union = " UNION ALL ".join(select.format(number) for number in range(len(segments)))
                connection.execute(f"CREATE VIEW {view} AS {union}")
            result = connection.execute(query)
            names = [column[0] for column in result.description or ()]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
        except duckdb.Error as error:
            raise QueryError(str(error)) from None
