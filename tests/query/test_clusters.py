import pytest
from samples import FLIGHT, GEOMETRY, speeches

import wordrift
from wordrift.errors import QueryError
from wordrift.query.clusters import fit

TWO = {"method": "kmeans", "k": 2}


def test_clusters_tell_the_two_uses_apart(index):
    found = {cluster.change: cluster for cluster in index.clusters("plane", **TWO).clusters}
    assert found["lost"].shares == {"1850s": 1, "1990s": 0} and found["gained"].shares == {"1850s": 0, "1990s": 1}
    assert set(found["lost"].keywords) <= set(GEOMETRY) and set(found["gained"].keywords) <= set(FLIGHT)
    assert found["gained"].earliest.year == 1990
    assert [cluster.change for cluster in index.clusters("thing", **TWO).clusters] == [None, None]


def test_examples_use_the_same_numbers(index):
    for cluster in index.clusters("thing").clusters:
        examples = index.examples("thing", cluster=cluster.cluster, limit=None)
        assert len(examples) == examples.total == cluster.size and examples[0] == cluster.examples[0]
    with pytest.raises(QueryError, match="no cluster 99"):
        index.examples("thing", cluster=99)


def test_a_frequent_word_is_sampled_and_the_rest_assigned(index, monkeypatch):
    monkeypatch.setattr(fit, "SAMPLE", 40)
    found = index.clusters("the")
    assert (found.sampled, found.usages) == (40, 320) and "sample" in found.notes[0]
    listed = [u.id for c in found.clusters for u in index.examples("the", cluster=c.cluster, limit=None)]
    assert sorted(listed) == sorted(usage.id for usage in index.usages("the"))


def test_edits_outlive_append_and_compaction(own_index, quick_build):
    def summary():
        return {(c.name, c.change) for c in wordrift.open(own_index.path).clusters("Plane", **TWO).clusters}

    gained = next(c.cluster for c in own_index.clusters("plane", **TWO).clusters if c.change == "gained")
    own_index.name_cluster("plane", gained, "aircraft", **TWO)
    unwanted = own_index.usages("plane")[0].id
    own_index.exclude(unwanted)
    # More of one use than the other, so that the clusters' numbers may swap.
    more = [d | {"id": f"new-{d['id']}"} for d in speeches(20, seed=5) if (d["year"] > 1900) == (gained == 2)]
    quick_build(more, own_index.path, append=True)
    wordrift.compact(own_index.path)
    assert summary() == {("aircraft", "gained"), (None, "lost")}
    assert unwanted not in [u.id for u in own_index.usages("plane") + own_index.search("plane", limit=500)]
    assert not any(c.name for c in own_index.clusters("plane", periods="1850s", **TWO).clusters)

    own_index.merge_clusters("plane", [1, 2], **TWO)
    assert summary() == {("aircraft", None)}
    own_index.reset_clusters("plane")
    own_index.restore(unwanted)
    assert summary() == {(None, "gained"), (None, "lost")} and unwanted in [u.id for u in own_index.usages("plane")]


def test_an_outlier_is_listed_first(quick_build, tmp_path):
    odd = {"id": "odd", "year": 1850, "text": "Quick jab, vex 0123456789 the river."}
    assert quick_build([*speeches(20), odd], tmp_path / "i").outliers("river")[0].document == "odd"


def test_one_usage_is_enough_for_every_question(quick_build, tmp_path):
    index = quick_build([{"year": 1900, "text": "Plane."}], tmp_path / "i")
    assert index.clusters("plane").clusters[0].share == 1
    for question in (index.examples, index.outliers, index.usage_map, index.search):
        assert len(question("plane")) == 1
