import pytest
from samples import speeches

from wordrift.errors import TooFewUsagesError
from wordrift.query.change import peers
from wordrift.query.change.measuring import methods as change_methods
from wordrift.query.clusters import methods as cluster_methods
from wordrift.query.concreteness.sentences import SCORERS
from wordrift.query.options import CLUSTERERS, CONCRETENESS_METHODS, METHODS


def test_a_changed_word_stands_out_from_a_stable_one(index):
    plane, river = index.drifts(["Plane", "river"])
    assert plane.word == "Plane" and (plane.earlier, plane.later, plane.n) == ("1850s", "1990s", 60)
    assert plane.p < 1e-6 and plane.null_score < plane.low < plane.score < plane.high and plane.percentile == 100
    assert river.p > 0.05 and river.low < river.null_score < river.high
    assert [(step.usages, step.documents) for step in plane.series] == [(60, 20), (60, 20)]


def test_the_same_seed_gives_the_same_answer(index):
    assert index.drift("the") == index.drift("the") != index.drift("the", seed=1)


def test_peers_are_measured_once_for_each_question(own_index, monkeypatch):
    first, measured, compare = own_index.drift("plane"), [], peers.compare
    monkeypatch.setattr(peers, "compare", lambda *arguments: measured.append(1) or compare(*arguments))
    assert own_index.drift("plane") == first and len(measured) == 1
    own_index.drift("plane", periods="1850-1854,1990s")
    assert len(measured) > 10


@pytest.mark.parametrize("method", METHODS)
def test_every_method_sees_the_change(index, method):
    plane, river = index.drifts(["plane", "river"], method=method)
    assert plane.low <= plane.score <= plane.high
    # These two measure spread, and the default clusters may rightly find one use in random vectors.
    if method not in ("variation-by-period", "linkage"):
        assert plane.score > river.score
    if method.endswith(("kmeans", "affinity")):
        assert plane.clusters > 1 and plane.converged and -1 <= plane.silhouette <= 1


def test_too_few_usages_gets_the_counts(index):
    with pytest.raises(TooFewUsagesError, match=r'"rivers" has 2 usages in 1850 and 20 in 1990s; drift needs 10'):
        index.drift("rivers", periods="1850,1990s")
    plane, rivers, unknown = index.drifts(["the", "rivers", "zeppelin"], periods="1850,1990s")
    assert plane.score and rivers.score is None and "2 usages" in rivers.reason and "not in the index" in unknown.reason


def test_repeated_sentences_count_once(quick_build, tmp_path):
    corpus = [*speeches(20), *({"id": f"copy-{n}", "year": 1700, "text": "The plane landed."} for n in range(30))]
    index = quick_build(corpus, tmp_path / "i")
    assert index.drift("plane").n == 30
    with pytest.raises(TooFewUsagesError, match="in different sentences"):
        index.drift("plane", periods="1700s,1990s")
    assert index.drift("plane", periods="1700s,1990s", method="averaging").n == 30


def test_one_long_document_does_not_outweigh_the_rest(quick_build, tmp_path):
    flights = " ".join(document["text"] for document in speeches(80, seed=1) if document["year"] > 1900)
    stable = [document | {"year": 1850 + 100 * (n % 2)} for n, document in enumerate(list(speeches(80))[::2])]
    drift = quick_build([*stable, {"id": "long", "year": 1950, "text": flights}], tmp_path / "i").drift("plane")
    assert drift.p > 0.05 and drift.score < drift.null_score + 0.1


def test_the_turning_point_is_found(index):
    drift = index.drift("plane", periods="5y")
    assert drift.turning_point == "1990-1994"
    assert [step.p and step.p < 0.01 for step in drift.series] == [False, False, True, True]
    assert index.drift("river", periods="5y").turning_point is None


def test_permuting_by_author_has_only_as_much_evidence_as_authors(index):
    assert index.drift("plane", periods="1850s,1990s", unit="author").p == pytest.approx(2 / 252, rel=0.01)


def test_one_file_a_period_falls_back_to_passages_and_says_so(quick_build, tmp_path):
    documents = list(speeches())
    corpus = [
        {"date": span, "text": " ".join(d["text"] for d in documents[n::2])}
        for n, span in enumerate(("1810-1860", "1960-2010"))
    ]
    drift = quick_build(corpus, tmp_path / "i").drift("plane")
    assert (drift.earlier, drift.permuted) == ("1810-1860", "passage") and drift.p < 1e-4
    assert "too few documents" in drift.notes[0]


def test_min_count_may_pass_the_sample_size(index):
    assert index.drift("the", min_count=160).n == 160


def test_a_word_from_one_document_a_period_is_said_to_be_untestable(index):
    drift = index.drift("the", where=["document=speech-0", "document=speech-1"], unit="author", min_count=5)
    assert drift.p == 1 and drift.low is None and "too few authors" in drift.notes[-1]
    assert not index.drift("the", unit="document").notes


def test_the_help_names_the_methods_of_the_registries():
    assert tuple(change_methods.METHODS) == METHODS and tuple(cluster_methods.CLUSTERERS) == CLUSTERERS
    assert tuple(SCORERS) == CONCRETENESS_METHODS
