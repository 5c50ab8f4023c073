import numpy as np
import pytest
from english import letters
from samples import speeches

from wordrift.errors import QueryError
from wordrift.query.clusters import fit, membership
from wordrift.query.clusters.shift import ClusterShift
from wordrift.query.lookup import find

TWO = {"method": "kmeans", "k": 2}
FILTERS = [
    {"periods": "1990-1999"},
    {"periods": "year"},
    {"where": "genre=news"},
    {"seed": 5},
    {"case_sensitive": True},
]


def placed(index, word, **options):
    return {usage.id: usage.cluster for usage in index.examples(word, limit=None, **options)}


@pytest.mark.parametrize("options", [{}, TWO])
def test_clusters_tell_the_two_uses_apart(index, options):
    found = {cluster.change: cluster for cluster in index.clusters("plane", **options).clusters}
    assert found["lost"].counts == {"1850s": 60, "1990s": 0} and found["gained"].shares == {"1850s": 0, "1990s": 1}
    assert (found["gained"].earliest.year, found["gained"].latest.year, found["lost"].latest.year) == (1990, 1999, 1859)
    assert [cluster.change for cluster in index.clusters("thing", **options | {"k": 2}).clusters] == [None, None]


@pytest.mark.parametrize("k", [None, 3])
def test_filters_only_count(index, k):
    whole, labels = placed(index, "plane", k=k), [c.label for c in index.clusters("plane", k=k).clusters]
    assert len(labels) == (k or 2)
    for options in FILTERS:
        part, found = placed(index, "plane", k=k, **options), index.clusters("plane", k=k, **options)
        assert part.items() <= whole.items() and [cluster.label for cluster in found.clusters] == labels
        assert [c.size for c in found.clusters] == [list(part.values()).count(c.cluster) for c in found.clusters]


def test_a_cluster_that_the_filters_empty_keeps_its_number(index):
    gone = next(c for c in index.clusters("plane", periods="1990-1999").clusters if not c.size)
    assert (gone.examples, gone.earliest, gone.share) == ([], None, 0)
    assert index.search("plane", cluster=gone.cluster, periods="1990-1999")[0].year >= 1990
    assert [rate.usages for rate in index.frequency("plane", cluster=gone.cluster, periods="1990-1999")] == [0]
    with pytest.raises(QueryError, match="no cluster 99"):
        index.examples("plane", cluster=99)


def test_every_command_gives_one_count_however_small_the_sample(own_index, monkeypatch):
    index = own_index
    monkeypatch.setattr(fit, "SAMPLE", 40)
    found = index.clusters("the", k=3)
    assert (found.sampled, found.usages, sum(cluster.size for cluster in found.clusters)) == (40, 320, 320)
    for cluster in found.clusters:
        asked = {"cluster": cluster.cluster, "period": "1850s", "k": 3}
        totals = {index.examples("the", by_date=by_date, **asked).total for by_date in (False, True)}
        assert totals == {cluster.counts["1850s"]}
    for cluster in index.clusters("plane").clusters:
        rates = index.frequency("plane", cluster=cluster.cluster)
        assert {rate.period: rate.usages for rate in rates} == cluster.counts
        assert all(rate.per_million == pytest.approx(rate.usages / rate.words * 1e6, abs=0.01) for rate in rates)


def test_shares_are_of_the_corpus_and_not_of_the_balanced_sample(quick_build, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "SAMPLE", 40)
    corpus = [each for at, each in enumerate(speeches(60)) if at % 2 or at < 20]
    found = quick_build(corpus, tmp_path / "i").clusters("plane").clusters
    assert [(cluster.size, cluster.share) for cluster in found] == [(90, 0.75), (30, 0.25)]


def test_a_word_with_very_many_usages_gets_an_estimate_that_says_so(index, monkeypatch):
    exact = index.clusters("plane")
    for name, value in {"_MOST_COUNTED": 100, "_DRAWN": 30, "_AT_EACH_END": 10}.items():
        monkeypatch.setattr(membership, name, value)
    about = index.clusters("plane")
    assert (exact.exact, about.exact, about.usages) == (True, False, 120) and "estimated" in about.notes[-1]
    assert [(c.size, c.counts) for c in about.clusters] == [(c.size, c.counts) for c in exact.clusters]
    assert min(c.earliest.id for c in about.clusters) == min(c.earliest.id for c in exact.clusters)


def test_a_repeated_sentence_makes_no_cluster_and_no_change(quick_build, tmp_path):
    slogan = {"id": "slogan", "year": 1995, "text": "Quick jab, vex 0123456789 the river. " * 200}
    found = quick_build([*speeches(20), slogan], tmp_path / "i").clusters("river")
    assert [(cluster.size, cluster.change) for cluster in found.clusters] == [(240, None)]
    assert "199 usages repeat" in found.notes[0]


def test_a_usage_that_fits_nothing_is_listed_and_never_cited(quick_build, tmp_path):
    odd = {"id": "odd", "year": 1840, "text": "These sheds can house forty prisoners."}
    index = quick_build([*letters(), odd], tmp_path / "i", model=None)
    assert index.examples("house", doubtful=True)[0].document == "odd"
    (cluster,) = index.clusters("house").clusters
    assert cluster.size == 25 and cluster.doubtful == index.examples("house", doubtful=True).total
    assert cluster.earliest.year == 1850 and cluster.earliest == index.examples("house", by_date=True)[0]


def test_the_table_has_each_clusters_label_count_attestations_and_citation(index):
    found = index.clusters("plane")
    for row, cluster in zip(found.rows(), found.clusters, strict=True):
        assert (row["label"], row["size"], row["latest.date"]) == (cluster.label, 60, cluster.latest.date)
        assert (row["example"], row["example.id"]) == (cluster.examples[0].sentence, cluster.examples[0].id)


def test_a_shift_names_what_was_lost_and_gained(own_index):
    changes = {cluster.change: cluster for cluster in own_index.clusters("plane").clusters}
    own_index.name_cluster("plane", changes["gained"].cluster, "aircraft")

    def shift(word):
        usages = find(scope := own_index.scope(), word).all()
        return ClusterShift(scope, word, *(usages[np.flatnonzero(usages.periods == period)] for period in (0, 1)))

    moved = shift("plane")
    assert (moved.label(moved.was), moved.label(moved.became)) == (changes["lost"].label, "aircraft")
    assert (moved.moved, moved.flag(moved.became), shift("river").was) == (1, None, None)


def test_one_usage_is_enough_for_every_question(quick_build, tmp_path):
    index = quick_build([{"year": 1900, "text": "Plane."}], tmp_path / "i")
    assert index.clusters("plane").clusters[0].share == index.clusters("plane", k=2).clusters[0].share == 1
    for question in (index.examples, index.outliers, index.usage_map, index.search):
        assert len(question("plane")) == 1
    with pytest.raises(QueryError, match="no two different usages"):
        index.split_cluster("plane", 1)
