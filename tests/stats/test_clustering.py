"""The default clusterer, on made-up vectors with the distances of real senses."""

import numpy as np
import pytest

from wordrift.compute.arrays import unit
from wordrift.stats.clustering.fitting import Sample, fit_centres
from wordrift.stats.clustering.partition import Partition, example_at, nodes_at
from wordrift.stats.clustering.timing import Chronology, gained_or_lost

AXES = np.eye(128, dtype=np.float32)
YEARS = np.r_[1830:1850, 1975:2025]  # a document each


def usages(senses, gap, width=0.15, seed=0):
    """Around centres that are `gap` apart, with a mean distance of `width` between two of one sense."""
    centres = np.sqrt(1 - gap) * AXES[0] + np.sqrt(gap) * AXES[1 + np.asarray(senses)]
    noise = unit(np.random.default_rng(seed).normal(size=centres.shape))
    return unit(np.sqrt(1 - width) * centres + np.sqrt(width) * noise).astype(np.float32)


def sample(directions, years=None, capitals=0):
    years = np.resize(YEARS, len(directions)) if years is None else years
    return Sample(directions, np.resize(capitals, len(directions)), Chronology.of(years, years))


def sizes(sample, k=None):
    return sorted(np.bincount((sample.directions @ fit_centres(sample, k).T).argmax(1)).tolist())


def verdict(members, years, sure=True):
    """In a corpus with as much text in each of YEARS."""
    return gained_or_lost(Chronology.of(years, years), members, np.resize(sure, len(years)), YEARS, np.ones(len(YEARS)))


def test_near_senses_part_if_they_are_tight_and_one_wide_sense_stays_whole():
    senses = np.arange(120) % 2
    assert sizes(sample(usages(senses, 0.15, width=0.08), np.resize(YEARS[1:], 120))) == [60, 60]
    assert sizes(sample(usages(senses * 0, 0, width=0.4))) == [120]
    assert sizes(sample(usages((np.arange(120) % 40 == 0) * 1, 0.6))) == [3, 117]


@pytest.mark.parametrize("k", [1, 2, 3, 6])
def test_k_gives_that_many(k):
    assert len(sizes(sample(usages(np.arange(90) % 3, 0.5)), k)) == k


def test_a_fine_split_is_taken_only_where_it_shows_a_change():
    years = np.resize(YEARS, 210)
    directions = usages((years > 1900) * 1, 0.14, width=0.2)
    assert sizes(sample(directions, years)) == [60, 150]
    for seed in range(20):
        assert sizes(sample(directions, np.random.default_rng(seed).permutation(years))) == [210]


def test_a_name_gets_a_cluster_but_a_capital_alone_does_not():
    is_name = np.arange(150) % 30 == 7
    assert sizes(sample(usages(is_name * 1, 0.2, width=0.2))) == [150]
    assert sizes(sample(usages(is_name * 1, 0.2, width=0.2), capitals=is_name)) == [5, 145]
    assert sizes(sample(usages(is_name * 0, 0.2, width=0.2), capitals=is_name)) == [150]


def test_an_early_stray_is_no_first_attestation():
    years = np.resize(YEARS, 280)
    fitted = sample(usages((years > 1900) * 1, 0.3), years)
    centres = fit_centres(fitted)
    partition = Partition(nodes_at(centres, fitted), 1)
    late, early = centres[np.argsort(-centres[:, 2])]
    leaning, between, far = unit(np.array([0.75 * late + 0.25 * early, 0.6 * late + 0.4 * early, late + AXES[9]]))
    placed = partition.place(np.array([late, leaning, leaning, between, far]), np.array([1841, 1990, 1841, 1990, 1990]))
    assert len(set(placed.clusters)) == 1 and placed.doubtful.tolist() == [False, False, True, True, True]


def test_a_rare_sense_that_came_and_went_is_lost():
    years = np.r_[np.repeat(YEARS[:20], 10), YEARS[20:], [1840] * 2, [1846] * 6]
    assert verdict(np.arange(len(years)) >= 250, years) == "lost"
    assert verdict(np.arange(len(years)) >= 252, years) is None  # one document shows nothing


def test_a_sense_need_not_be_wholly_absent():
    years, chance = np.repeat(YEARS, 5), np.random.default_rng(0).random(350)
    fuel = chance < np.where(years < 1900, 0.04, 0.98)
    assert (verdict(fuel, years), verdict(~fuel, years)) == ("gained", "lost")
    assert verdict(chance < np.where(years < 1900, 0.3, 0.7), years) is None


def test_no_verdict_rests_on_doubtful_usages_or_on_a_few_years():
    years, chance = np.repeat(YEARS, 5), np.random.default_rng(0).random(350)
    assert verdict(chance < 0.5, years, sure=years > 1900) is None
    assert verdict(years > 1900, years, sure=years < 1900) is None
    assert verdict((chance < 0.5) & (years > 1845), years) is None


def test_a_sense_is_not_gained_for_being_absent_while_the_word_is():
    years = np.repeat(YEARS[20:], 4)
    assert verdict((np.arange(len(years)) % 3 == 0) & (years > 1978), years) is None


def test_bursts_with_no_order_in_time_are_seldom_a_change():
    chance, years = np.random.default_rng(0), np.repeat(YEARS, 4)
    rates = (np.repeat(chance.beta(0.2, chance.choice([0.2, 1, 5]), len(YEARS)), 4) for _ in range(300))
    assert np.mean([verdict(chance.random(len(years)) < each, years) is not None for each in rates]) < 0.03


def test_a_second_definition_shares_the_cluster_of_a_first_that_was_corrected():
    directions = usages(np.arange(200) % 2, 0.2)

    def defined(kept):
        partition = Partition(nodes_at(unit(directions.sum(0))[None], sample(directions)), 1)
        partition.define(2, "even", [example_at(each, 1) for each in directions[0:8:2]])
        partition.kept |= kept
        partition.define(3, "odd", [example_at(each, 1) for each in directions[1:8:2]])
        return partition.clusters(directions).tolist()

    assert defined({2}) == defined(set()) == [2, 3] * 100


def test_an_example_that_fits_its_cluster_badly_draws_only_its_own_kind():
    is_rare = np.arange(200) % 40 == 0
    directions = usages(is_rare * 1, 0.22, width=0.08)
    partition = Partition(nodes_at(unit(directions.sum(0))[None], sample(directions)), 1)
    partition.define(2, "rare", [example_at(directions[0], 1)])
    assert partition.clusters(directions).tolist() == (1 + is_rare).tolist()


def test_a_split_casts_no_doubt_on_another_cluster():
    directions, dates = usages(np.arange(200) % 2, 0.08), np.zeros(200)
    partition = Partition(nodes_at(unit(directions.sum(0))[None], sample(directions)), 1)
    for place, name in enumerate(["even", "odd"]):
        partition.define(2 + place, name, [example_at(directions[place], 1)])
    before = partition.place(directions, dates)
    members, is_other = sample(directions[before.clusters == 2]), before.clusters == 3
    partition.split(2, 4, nodes_at(fit_centres(members, 2), members))
    after = partition.place(directions, dates)
    assert 4 in after.clusters and not before.doubtful[is_other].all()
    assert after.doubtful[is_other].tolist() == before.doubtful[is_other].tolist()
