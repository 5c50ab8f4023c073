"""Each segment's rows as DuckDB tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np
import pyarrow as pa

if TYPE_CHECKING:
    from wordrift.store.writing.tables import Tables


def occurrences_query(schema: str = "", documents: str = "documents") -> str:
    return f"""
        SELECT f.word, f.form, nullif(f.lemma, '') AS lemma, nullif(f.pos, '') AS pos,
               d.decade, d.year, d.first_day, d.last_day, d.id AS document, d.metadata,
               s.text AS sentence, u.start::BIGINT AS start, u.start + f.length AS "end",
               s."offset" + u.start AS "offset", u.rowid AS vector
        FROM {schema}usages u
        JOIN {schema}forms f ON f.rowid = u.form
        JOIN {schema}sentences s ON s.rowid = u.sentence
        JOIN {documents} d ON d.rowid = s.part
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


def quoted(path: Path) -> str:
    return "'" + str(path.absolute()).replace("'", "''") + "'"


def write_database(path: Path, tables: "Tables") -> None:
    with connect() as connection:
        # An old storage version, which DuckDB 1.x reads too.
        connection.execute(f"ATTACH {quoted(path)} AS segment (STORAGE_VERSION 'v1.2.0', BLOCK_SIZE 16384)")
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
        connection.execute(f"CREATE VIEW occurrences AS {occurrences_query()}")
        connection.execute("CHECKPOINT segment")
