from wordrift.query.clusters.labels import distinct_labels

FUEL = ["fuel", "gas", "oil"]


def test_clusters_with_the_same_words_add_one_of_their_own():
    substitutes = [[*FUEL, "coal"], [*FUEL[::-1], "heat"], FUEL, ["zeal", "vigor", "force", "will"], []]
    near = [["price", "solar"], ["price"], ["price"], ["war"], ["army"]]
    assert distinct_labels(substitutes, near) == [
        *("fuel, gas, oil (near solar)", "oil, gas, fuel (heat)", "fuel, gas, oil (kind 3)"),
        *("zeal, vigor, force", "army"),
    ]


def test_the_halves_of_a_cluster_differ_in_label_wherever_it_shows(own_index):
    for _ in range(3):
        own_index.split_cluster("plane", 1)
    labels = {cluster.cluster: cluster.label for cluster in own_index.clusters("plane").clusters}
    assert len(set(labels.values())) == 5
    assert {point.usage.cluster: point.label for point in own_index.usage_map("plane")} == labels
