"""Drift over many periods, between groups, and by author."""

import random
import re

import numpy as np
import pytest
from samples import EVERYDAY, FLIGHT, GEOMETRY, sentence

from wordrift.errors import TooFewUsagesError
from wordrift.present.layouts import lines
from wordrift.query.change.measuring import contrast, sample
from wordrift.query.change.measuring.comparison import Comparison
from wordrift.query.change.measuring.setting import FULL


@pytest.fixture(scope="module")
def century(quick_build, tmp_path_factory):
    """A document a year. "plane" changes in 1943, the rare "rivers" in 1950, and "thing" from 1930 to 1959 only.

    "river" goes by party.
    """
    chance = random.Random(0)

    def document(year):
        party = ("Whig", "Tory", "Radical")[year % 3]
        uses = {"plane": year >= 1943, "thing": 1930 <= year < 1960, "river": party == "Radical"}
        text = [sentence(chance, word, FLIGHT if is_new else GEOMETRY) for word, is_new in [*uses.items()] * 2]
        text += [sentence(chance, "rivers", FLIGHT if year >= 1950 else EVERYDAY)] * (year % 2)
        return {"id": str(year), "year": year, "party": party, "text": " ".join(text)}

    return quick_build(map(document, range(1900, 2000)), tmp_path_factory.mktemp("century") / "i")


def test_periods_set_only_how_the_series_is_drawn(century):
    answers = [century.drift("plane", periods=periods, brief=True) for periods in (None, "year", "25y", "50y")]
    assert len({(each.score, each.p, each.changed_after, each.changed_by) for each in answers}) == 1
    by_decade, by_year = answers[:2]
    assert 1940 <= int(by_year.changed_after) < 1943 <= int(by_year.changed_by) <= 1945
    assert (by_year.turning_after, by_year.turning_point, by_decade.turning_point) == ("1942", "1943", "1940s")
    assert (by_decade.usages_earlier, by_decade.usages_later) == (86, 114)


def test_two_named_periods_are_compared_as_they_are(century):
    drift = century.drift("plane", periods="1900-1959,1960-1999", brief=True)
    assert (drift.earlier, drift.later, drift.usages_earlier) == ("1900-1959", "1960-1999", 120)
    assert drift.changed_by is None and drift.turning_point is None
    assert drift.score < century.drift("plane", brief=True).score


def test_a_word_that_is_rare_in_each_decade_is_ranked(century):
    assert max(period.usages for period in century.frequency("rivers")) == 5
    row = next(row for row in century.rank() if row.word == "rivers")
    assert row.q < 0.05 and row.turning_point == "1950s"


def test_a_change_that_came_and_went_is_found(century):
    drift = century.drift("thing", brief=True)
    assert drift.p < 1e-6 and "and back" in drift.verdict
    assert drift.changed_after < "1930" <= drift.changed_by < drift.ended_after < "1960" <= drift.ended_by


def test_a_change_in_a_gap_is_dated_no_closer_than_the_gap(index):
    drift = index.drift("plane")
    assert (drift.turning_after, drift.turning_point) == ("1850s", "1990s")
    assert drift.verdict == '"plane" changed between 1859 and 1990.'


def test_info_points_out_gaps(index, century):
    assert index.info().to_json()["gaps"] == [{"after": "1859", "before": "1990"}]
    assert "no text from 1860 to 1989" in index.info().warnings[0]
    assert not century.info().gaps


def test_groups_get_no_words_of_time(century):
    drift = century.drift("river", periods="by:party")
    assert (drift.compared, drift.later) == ("groups", "Radical")
    assert set(drift.earlier.split("+")) == {"Whig", "Tory"} and drift.p < 1e-6 and drift.turning_point is None
    shown = " ".join([*lines(drift, False), *lines(century.rank(periods="by:party", limit=3), False)])
    assert not re.search(r"\b(changed?|earlier|later|before|after|when|turning|periods?)\b", shown)
    pooled = century.drift("river", periods="by:party=Whig+Tory,Radical", brief=True)
    assert pooled.score == drift.score and "Whig+Tory" in pooled.verdict


def test_no_answer_reads_as_a_contradiction(century):
    answers = century.drifts([*GEOMETRY[:3], *EVERYDAY[:2], "river", "plane"], min_count=5)
    assert {drift.p < 0.05 for drift in answers} == {True, False}
    for drift in answers:
        assert drift.score >= drift.null_score
        assert (f'"{drift.word}" changed' in drift.verdict) == (drift.p < 0.05) == (drift.changed_by is not None)
        assert drift.p < 0.05 or drift.low <= drift.null_score


def test_the_verdict_owns_up_where_score_and_p_disagree(century, monkeypatch):
    monkeypatch.setattr(Comparison, "excess", 0.0004)
    assert century.drift("plane", brief=True).verdict.endswith("by less than the score can measure.")
    monkeypatch.setattr(Comparison, "is_sure", False)
    assert century.drift("plane", brief=True).verdict.endswith("it scores above chance, but that could be luck.")


def test_groups_get_no_advice_about_time(century):
    with pytest.raises(TooFewUsagesError, match="Try larger groups"):
        century.drift("rivers", periods="by:party", min_count=40)


def test_work_grows_in_step_with_the_periods(century, monkeypatch):
    sizes, unit_matrix = [], sample.unit_matrix

    def counted(directions, *more):
        sizes.append(len(directions))
        return unit_matrix(directions, *more)

    monkeypatch.setattr(sample, "unit_matrix", counted)
    monkeypatch.setattr(contrast, "unit_matrix", counted)
    drift = century.drift("plane", periods="year", min_count=2)
    assert all(step.p is not None for step in drift.series)
    assert len(sizes) < 2 * len(drift.series) and max(sizes) <= FULL.tested


@pytest.mark.parametrize("column", ["author", "speaker_id"])
def test_authors_are_the_unit_where_there_are_enough(quick_build, tmp_path, column):
    chance = random.Random(0)
    habits = [FLIGHT if is_flier else GEOMETRY for is_flier in np.arange(20) % 10 < np.repeat([3, 7], 10)]
    corpus = [
        {"year": 1900 + 50 * (author // 10), column: f"A{author}", "text": sentence(chance, "plane", topic)}
        for author, topic in enumerate(habits)
        for _ in range(12)
    ]
    index = quick_build(corpus, tmp_path / "i")
    drift = index.drift("plane", brief=True)
    assert drift.permuted == column and drift.p > 0.05 and f"20 values of {column} were permuted" in drift.notes[0]
    assert index.drift("plane", unit="document", brief=True).p < 1e-4


def test_many_documents_with_one_sentence_are_not_too_few_documents(quick_build, tmp_path):
    corpus = [{"id": str(n), "year": 1900 + 50 * (n % 2), "text": "The plane landed."} for n in range(200)]
    index = quick_build(corpus, tmp_path / "i")
    with pytest.raises(TooFewUsagesError, match="in different sentences"):
        index.drift("plane")
    notes = " ".join(index.drift("plane", min_count=1).notes)
    assert "repeat the same sentences" in notes and "too few documents" not in notes
    notes = " ".join(index.rank(min_count=1).notes)
    assert "repeat the same sentences" in notes and "too few documents" not in notes
