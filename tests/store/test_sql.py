import pytest
from samples import speeches

from wordrift.errors import QueryError


def test_sql_sees_the_index_and_nothing_else(index):
    wanted = "word = 'plane' AND metadata['genre'] = 'news'"
    query = f"SELECT decade, count(*) AS n FROM occurrences WHERE {wanted} GROUP BY 1 ORDER BY 1"
    assert index.sql(query) == [{"decade": 1850, "n": 30}, {"decade": 1990, "n": 30}]
    for query in (f"FROM read_text('{index.path}/manifest.json')", "DELETE FROM s0.usages", "DETACH s0; SELECT 1", ""):
        with pytest.raises(QueryError):
            index.sql(query)


def test_columns_that_share_a_name_all_arrive(index):
    assert index.sql("SELECT 1 AS n, 2 AS n, 3 AS n_1, 4 AS n") == [{"n": 1, "n_2": 2, "n_1": 3, "n_3": 4}]


@pytest.mark.parametrize("query", ["SELECT 'caf\udce9'", "SELECT 'caf'\0 WHERE false"])
def test_a_bad_byte_in_a_query_is_named(index, query):
    with pytest.raises(QueryError, match=r"Character 1[23] of the query"):
        index.sql(query)


def test_usages_are_numbered_across_segments_and_excluded_ones_left_out(quick_build, own_index):
    quick_build(speeches(42), own_index.path, append=True)
    total = own_index.info().occurrences
    counts = "count(DISTINCT vector) AS vectors, count(DISTINCT (segment, segment_row)) AS places"
    found = own_index.sql(f"SELECT {counts}, count(DISTINCT segment) AS segments FROM occurrences")
    assert found == [{"vectors": total, "places": total, "segments": 2}] and not found.notes
    excluded = own_index.usages("plane", where="document=speech-41")[0].id
    own_index.exclude(excluded)
    found = own_index.sql("SELECT count(*) AS n FROM occurrences WHERE word = 'plane'")
    assert found == [{"n": len(own_index.usages("plane"))}] == [{"n": 125}] and "1 excluded" in found.notes[0]
    assert own_index.sql("""SELECT document || ':' || "offset" AS id FROM excluded""") == [{"id": excluded}]
