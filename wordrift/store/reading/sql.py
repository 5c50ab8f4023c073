"""A user's SQL over a whole index."""

import re
import tempfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array
from wordrift.errors import QueryError
from wordrift.store.database import connect, occurrences_query, quoted
from wordrift.store.segment import DATABASE, table_file
from wordrift.store.snapshot import Snapshot

_HEADER_BYTES = 3 * 4096  # DuckDB checks the blocks after its headers itself, as it reads them
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # an undecodable byte on the command line arrives as a surrogate


def run_sql(snapshot: Snapshot, excluded_rows: Array, query: str) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows, and notes on them. The query sees `occurrences`, `excluded` and `documents` across all segments."""
    if bad := _NOT_TEXT.search(query):
        raise QueryError(f"Character {bad.start() + 1} of the query is not UTF-8 text. Check the terminal's encoding.")
    with tempfile.TemporaryDirectory() as scratch, connect(Path(scratch)) as connection:
        try:
            if [statement.type for statement in connection.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                raise QueryError("Give one SELECT statement. An index cannot be changed through SQL.")
            _attach(connection, snapshot)
            views = _views(connection, snapshot, excluded_rows)
            # Each takes milliseconds to make. A query that names none may be asking what there is.
            for name in [name for name in views if name in query.lower()] or views:
                connection.execute(f"CREATE VIEW {name} AS {views[name]}")
            result = connection.execute(query)
            names = _distinct([column[0] for column in result.description or ()])
            rows = [dict(zip(names, row, strict=True)) for row in result.fetchall()]
        except duckdb.Error as error:
            if not isinstance(error, duckdb.ProgrammingError | duckdb.DataError):  # then the query is not at fault
                for segment in snapshot.segments:
                    segment.open_file(DATABASE).check_all()
            raise QueryError(str(error)) from None
    if len(excluded_rows) and "occurrences" in query.lower():
        return rows, [f"Left out of `occurrences`: {len(excluded_rows):,} excluded usages. They are in `excluded`."]
    return rows, []


def _attach(connection: duckdb.DuckDBPyConnection, snapshot: Snapshot) -> None:
    for number, segment in enumerate(snapshot.segments):
        segment.open_file(DATABASE).check(0, _HEADER_BYTES)
        connection.execute(f"ATTACH {quoted(segment.folder / DATABASE)} AS s{number} (READ_ONLY)")
    # The files may be someone else's, and a view in them must not reach beyond them.
    connection.execute("SET enable_external_access = false")


def _views(connection: duckdb.DuckDBPyConnection, snapshot: Snapshot, excluded_rows: Array) -> dict[str, str]:
    """The query behind each view. What they read from memory is registered with the connection."""
    usages, documents = [], []
    for number, segment in enumerate(snapshot.segments):
        parts = f"s{number}.documents"
        if table_file(segment.entry, "parts") != "parts.arrow":  # annotated since its database was written
            metadata = segment.table("parts")["metadata"]
            connection.register(f"s{number}_metadata", pa.table({"part": np.arange(len(metadata)), "new": metadata}))
            parts = f"""(
                SELECT d.* REPLACE (new AS metadata), part AS rowid
                FROM {parts} d JOIN s{number}_metadata ON d.rowid = part
            )"""
        usages.append(f"""
            SELECT * REPLACE (vector + {snapshot.bases[number]} AS vector),
                '{segment.entry.name}' AS segment, vector AS segment_row
            FROM ({occurrences_query(f"s{number}.", parts)})
        """)
        columns = "id, first_day, last_day, precision, metadata, year, decade"
        documents.append(f'SELECT {columns} FROM {parts} WHERE "offset" = 0')
    every_usage = " UNION ALL ".join(usages)
    is_excluded = "false"
    if len(excluded_rows):
        connection.register("excluded_rows", pa.table({"row": excluded_rows}))
        is_excluded = "vector IN (FROM excluded_rows)"
    return {
        "occurrences": f"FROM ({every_usage}) WHERE NOT {is_excluded}",
        "excluded": f"FROM ({every_usage}) WHERE {is_excluded}",
        "documents": " UNION ALL ".join(documents),
    }


def _distinct(names: Sequence[str]) -> list[str]:
    """["word", "n", "word"] -> ["word", "n", "word_1"]"""
    distinct: list[str] = []
    for name in names:
        numbered = (f"{name}_{number}" for number in count(1))
        is_taken = name in distinct
        distinct.append(next(new for new in numbered if new not in (*names, *distinct)) if is_taken else name)
    return distinct
