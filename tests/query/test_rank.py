import random
import shutil

import numpy as np
import pytest
from samples import EVERYDAY, FLIGHT, GEOMETRY, sentence, speeches

import wordrift
from wordrift.errors import QueryError
from wordrift.present.layouts import lines
from wordrift.query.change import rank, sweep


@pytest.fixture(scope="module")
def kinds(quick_build, tmp_path_factory):
    """A tagged corpus in which each of four words changes in its own way."""
    chance, text = random.Random(0), []

    def tagged(words, word, tag):
        return ["<s>", *(f"{each}\t{tag if each == word else 'NOUN'}" for each in words.rstrip(".").split()), "</s>"]

    for number in range(40):
        is_late = number % 2
        topic = FLIGHT if is_late else GEOMETRY
        text.append(f'<text id="{number}" year="{1900 + 50 * is_late}">')
        for _ in range(2):
            text += tagged(sentence(chance, "plane", topic), "plane", "NOUN")
            text += tagged(sentence(chance, "River" if is_late else "river", topic), "river", "NOUN")
            text += tagged(sentence(chance, "quick thing" if is_late else "thing", topic), "thing", "NOUN")
            text += tagged(sentence(chance, "rivers", topic + EVERYDAY), "rivers", "VERB" if is_late else "NOUN")
        text.append("</text>")
    folder = tmp_path_factory.mktemp("kinds")
    (folder / "corpus.vrt").write_text("\n".join(text))
    return quick_build(folder / "corpus.vrt", folder / "i")


def test_rank_gates_by_evidence_and_agrees_with_drift(index):
    ranking, plane = index.rank(), index.drift("plane")
    assert (ranking[0].word, ranking[0].score, ranking[0].p) == ("plane", plane.score, plane.p)
    found = [row for row in ranking if row.q < 0.05]
    assert ranking[: len(found)] == sorted(found, key=lambda row: (row.kind != "meaning", row.null_score - row.score))
    assert [row.p for row in ranking[len(found) :]] == sorted(row.p for row in ranking[len(found) :])
    enough = index.sql(
        "SELECT word FROM occurrences GROUP BY 1 HAVING least(count_if(year < 1900), count_if(year > 1900)) >= 10"
    )
    named = {row.word for row in index.rank(periods="1850s,1990s")}
    assert {row["word"] for row in enough} == named < {row.word for row in ranking}
    assert index.rank(limit=2, offset=1) == ranking[1:3]


def test_shuffled_dates_leave_nothing_to_find(index):
    assert min(row.q for row in index.rank(shuffle_dates=True)) > 0.05


def test_a_screen_keeps_a_fraction(index):
    kept = index.rank(screen="averaging", keep=0.2, method="kmeans", k=2)
    assert "plane" in [row.word for row in kept] and len(kept) == -(-len(index.rank(method="averaging")) // 5)
    with pytest.raises(QueryError, match="--k goes with"):
        index.rank(k=3)


def test_a_cached_ranking_is_not_reused_after_a_change(own_index):
    def planes():
        return next(row.usages_earlier for row in own_index.rank() if row.word == "plane")

    assert planes() == 60
    own_index.exclude(own_index.usages("plane")[0].id)
    assert planes() == 59


def test_the_order_is_by_change_and_not_by_breadth(index, monkeypatch):
    broad, new = index.rank(limit=2)
    broad.score, broad.null_score, new.score, new.null_score = 0.44, 0.40, 0.33, 0.10
    broad.kind = new.kind = "meaning"
    broad.p = new.p = 1e-9
    monkeypatch.setattr(rank, "_measure_all", lambda *_: rank.Ranking([broad, new]))
    assert [row.word for row in index.rank(seed=77)] == [new.word, broad.word]


def test_each_kind_of_change_is_told_apart_and_meaning_leads(kinds):
    ranking = kinds.rank()
    found = {row.word: row.kind for row in ranking if row.q < 0.05}
    expected = {"plane": "meaning", "river": "name", "thing": "phrase", "rivers": "part-of-speech", "the": "function"}
    assert {word: found[word] for word in expected} == expected
    assert list(found.values()) == sorted(found.values(), key=lambda kind: kind != "meaning")


@pytest.mark.parametrize("phrase", ["line of {}", "{} in cargo", "to {}"])
def test_a_phrase_may_hold_a_function_word(quick_build, tmp_path, phrase):
    chance, text = random.Random(0), []
    for number in range(40):
        words = sentence(chance, "plane", FLIGHT if number % 2 else GEOMETRY).rstrip(".")
        words = words.replace("the plane", phrase.format("plane")) if number % 2 else words
        tokens = "\n".join(f"{word}\tNOUN" for word in words.split())
        text.append(f'<text id="{number}" year="{1900 + 50 * (number % 2)}">\n<s>\n{tokens}\n</s>\n</text>')
    (tmp_path / "corpus.vrt").write_text("\n".join(text))
    assert "plane" in [row.word for row in quick_build(tmp_path / "corpus.vrt", tmp_path / "i").rank(kind="phrase")]


def test_kind_chooses_rows_and_keeps_their_rank(kinds):
    whole = kinds.rank()
    assert kinds.rank(kind=["pos", "fixed phrase"]) == [r for r in whole if r.kind in ("part-of-speech", "phrase")]
    with pytest.raises(QueryError, match="Choose from meaning"):
        kinds.rank(kind="spelling")


def test_a_row_says_what_the_word_was_and_became_in_the_users_names(real_index, tmp_path):
    with wordrift.open(shutil.copytree(real_index.path, tmp_path / "i")) as index:

        def labels():
            return next((row.was, row.became) for row in index.rank(limit=10) if row.word == "bank")

        clusters = index.clusters("bank").clusters
        gains = [cluster.shares["1990s"] - cluster.shares["1850s"] for cluster in clusters]
        lost, gained = clusters[np.argmin(gains)], clusters[np.argmax(gains)]
        assert labels() == (lost.label, gained.label)
        index.name_cluster("bank", gained.cluster, "lender")
        assert labels() == (lost.label, "lender")


def test_an_answer_says_when_it_labels_only_some_rows(index, monkeypatch):
    monkeypatch.setattr(rank, "_LABELLED", 1)
    ranking = index.rank()
    assert ranking[1].q < 0.05 and ranking[1].was is None and "given for 1 rows" in ranking.notes[-1]


def test_a_ranking_that_could_find_nothing_says_so(index):
    ranking = index.rank(where=[f"document=speech-{number}" for number in range(10)])
    assert ranking[0].word == "plane" and ranking[0].q >= 0.05 and ranking[0].permuted == "document"
    assert any("could not have found" in note for note in ranking.notes)
    assert not any("could not have found" in note for note in index.rank(shuffle_dates=True).notes)


def test_rows_tested_by_passage_are_marked_one_by_one(index):
    ranking = index.rank(where=[f"document=speech-{number}" for number in range(8)])
    header, *rows = list(lines(ranking, False))[: len(ranking) + 1]
    assert {row.permuted for row in ranking} == {"passage"} and all("passage" in row for row in rows)
    assert "null" in header.split() and not {"z", "n"} & set(header.split())


def test_several_processes_give_the_same_ranking_and_report_progress(quick_build, tmp_path, monkeypatch):
    scope, method = quick_build(speeches(20), tmp_path / "i").scope(), rank.drift_method()
    words, reports = rank.candidates(scope, 10), []
    alone = rank._measure_all(scope, words, method, 10, lambda *_: None)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(sweep, "_WORDS_A_PROCESS", 2)
    monkeypatch.setattr(sweep, "_BATCH", 5)
    assert rank._measure_all(scope, words, method, 10, lambda *report: reports.append(report[1:])) == alone
    assert len(reports) > 2 and reports[-1] == (len(words), len(words))
