"""Which parts of a corpus are still to be embedded. DuckDB holds the list, so its size costs no memory."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from wordrift.store.segment import Segment

_SAME_PART = 'key, "offset"'


class Entry(NamedTuple):
    """A part of a document, and where it lies in the spool."""

    key: int
    offset: int
    digest: int
    first: int
    words: int
    position: int


_ENTRY = np.dtype([(name, "u8" if name in ("key", "digest") else "i8") for name in Entry._fields])


class Tally(NamedTuple):
    documents: int
    words: int


class Ledger:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._db = connection
        self._db.from_arrow(_table([])).create("incoming")
        self._db.execute('CREATE TABLE known (key UBIGINT, "offset" BIGINT, digest UBIGINT, staged BOOL)')

    def add(self, entries: Sequence[Entry]) -> None:
        self._db.from_arrow(_table(entries)).insert_into("incoming")

    def add_known(self, segment: Segment, *, staged: bool) -> None:
        parts = segment.tables["parts"].select(["key", "offset", "digest"])
        self._db.from_arrow(parts).project(f"*, {staged}").insert_into("known")

    def conflict(self) -> tuple[int | None, int] | None:
        """The spool positions of two parts with one id and different content; None for an indexed one."""
        return self._db.execute(f"""
            WITH both_sides AS (
                SELECT {_SAME_PART}, digest, position FROM incoming
                UNION ALL SELECT {_SAME_PART}, digest, -1 FROM known WHERE NOT staged
            ), clashes AS (
                SELECT {_SAME_PART}, min(position) AS earliest, arg_min(digest, position) AS original
                FROM both_sides GROUP BY ALL HAVING min(digest) != max(digest)
            )
            SELECT nullif(earliest, -1), position FROM incoming JOIN clashes USING ({_SAME_PART})
            WHERE digest != original ORDER BY position LIMIT 1
        """).fetchone()

    def staged_strangers(self) -> int:
        """How many documents in the unfinished work are not in this corpus."""
        return self._count(f"known ANTI JOIN incoming USING ({_SAME_PART}, digest) WHERE staged")

    def already(self, *, staged: bool) -> int:
        return self._count(f"incoming SEMI JOIN (FROM known WHERE staged = {staged}) USING ({_SAME_PART})")

    def repeats(self) -> Iterator[Entry]:
        return self._entries("""
            FROM incoming WHERE "offset" = 0
            QUALIFY row_number() OVER (PARTITION BY key ORDER BY position) > 1 ORDER BY position
        """)

    def plan(self) -> Tally:
        self._db.execute(f"""
            CREATE TABLE todo AS FROM incoming ANTI JOIN known USING ({_SAME_PART})
            QUALIFY row_number() OVER (PARTITION BY {_SAME_PART} ORDER BY position) = 1
        """)
        totals = "SELECT count(DISTINCT key), coalesce(sum(words), 0) FROM todo"
        return Tally(*self._db.execute(totals).fetchall()[0])

    def todo(self) -> Iterator[Entry]:
        return self._entries("FROM todo ORDER BY position")

    def across_dates(self, words: int) -> Iterator[Entry]:
        """Parts with about so many words in all, at even steps through the dates."""
        return self._entries(f"""
            FROM todo QUALIFY (row_number() OVER (ORDER BY first, {_SAME_PART}) - 1)
                % greatest(1, sum(words) OVER () // {words}) = 0
            ORDER BY {_SAME_PART}
        """)

    def _count(self, rows: str) -> int:
        return int(self._db.execute(f"SELECT count(DISTINCT key) FROM {rows}").fetchall()[0][0])

    def _entries(self, query: str) -> Iterator[Entry]:
        cursor = self._db.cursor().execute(query)
        while rows := cursor.fetchmany(10_000):
            yield from map(Entry._make, rows)


def _table(entries: Sequence[Entry]) -> pa.Table:
    records = np.array(entries, _ENTRY)
    return pa.table({name: records[name] for name in Entry._fields})
