"""What took a word's place, with the real model."""

import numpy as np
import pytest

from wordrift.errors import QueryError, TooFewUsagesError

FRAMES = """\
The {} examined the patient and prescribed rest.
She sent for the {} when the fever rose.
A good {} listens before he gives any medicine.
The {} set his broken arm at the hospital.""".splitlines()
FILLER = "The boat drifted down the river. A farmer drove his wagon to the market."


@pytest.fixture(scope="module")
def letters(real_build, tmp_path_factory):
    """The 1850s say "physician" and the 1990s "doctor". One "doctor" is a verb."""
    documents = [
        {"id": f"{word}-{number}", "year": year + number % 10, "text": f"{FRAMES[number % 4].format(word)} {FILLER}"}
        for word, year in (("physician", 1850), ("doctor", 1990))
        for number in range(12)
    ]
    documents.append({"id": "verb", "year": 1995, "text": "They tried to doctor the accounts before the audit."})
    return real_build(documents, tmp_path_factory.mktemp("replacements") / "i")


def test_a_period_that_lacks_the_word_gives_its_own_word_for_it(letters):
    found = letters.substitutes("doctor", period="1850s")
    assert (found[0].word, found[0].example.period) == ("physician", "1850s")
    assert "no usage in 1850s" in found.notes[0]
    assert letters.substitutes("doctor", periods="1850-1859")[0].word == "physician"


def test_over_time_counts_only_the_usages_with_the_meaning(letters):
    (row,) = letters.substitutes("physician", over_time=True)
    assert (row.word, row.period, row.usages, row.exact) == ("doctor", "1990s", 12, True)
    assert row.per_million == pytest.approx(12e6 / letters.frequency("doctor")[-1].words, abs=0.01)
    assert row.example.form == "doctor" and row.example.document != "verb"
    assert "doctor" in letters.substitutes("physician", over_time=True).plot().to_json()


def test_a_filter_does_not_move_the_meaning_that_is_followed(letters):
    def earliest(**options):
        return letters.substitutes("doctor", over_time=True, **options)[0]

    assert (earliest().word, earliest().period) == ("physician", "1850s")
    assert earliest() == earliest(periods="1850s,1995-1999") == earliest(where="document!=verb")


def test_over_time_follows_a_marked_sentence(letters):
    rows = letters.substitutes("The [surgeon] cured the patient.", over_time=True, limit=1)
    assert [(row.period, row.word) for row in rows] == [("1850s", "physician"), ("1990s", "doctor")]


def test_lost_words_have_successors_and_new_ones_forerunners(letters):
    found = {row.word: (row.trend, row.forerunners, row.successors) for row in letters.trends()}
    assert found == {"physician": ("lost", [], ["doctor"]), "doctor": ("new", ["physician"], [])}


def test_similarity_is_the_mean_cosine_in_each_period(letters):
    rows = letters.substitutes("boat", versus="wagon")
    assert [(row.period, row.usages, row.usages_other) for row in rows] == [("1850s", 12, 12), ("1990s", 12, 12)]
    boats, wagons = (letters.vectors(word, periods="1850-1859") for word in ("boat", "wagon"))
    cosines = boats @ wagons.T / np.outer(np.linalg.norm(boats, axis=1), np.linalg.norm(wagons, axis=1))
    assert rows[0].score == pytest.approx(cosines.mean(), abs=1e-3)
    with pytest.raises(TooFewUsagesError, match="No period has 3 usages of both"):
        letters.substitutes("doctor", versus="physician")


@pytest.mark.parametrize("options", [{"over_time": True, "versus": "boat"}, {"over_time": True, "source": "mask"}])
def test_options_that_clash_are_refused(letters, options):
    with pytest.raises(QueryError, match="--over-time"):
        letters.substitutes("doctor", **options)
