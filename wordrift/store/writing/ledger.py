"""A corpus's documents beside those of an index. DuckDB holds both lists, so their size costs no memory."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from wordrift.store.segment import Segment
from wordrift.store.writing.tables import PARTS


class Naming(IntEnum):
    """Where a document's id comes from."""

    GIVEN = 0
    PATH = 1
    CONTENT = 2


class Entry(NamedTuple):
    """A part of a document, and where it lies in the spool."""

    key: int
    offset: int
    digest: int
    first: int
    words: int
    position: int
    document: int  # the position of the document's first part
    naming: int
    former: int  # the key under which a format 1 index may hold its text


class Arrival(NamedTuple):
    """A document of the corpus."""

    document: int
    first: int
    facts: int  # a hash of its metadata


class Indexed(NamedTuple):
    """A document of the index, and where its first part lies."""

    id: str
    first: int
    facts: int
    segment: int
    part: int


class Tally(NamedTuple):
    documents: int
    words: int


_ENTRY = np.dtype([(name, "u8" if name in ("key", "digest", "former") else "i8") for name in Entry._fields])
_ENTRY_COLUMNS = ", ".join(f'"{name}"' for name in Entry._fields)
_ARRIVAL = "(arrivals.document, arrivals.first, arrivals.facts)"
_INDEXED = "(indexed.id, indexed.first, indexed.facts, indexed.segment, indexed.part)"
_SAME_PART = 'key, "offset"'
_CONTENT = 'bit_xor(hash(xor(digest, "offset"::UBIGINT)))'  # of a document's dates and whole text
_FACTS = """coalesce(list_bit_xor(
    [hash(cell.key || chr(0) || cell.value) FOR cell IN map_entries(metadata) IF cell.key NOT IN $ignored::TEXT[]]
), 0)"""
# An index does not record where its ids came from, but their shape tells.
_NAMING = f"""CASE WHEN regexp_full_match(id, '[0-9a-f]{{16}}(-[0-9]+)?') THEN {Naming.CONTENT:d}
    WHEN contains(id, '/') THEN {Naming.PATH:d} ELSE {Naming.GIVEN:d} END"""
_SCHEMA = """
CREATE TABLE incoming (
    key UBIGINT, "offset" BIGINT, digest UBIGINT, first BIGINT, words BIGINT, position BIGINT, document BIGINT,
    naming TINYINT, former UBIGINT, facts UBIGINT
);
CREATE TABLE known (
    key UBIGINT, "offset" BIGINT, digest UBIGINT, first BIGINT, id TEXT, facts UBIGINT, segment BIGINT, part BIGINT
);
CREATE TABLE staged (key UBIGINT, "offset" BIGINT, digest UBIGINT);
"""
_DOCUMENTS = f"""
CREATE TABLE arrivals AS SELECT document, key, naming, former, first, facts, content FROM incoming
    JOIN (SELECT document, {_CONTENT} AS content FROM incoming GROUP BY document) USING (document)
    WHERE position = document;
CREATE TABLE indexed AS SELECT id, key, {_NAMING} AS naming, first, facts, content, segment, part FROM known
    JOIN (SELECT key, {_CONTENT} AS content, min("offset") AS "offset" FROM known GROUP BY key) USING ({_SAME_PART});
CREATE VIEW unknown AS FROM arrivals ANTI JOIN indexed USING (key);
CREATE VIEW absent AS FROM indexed ANTI JOIN arrivals USING (key);
"""


class Ledger:
    """First `add` the parts and `compare` them with an index, then settle their ids, then `plan`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, ignored_columns: Sequence[str] = ()) -> None:
        self._db, self._ignored = connection, {"ignored": list(ignored_columns)}
        self._db.execute(_SCHEMA)

    def add(self, entries: Sequence[Entry], metadata: Sequence[Mapping[str, str]]) -> None:
        records = np.array(entries, _ENTRY)
        columns = {name: records[name] for name in Entry._fields}
        self._db.register("batch", pa.table(columns | {"metadata": pa.array(metadata, PARTS.field("metadata").type)}))
        self._db.execute(f"INSERT INTO incoming SELECT {_ENTRY_COLUMNS}, {_FACTS} FROM batch", self._ignored)

    def compare(self, segments: Sequence[Segment]) -> None:
        for number, segment in enumerate(segments):
            parts = segment.table("parts")
            self._db.register("batch", parts.append_column("part", pa.array(np.arange(len(parts)))))
            columns = f"{_SAME_PART}, digest, first, id, {_FACTS}, {number}, part"
            self._db.execute(f"INSERT INTO known SELECT {columns} FROM batch", self._ignored)
        self._db.execute(_DOCUMENTS)

    def add_staged(self, segment: Segment) -> None:
        self._db.from_arrow(segment.table("parts").select(["key", "offset", "digest"])).insert_into("staged")

    def rekey(self, keys: Mapping[int, int]) -> None:
        """Give documents of the corpus the keys of other ids."""
        columns = {"document": pa.array(keys, pa.int64()), "new": pa.array(keys.values(), pa.uint64())}
        self._db.register("batch", pa.table(columns))
        for table in ("incoming", "arrivals"):
            self._db.execute(f"UPDATE {table} SET key = new FROM batch WHERE {table}.document = batch.document")

    def forget(self, keys: Sequence[int]) -> None:
        """Plan as if the index did not have these documents."""
        self._db.register("batch", pa.table({"key": pa.array(keys, pa.uint64())}))
        self._db.execute("DELETE FROM known WHERE key IN (FROM batch)")

    def same_texts(self) -> Iterator[tuple[list[Arrival], list[Indexed]]]:
        """Documents without ids that share their dates and text, where that leaves in doubt which is which."""
        query = f"""
            WITH doubtful AS (
                SELECT content FROM arrivals GROUP BY content HAVING min(facts) != max(facts)
                UNION SELECT content FROM arrivals
                    ANTI JOIN indexed USING (key, content, facts) SEMI JOIN indexed USING (content)
            ), new AS (
                SELECT content, list({_ARRIVAL} ORDER BY document) AS documents FROM arrivals
                SEMI JOIN doubtful USING (content) WHERE naming = {Naming.CONTENT:d} GROUP BY content
            ), old AS (
                SELECT content, list({_INDEXED} ORDER BY length(id), id) AS documents FROM indexed
                SEMI JOIN doubtful USING (content) WHERE naming = {Naming.CONTENT:d} GROUP BY content
            )
            SELECT new.documents, old.documents FROM new LEFT JOIN old USING (content)
        """
        for arrivals, indexed in self._rows(query):
            yield list(map(Arrival._make, arrivals)), list(map(Indexed._make, indexed or ()))

    def share_of_indexed_texts(self, naming: Naming) -> float:
        """Of the corpus's documents with such ids, the share whose dates and text the index has."""
        query = f"SELECT avg((content IN (SELECT content FROM indexed))::INT) FROM arrivals WHERE naming = {naming:d}"
        return float(next(self._rows(query))[0] or 0)

    def has_indexed_ids(self, naming: Naming) -> bool:
        return self._count(f"arrivals SEMI JOIN indexed USING (key) WHERE naming = {naming:d}") > 0

    def has_unknown_ids(self) -> bool:
        return self._count("unknown") > 0

    def moved_files(self) -> Iterator[tuple[Arrival, Indexed]]:
        """Files with new paths, each paired with an indexed one of the same dates and text that the corpus lacks."""
        numbered = "SELECT *, row_number() OVER (PARTITION BY content ORDER BY {}) AS turn FROM {} WHERE naming = {:d}"
        return self._pairs(f"""
            ({numbered.format("document", "unknown", Naming.PATH)}) arrivals
            JOIN ({numbered.format("id", "absent", Naming.PATH)}) indexed USING (content, turn)
        """)

    def unknown(self, naming: Naming) -> Iterator[Arrival]:
        """The corpus's documents whose ids the index lacks, and their dates and text too."""
        query = f"""
            SELECT {_ARRIVAL} FROM unknown arrivals ANTI JOIN indexed USING (content)
            WHERE naming = {naming:d} ORDER BY document
        """
        return (Arrival._make(row) for (row,) in self._rows(query))

    def absent(self, naming: Naming) -> Iterator[Indexed]:
        """The index's documents whose ids the corpus lacks. Those of a date that has new documents come first."""
        query = f"""
            SELECT {_INDEXED} FROM absent indexed WHERE naming = {naming:d}
            ORDER BY first NOT IN (SELECT first FROM unknown), id
        """
        return (Indexed._make(row) for (row,) in self._rows(query))

    def with_other_text(self) -> Iterator[tuple[Arrival, Indexed]]:
        return self._pairs("arrivals JOIN indexed USING (key) WHERE arrivals.content != indexed.content")

    def with_other_metadata(self) -> Iterator[tuple[Arrival, Indexed]]:
        return self._pairs("arrivals JOIN indexed USING (key, content) WHERE arrivals.facts != indexed.facts")

    def clash(self) -> tuple[int, int] | None:
        """Two documents of the corpus with one id and other text or dates."""
        return self._db.execute("""
            WITH clashes AS (
                SELECT key, min(document) AS earliest, arg_min(content, document) AS original
                FROM arrivals GROUP BY key HAVING min(content) != max(content)
            )
            SELECT earliest, document FROM arrivals JOIN clashes USING (key)
            WHERE content != original ORDER BY document LIMIT 1
        """).fetchone()

    def drop_repeats(self) -> Iterator[int]:
        """Drop the documents whose id came earlier in the corpus, and return them."""
        self._db.execute("""
            CREATE TABLE repeats AS SELECT document FROM arrivals
                QUALIFY row_number() OVER (PARTITION BY key ORDER BY document) > 1;
            DELETE FROM arrivals WHERE document IN (FROM repeats);
            DELETE FROM incoming WHERE document IN (FROM repeats);
        """)
        return (document for (document,) in self._rows("FROM repeats ORDER BY document"))

    def drop_read_anew(self, *, only_with_new_ids: bool) -> list[str]:
        """Drop the documents that the index holds as format 1 read them, and return their ids there."""
        self._db.execute(f"""
            CREATE TABLE read_anew AS SELECT id, key FROM {"absent" if only_with_new_ids else "indexed"}
                ANTI JOIN arrivals USING (key, content) WHERE key IN (SELECT former FROM arrivals);
            DELETE FROM arrivals WHERE former IN (SELECT key FROM read_anew);
            DELETE FROM incoming WHERE former IN (SELECT key FROM read_anew);
            DELETE FROM indexed WHERE key IN (SELECT key FROM read_anew);
        """)
        return [name for (name,) in self._rows("SELECT id FROM read_anew ORDER BY id")]

    def staged_strangers(self) -> int:
        """How many documents in the unfinished work are not in this corpus."""
        return self._count(f"staged ANTI JOIN incoming USING ({_SAME_PART}, digest)")

    def already(self, *, staged: bool) -> int:
        return self._count(f"incoming SEMI JOIN {'staged' if staged else 'known'} USING ({_SAME_PART})")

    def plan(self) -> Tally:
        self._db.execute(f"""
            CREATE TABLE todo AS SELECT {_ENTRY_COLUMNS} FROM incoming
            ANTI JOIN known USING ({_SAME_PART}) ANTI JOIN staged USING ({_SAME_PART})
        """)
        return Tally(*next(self._rows("SELECT count(DISTINCT key), coalesce(sum(words), 0) FROM todo")))

    def incoming(self) -> Iterator[Entry]:
        return map(Entry._make, self._rows(f"SELECT {_ENTRY_COLUMNS} FROM incoming ORDER BY position"))

    def todo(self) -> Iterator[Entry]:
        return map(Entry._make, self._rows("FROM todo ORDER BY position"))

    def across_dates(self, words: int) -> Iterator[Entry]:
        """Parts with about so many words in all, at even steps through the dates."""
        query = f"""
            FROM todo QUALIFY (row_number() OVER (ORDER BY first, {_SAME_PART}) - 1)
                % greatest(1, sum(words) OVER () // {words}) = 0
            ORDER BY {_SAME_PART}
        """
        return map(Entry._make, self._rows(query))

    def _count(self, rows: str) -> int:
        return int(next(self._rows(f"SELECT count(DISTINCT key) FROM {rows}"))[0])

    def _pairs(self, source: str) -> Iterator[tuple[Arrival, Indexed]]:
        for arrival, indexed in self._rows(f"SELECT {_ARRIVAL}, {_INDEXED} FROM {source} ORDER BY document"):
            yield Arrival._make(arrival), Indexed._make(indexed)

    def _rows(self, query: str) -> Iterator[tuple[Any, ...]]:
        cursor = self._db.cursor().execute(query)
        while rows := cursor.fetchmany(10_000):
            yield from rows
