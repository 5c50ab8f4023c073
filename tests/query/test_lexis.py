import math
import random

import numpy as np
import pytest
from samples import FLIGHT, GEOMETRY

from wordrift.errors import QueryError, TooFewUsagesError
from wordrift.stats import keyness

FILLERS = "house garden window table morning letter friend street market winter".split()
# Each usage with its place in its sentence, and each pair of usages that share one.
WORDS = """WITH words AS (
    SELECT word, decade, document, "offset" - start AS sentence,
           row_number() OVER (PARTITION BY document, "offset" - start ORDER BY start) AS place
    FROM occurrences WHERE {where})
"""
LOG_DICE = """, counts AS (SELECT word, decade, count(*) AS n FROM words GROUP BY ALL),
pairs AS (
    SELECT near.word, near.decade, count(*) AS together FROM words node JOIN words near USING (document, sentence)
    WHERE node.word = 'plane' AND near.word != 'plane' AND near.place - node.place BETWEEN {left} AND {right}
    GROUP BY ALL)
SELECT pairs.word, pairs.decade, together, own.n AS usages, 14 + log2(2 * together / (own.n + node.n)) AS score
FROM pairs JOIN counts own USING (word, decade) JOIN counts node ON node.decade = pairs.decade AND node.word = 'plane'
"""


def diaries():
    """Four decades of twelve documents. The words that are not FILLERS say what they do."""
    generator = random.Random(0)
    for number in range(48):
        decade = number // 12
        words = generator.choices(FILLERS, k=60) + ["plane"] * 3
        words += ["pilot"] * 2 * (decade >= 2) + ["curve"] * 2 * (decade == 0)
        words += ["engine"] * (1 + 5 * (decade >= 2)) + ["circle"] * (6 - 5 * (decade >= 2))
        words += ["cargo"] * (60 * (number == 40) + (number % 9 == 0))  # one text's obsession
        words += ["captain"] * 2 * (number % 3 == 0)
        generator.shuffle(words)
        sentences = [" ".join(words[start : start + 9]).capitalize() + "." for start in range(0, len(words), 9)]
        yield {
            "id": f"diary-{number}",
            "year": 1900 + 10 * decade + number % 10,
            "trade": ("sailor", "farmer", "clerk")[number % 3],
            "town": "ab"[decade // 2],
            "text": " ".join(sentences),
        }


@pytest.fixture(scope="module")
def diary(quick_build, tmp_path_factory):
    """In two segments, whose dates interleave."""
    documents, path = list(diaries()), tmp_path_factory.mktemp("lexis") / "i"
    quick_build(documents[::2], path, language="en")
    index = quick_build(documents[1::2], path, append=True)
    assert index.info().segments == 2
    return index


def test_trends_finds_each_kind_and_no_obsession(diary):
    found = {row.word: row for row in diary.trends()}
    assert {word: (row.trend, row.period) for word, row in found.items()} == {
        "pilot": ("new", "1920s"),
        "curve": ("lost", "1910s"),
        "engine": ("rising", "1920s"),
        "circle": ("falling", "1920s"),
    }
    assert (found["pilot"].first, found["curve"].last) == ("1920", "1909")
    assert [row.word for row in diary.trends(trend="lost")] == ["curve"]
    assert next(row.q for row in diary.trends(max_q=1) if row.word == "cargo") > 0.2


def test_one_early_stray_does_not_date_a_rise(quick_build, tmp_path):
    def text(number):
        return " ".join([*FILLERS * 3, *["pilot"] * (number == 12 or (number >= 40) * (1 + number % 7) ** 2)])

    index = quick_build([{"year": 1900 + number, "text": text(number)} for number in range(80)], tmp_path / "i")
    (row,) = index.trends(trend="rising")
    assert (row.word, row.period, row.usages_before, row.first) == ("pilot", "1940s", 1, "1912")


def test_a_word_is_not_new_in_the_period_of_its_earliest_text_if_an_earlier_period_has_it(quick_build, tmp_path):
    """The eras overlap: the old one's last text comes after the modern one's first."""
    filler = " ".join(FILLERS)
    documents = [{"year": 1800 + 4 * n, "period": "old", "text": filler + " pilot" * (n == 19)} for n in range(20)]
    documents += [{"year": 1870 + n, "period": "modern", "text": filler + " pilot"} for n in range(20)]
    rows = quick_build(documents, tmp_path / "i").trends(periods="by:period", max_q=1)
    (row,) = (row for row in rows if row.word == "pilot")
    assert (row.trend, row.period, row.usages_before, row.usages_after) == ("rising", "modern", 1, 20)


def test_the_counts_of_trends_equal_sql(diary):
    rows = diary.trends(max_q=1, where="trade!=clerk")
    assert len(rows) == len(FILLERS) + 7
    for row in rows:
        (counted,) = diary.sql(
            f"""SELECT count_if(own AND NOT late), count_if(own AND late), count_if(NOT late), count_if(late),
                       count(DISTINCT document) FILTER (own), min(year) FILTER (own), max(year) FILTER (own)
                FROM (SELECT *, word = '{row.word}' AS own, year >= {row.period[:4]} AS late FROM occurrences)
                WHERE metadata['trade'] != 'clerk'"""
        )
        before, after, words_before, words_after, *rest = counted.values()
        assert (row.usages_before, row.usages_after) == (before, after)
        assert [row.documents, int(row.first), int(row.last)] == rest
        assert row.per_million_after == pytest.approx(1e6 * after / words_after, abs=0.01)
        ratio = max(after, 0.5) / words_after / (max(before, 0.5) / words_before)
        assert row.log_ratio == pytest.approx(math.log2(ratio), abs=0.01)


def test_trends_gives_a_groups_key_words(diary):
    (key,) = diary.trends(periods="by:trade")
    assert (key.word, key.trend, key.period, key.usages_after) == ("captain", "new", "sailor", 32)


def test_trends_by_unit_does_not_take_two_towns_for_many_witnesses(diary):
    assert diary.trends(unit="town") == []


def test_trends_finds_nothing_under_shuffled_dates(diary):
    assert sum(len(diary.trends(shuffle_dates=True, seed=seed)) for seed in range(10)) <= 1


def test_trends_needs_documents_on_both_sides(diary):
    with pytest.raises(TooFewUsagesError, match="needs 3 on each side"):
        diary.trends(periods="1905,1920-1939")


@pytest.mark.parametrize("long_share", [0.05, 0.5, 0.95])
def test_bursty_words_and_unequal_documents_give_no_false_trend(long_share):
    """No rate changes, but one side has the long documents."""
    generator = np.random.default_rng(0)
    inside = np.arange(200) < 200 * long_share
    lengths = generator.lognormal(np.where(inside, 8, 6), 0.7).round()
    rates = 10 ** generator.uniform(-5, -2, 3000)
    counts = generator.poisson(lengths[:, None] * rates * generator.gamma(0.3, 1 / 0.3, (200, 3000)))
    scatter, (documents, words) = keyness.Scatter(counts.sum(0), lengths), np.nonzero(counts)
    scatter.add(documents, words, counts[documents, words])
    tested = np.flatnonzero(counts.sum(0) >= 5)
    p = np.exp(keyness.log_p(scatter, tested, counts[inside].sum(0)[tested], inside))
    assert (p < 0.05).mean() < 0.06 and (p < 0.001).mean() < 0.002


@pytest.mark.parametrize(
    ("options", "left", "right", "where"),
    [
        ({}, -5, 5, "true"),
        ({"window": 2, "side": "left"}, -2, -1, "true"),
        ({"window": 1, "side": "right", "where": "trade=clerk"}, 1, 1, "metadata['trade'] = 'clerk'"),
    ],
)
def test_collocates_equal_sql(diary, options, left, right, where):
    rows = diary.collocates("plane", min_count=1, limit=100, **options)
    expected = diary.sql((WORDS + LOG_DICE).format(where=where, left=left, right=right))
    assert len(rows) == len(expected) > 20
    by_word = {(row.word, row.period): (row.together, row.usages, row.score) for row in rows}
    for word, decade, *figures in (row.values() for row in expected):
        assert by_word[word, f"{decade}s"] == pytest.approx(figures, abs=1e-4)
    assert rows == sorted(rows, key=lambda row: (row.period, -row.score))


def test_collocates_lost_and_gained(index):
    rows = index.collocates("plane", changes=True, limit=100)
    lost, gained = ({row.word for row in rows if row.change == change} for change in ("lost", "gained"))
    assert (lost, gained) == (set(GEOMETRY), set(FLIGHT))
    with pytest.raises(QueryError, match="compares two periods"):
        index.collocates("plane", changes=True, periods="year")


def test_a_thin_period_still_shows_what_the_other_gained(index):
    rows = index.collocates("plane", changes=True, periods="1850,1990-1999")
    assert {row.word for row in rows if row.change == "gained"} == set(FLIGHT)
    assert '1850 has 6 usages of "plane" against 60' in rows.notes[0]


def test_each_cluster_has_its_own_collocates(real_index):
    options = {"window": 3, "min_count": 1, "limit": 100}
    rows = real_index.collocates("bank", by_cluster=True, **options)
    clusters = {row.word: row.cluster for row in rows}
    assert clusters["muddy"] == clusters["grassy"] != clusters["central"] and {row.period for row in rows} == {None}
    sizes = {each.cluster: each.size for each in real_index.clusters("bank").clusters}
    for row in rows:
        assert row.usages == sum(each.usages for each in real_index.frequency(row.word))
        assert row.score == pytest.approx(
            14 + math.log2(2 * row.together / (sizes[row.cluster] + row.usages)), abs=1e-4
        )
    one = real_index.collocates("bank", cluster=clusters["muddy"], **options)
    assert {row.period for row in one} == {"1850s"}
    assert {(row.word, row.together) for row in one} == {
        (row.word, row.together) for row in rows if row.cluster == clusters["muddy"]
    }
    with pytest.raises(TooFewUsagesError, match="has no usage"):
        real_index.collocates("bank", cluster=clusters["muddy"], period="1990s")


def test_the_window_of_a_phrase_starts_at_its_edges(index):
    def near(query, side):
        return [(row.word, row.together) for row in index.collocates(query, side=side, window=1)]

    assert near("the plane", "right") == near("plane", "right")
    assert near("plane", "left") == [("the", 60), ("the", 60)] != near("the plane", "left")


def test_an_excluded_usage_is_no_collocate_and_no_part_of_a_trend(own_index):
    before = {row.word: row.usages_after for row in own_index.trends(max_q=1)}
    plane, pilot = own_index.usages("plane")[0], own_index.usages("pilot")[-1]
    own_index.exclude(f"{plane.document}:{int(plane.id.split(':')[1]) - len('the ')}", pilot.id)
    the = own_index.collocates("plane", side="left", window=1)[0]
    assert (the.together, the.usages) == (59, own_index.frequency("the")[0].usages)
    assert {row.word: row.usages_after for row in own_index.trends(max_q=1)} == before | {"pilot": before["pilot"] - 1}


def test_an_index_of_some_words_says_which_counts_fall_short(quick_build, diary, tmp_path):
    index = quick_build(list(diaries()), tmp_path / "i", words=["pilot"])
    (row,) = found = index.trends()
    assert (row.word, row.usages_after) == ("pilot", 48) and "only those words are tested" in found.notes[0]
    near, truth = (each.collocates("pilot", limit=100) for each in (index, diary))
    assert {(r.word, r.period, r.together) for r in near} == {(r.word, r.period, r.together) for r in truth}
    assert "logDice too high" in near.notes[0] and not truth.notes
    assert "too low" in index.substitutes("pilot", over_time=True).notes[-1]


def test_lemmas_are_counted_as_one(index):
    rows = {row.word: row.usages for row in index.collocates("house", lemma=True, period="1850s", limit=50)}
    assert rows["river"] == 60 and "rivers" not in rows
