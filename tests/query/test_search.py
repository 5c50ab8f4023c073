import numpy as np
import pytest
from english import MONEY
from samples import speeches

from wordrift.compute.arrays import unit
from wordrift.errors import QueryError
from wordrift.store.reading import cells, neighbours
from wordrift.store.reading.usages import Usages


@pytest.fixture(scope="module")
def large(quick_build, tmp_path_factory):
    folder, documents = tmp_path_factory.mktemp("search"), list(speeches(300))
    quick_build(documents[:200], folder)
    return quick_build(documents, folder, append=True)


def test_exact_search_equals_brute_force(index):
    everything = Usages(index.scope().snapshot, np.arange(index.info().occurrences))
    start = index.usages("plane")[0]
    cosines = unit(everything.vectors()) @ unit(index.vectors("plane")[0])
    assert [hit.id for hit in index.search(usage=start.id, limit=15)] == [
        u.id for u in everything[np.argsort(-cosines)[:15]].records()
    ]


@pytest.mark.parametrize(
    "options", [{}, {"periods": "1990-1991", "where": "genre=news"}, {"words": "other"}, {"words": "same"}]
)
def test_cells_find_what_a_scan_finds(large, monkeypatch, options):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    recalls = []
    for start in large.usages("the")[::150]:
        quick, full = (
            {hit.id for hit in large.search(usage=start.id, limit=10, exact=exact, **options)}
            for exact in (False, True)
        )
        assert len(quick) == 10
        recalls.append(len(quick & full) / 10)
    assert np.mean(recalls) >= 0.95


def test_the_starting_word_is_found_though_its_cells_lie_far_away(large, monkeypatch):
    """As for a minor sense, which shares a cell with the main one."""
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    snapshot, outwards = large.scope().snapshot, cells.Coarse.outwards

    def without_plane(*arguments):
        for batch in outwards(*arguments):
            words = [np.array(Usages(snapshot, rows + snapshot.bases[n]).words) for n, rows in batch]
            yield [(n, rows[own != "plane"]) for (n, rows), own in zip(batch, words, strict=True)]

    monkeypatch.setattr(cells.Coarse, "outwards", without_plane)
    (hit,) = large.search(usage=large.usages("plane")[0].id, limit=1)
    assert (hit.form, hit.similarity) == ("plane", 1)


def test_every_row_is_in_one_cell_and_a_frequent_word_has_its_own(large, monkeypatch):
    monkeypatch.setattr(cells, "_CELL_ROWS", 20)
    monkeypatch.setattr(cells, "_MAX_FLAT_CELLS", 8)
    snapshot = large.scope().snapshot
    segment = snapshot.segments[0]
    built = cells._build(segment, snapshot.settings)
    np.testing.assert_array_equal(np.sort(built.rows), np.arange(segment.entry.rows))
    first, stop = segment.word_rows[segment.find("the") :][:2]
    shares = [((rows >= first) & (rows < stop)).mean() for rows in np.split(built.rows, built.bounds[1:-1])]
    assert set(shares) == {0, 1} and sum(shares) > 8


def test_a_scan_in_chunks_and_threads_finds_the_same(large, monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    start = large.usages("plane")[0].id
    whole = large.search(usage=start, limit=30)
    monkeypatch.setattr(neighbours, "_CHUNK", 37)
    monkeypatch.setattr(neighbours, "_WORTH_SHARING", 0)
    assert [hit.similarity for hit in large.search(usage=start, limit=30)] == [hit.similarity for hit in whole]


def test_a_narrow_filter_returns_all_that_exist(large, monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    hits = large.search(usage=large.usages("plane")[0].id, where="document=speech-7", limit=200)
    assert len(hits) == large.sql("SELECT count(*) AS n FROM occurrences WHERE document = 'speech-7'")[0]["n"]


def test_same_word_other_words_and_date_order(index):
    start = index.usages("river")[0].id
    assert {hit.form for hit in index.search(usage=start, words="same", limit=500)} == {"river"}
    assert not {hit.form for hit in index.search(usage=start, words="other", limit=500)} & {"river", "rivers"}
    nearest = index.search(usage=start, limit=31)
    floor = (nearest[29].similarity + nearest[30].similarity) / 2
    assert index.search(usage=start, limit=100, min_similarity=floor) == nearest[:30]
    dated = index.search(usage=start, sort="date", min_similarity=floor, limit=10, offset=5)
    assert [hit.year for hit in dated] == sorted(hit.year for hit in nearest[:30])[5:15] and dated.total == 30
    assert all(hit.period for hit in nearest)


def test_the_earliest_like_this_has_the_same_sense(real_index):
    """Every river bank is earlier than any that lends money."""
    lending = "The [bank] approved the loan."
    for words in ("same", "any"):
        found = real_index.search(lending, words=words, sort="date", limit=200)
        assert len(found) >= 8 and {hit.sentence for hit in found} <= set(MONEY)
    assert real_index.search(lending, sort="date", limit=1) == found[:1]
    assert real_index.search(lending, sort="date", periods="1850-1859") == []


@pytest.mark.parametrize("query", ["the plane was late", "[the] [plane]", None])
def test_a_sentence_needs_one_marked_word(index, query):
    with pytest.raises(QueryError, match=r"\[plane\]"):
        index.search(query)


def test_a_word_finds_its_like_in_a_period_that_lacks_it(index):
    assert {hit.period for hit in index.search("plane", where="document=speech-0", limit=None)} == {"1850s"}
    assert {hit.document for hit in index.search("runway", where="document=speech-0")} == {"speech-0"}
