"""The measures, tests and clusterers, against brute force and the reference libraries."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, jensenshannon
from sklearn.cluster import AffinityPropagation
from sklearn.metrics import adjusted_rand_score, silhouette_score

from wordrift.compute.arrays import unit
from wordrift.encoder.jobs import affinity_on_gpu
from wordrift.stats import evidence, excess, measures, turning
from wordrift.stats.clustering import groupings
from wordrift.stats.clustering.affinity import affinity


def usages(chance, labels, noise=0.8, width=32):
    """Unit vectors round a word's centre, with a fixed direction for each label."""
    uses = np.random.default_rng(99).normal(size=(20, width))
    return unit(uses[-1] + uses[labels] + noise * chance.normal(size=(len(labels), width))).astype(np.float32)


def halves(size):
    return [np.arange(size), np.arange(size, 2 * size)]


@pytest.mark.parametrize("later", [5, 7])
def test_closed_form_moments_equal_those_of_all_permutations(later, monkeypatch):
    chance = np.random.default_rng(later)
    matrix = evidence.unit_matrix(usages(chance, chance.integers(3, size=40)), np.arange(40) % 14)
    sides = np.array([np.isin(np.arange(14), chosen) for chosen in combinations(range(14), later)])
    statistics = np.einsum("ij,jk,ik->i", sides * 1.0, matrix, sides * 1.0)
    monkeypatch.setattr(evidence, "_TAIL_ALLOWANCE", 1)
    z, (skewness,) = (
        evidence.permutation_test(matrix, sides[0]).z,
        evidence.Curves.of(matrix, np.array([later])).skewness,
    )
    assert z == pytest.approx((statistics[0] - statistics.mean()) / statistics.std(), abs=1e-3)
    assert skewness == pytest.approx(stats.skew(statistics), abs=1e-3)


def test_documents_that_repeat_themselves_do_not_pass_for_change():
    chance, by_document, by_usage = np.random.default_rng(0), [], []
    for _ in range(400):
        units = np.repeat(np.arange(24), chance.integers(1, 7, 24))
        vectors, later = usages(chance, chance.integers(6, size=24)[units]), np.arange(24) >= 10
        by_document.append(evidence.permutation_test(evidence.unit_matrix(vectors, units), later).p)
        by_usage.append(evidence.permutation_test(evidence.unit_matrix(vectors, np.arange(len(units))), later[units]).p)
    assert 0.025 < np.mean(np.array(by_document) < 0.05) < 0.075
    assert np.mean(np.array(by_usage) < 0.05) > 0.5


def test_p_is_fine_with_many_documents_and_floored_with_few():
    def p(size):
        later = np.repeat([0, 1], size)
        return evidence.permutation_test(
            evidence.unit_matrix(usages(np.random.default_rng(0), later), np.arange(2 * size)), later > 0
        ).p

    assert p(4) == pytest.approx(2 / 70)
    assert p(50) < 0.05 / 50_000


def test_q_values_equal_scipys():
    p = np.random.default_rng(0).random(200) ** 3
    np.testing.assert_allclose(evidence.false_discovery_rates(p), stats.false_discovery_control(p))


def test_the_default_score_does_not_grow_as_the_sample_shrinks():
    chance = np.random.default_rng(0)

    def means(size):
        samples = [usages(chance, chance.integers(3, size=2 * size)) for _ in range(60)]
        ours = [excess.size(*(excess.Side(v[half], half) for half in halves(size))).score for v in samples]
        return np.mean(ours), np.mean([measures.matching(v, halves(size)) for v in samples])

    (small, raw_small), (large, raw_large) = means(10), means(100)
    assert small == pytest.approx(large, abs=0.015) and raw_small > raw_large + 0.08


def test_the_search_pays_for_its_tries():
    chance, edges, best, paid = np.random.default_rng(0), np.arange(5, 36), [], []
    starts, stops = (edges[each] for each in turning.passing_pairs(len(edges)))
    for _ in range(500):
        matrix = evidence.unit_matrix(usages(chance, chance.integers(4, size=40)), np.arange(40))
        lasting, passing = turning.best_splits(matrix, edges, starts[stops - starts > 4], stops[stops - starts > 4])
        split = passing or lasting
        best.append(split.p)
        paid.append(turning.paid(split.p, split.tries))
    assert 0.03 <= np.mean(np.array(paid) < 0.05) <= 0.07 and np.mean(np.array(best) < 0.05) > 0.2


@pytest.mark.parametrize("documents", [8, 40])
def test_intervals_cover_the_true_score(documents):
    chance = np.random.default_rng(0)

    def side(count, share):
        """Most of a document's usages have its own use."""
        units = np.repeat(np.arange(count), chance.integers(1, 6, count))
        draws = np.where(chance.random(len(units)) < 0.5, chance.random(count)[units], chance.random(len(units)))
        return excess.Side(usages(chance, np.where(draws < share, 3, (draws * 3000).astype(int) % 3)), units)

    def coverage(new_share):
        truth = excess.size(side(20_000, 0), side(20_000, new_share)).score
        intervals = (excess.interval(side(documents, 0), side(documents, new_share)) for _ in range(300))
        return np.mean([low <= truth <= high for low, high in intervals])

    covered = [coverage(new_share) for new_share in (0, 0.3, 0.8)]
    assert min(covered) >= 0.9 and np.mean(covered) <= 0.98


def test_measures_follow_their_definitions():
    chance = np.random.default_rng(0)
    vectors = (usages(chance, np.arange(15) // 5) * chance.uniform(1, 3, (15, 1))).astype(np.float32)
    groups = np.split(np.arange(15), 3)
    first, middle, last = (vectors[group] for group in groups)

    def spread(own):
        return cdist(own, [own.mean(0)], "cosine").mean()

    def apart(a, b):
        return cdist([a.mean(0)], [b.mean(0)], "cosine").item()

    across = cdist(first, last, "cosine")

    for value, expected in (
        (measures.variation(vectors, groups), spread(vectors)),
        (measures.variation_by_period(vectors, groups), (spread(last) - spread(first)) / 2),
        (measures.averaging(vectors, groups), apart(first, last)),
        (measures.averaging_by_period(vectors, groups), (apart(first, middle) + apart(middle, last)) / 2),
        (measures.pairwise_distance(unit(vectors), groups), across.mean()),
        (measures.nearest_neighbour(unit(vectors), groups), (across.min(0).mean() + across.min(1).mean()) / 2),
        (measures.matching(unit(vectors), groups), min(across[range(5), p].mean() for p in permutations(range(5)))),
        (measures.prototypes(unit(vectors), np.zeros(15, int), groups), apart(unit(first), unit(last))),
        (
            measures.divergence(np.array([0, 0, 0, 1, 1] * 2 + [1, 2, 2, 2, 2]), groups),
            jensenshannon([3, 2, 0], [0, 1, 4]) ** 2,
        ),
    ):
        assert value == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [30, 600])
def test_affinity_propagation_equals_scikit_learns(size, worker):
    chance = np.random.default_rng(size)
    vectors = usages(chance, chance.integers(8, size=size))
    ours = affinity(vectors)
    assert ours.converged
    assert adjusted_rand_score(ours.labels, worker.run(affinity_on_gpu, vectors).labels) > 0.98
    assert (
        adjusted_rand_score(ours.labels, AffinityPropagation(random_state=0).fit_predict(vectors.astype(float))) > 0.98
    )


def test_affinity_propagation_copes_with_copies_and_owns_up_to_not_converging(monkeypatch):
    truth = np.arange(60) % 3
    vectors = np.tile(usages(np.random.default_rng(0), truth, noise=0.1), (2, 1))
    assert adjusted_rand_score(affinity(vectors).labels, np.tile(truth, 2)) == 1
    assert not affinity(vectors[[0] * 9]).labels.any()
    monkeypatch.setattr("wordrift.stats.clustering.affinity._ITERATIONS", 5)
    assert not affinity(vectors).converged


def test_second_stage_merges_only_clusters_of_one_or_two():
    points = np.array([[0.0], [0], [0], [0], [10], [10], [10], [9], [9], [1]])
    labels = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2, 3])
    merged = groupings.merge_small(points, groupings.Grouping(labels)).labels
    assert merged.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1, 0]


def test_linkage_finds_one_use_or_several():
    chance, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [50, 30, 20])
    assert not groupings.linkage(usages(chance, truth * 0, 0.5), 0.25).labels.any()
    vectors = usages(chance, truth, 0.5)
    assert groupings.linkage(vectors, 0.25).labels.tolist() == truth.tolist()
    assert groupings.silhouette(vectors, truth) == pytest.approx(silhouette_score(vectors, truth), abs=1e-4)
