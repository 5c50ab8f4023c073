def test_a_change_is_told_with_its_dates_its_clusters_and_its_evidence(own_index):
    for cluster in own_index.clusters("plane", k=2).clusters:
        is_later = cluster.shares["1990s"] > cluster.shares["1850s"]
        own_index.name_cluster("plane", cluster.cluster, "flight" if is_later else "geometry", k=2)
    assert own_index.summary("plane").sentence == (
        '"plane" changed between 1859 and 1990, from "geometry" towards "flight" (strong evidence: p < 0.001).'
    )
    assert "(weak evidence: " in own_index.summary("plane", unit="passage").sentence


def test_no_change_names_no_clusters(index):
    summary, p = index.summary("river"), index.drift("river").p
    assert summary.sentence == f'"river" shows no more change than chance would (p = {p:.2g}).'
    assert summary.was is summary.became is None
