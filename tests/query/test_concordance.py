import re

import pytest
from rich.cells import cell_len

from wordrift.errors import QueryError
from wordrift.present.layouts import lines

CORPUS = [
    {"id": "a", "year": 1900, "text": "It was cold. The red plane landed. We left. Nobody came. A blue plane fell."},
    {"id": "b", "year": 1910, "text": "Plane crews rest. An old red plane, burning, fell."},
    {"id": "c", "year": 1920, "text": "The 東京 pilot saw the planes and one green plane."},
]


@pytest.fixture(scope="module")
def small(quick_build, tmp_path_factory):
    return quick_build(CORPUS, tmp_path_factory.mktemp("concordance"), language="en")


@pytest.mark.parametrize(
    ("sort", "openings"),
    [
        ("date", ["The red", "A blue", "Plane crews", "An old", "The 東京"]),
        ("newest", ["The 東京", "An old", "Plane crews", "A blue", "The red"]),
        ("left", ["A blue", "The 東京", "An old", "The red", "Plane crews"]),
        ("right", ["An old", "Plane crews", "A blue", "The red", "The 東京"]),
    ],
)
def test_sorting(small, sort, openings):
    assert [" ".join(usage.sentence.split()[:2]) for usage in small.usages("plane", sort=sort)] == openings


@pytest.mark.parametrize("sort", ["newest", "left", "right", "random"])
def test_pages_of_a_sorted_concordance_join_up(index, sort):
    whole = [usage.id for usage in index.usages("plane,river", sort=sort)]
    pages = [index.usages("plane,river", sort=sort, limit=70, offset=offset) for offset in range(0, 200, 70)]
    assert [usage.id for page in pages for usage in page] == whole and len(set(whole)) == 200


def test_a_random_order_follows_the_seed(index):
    first, again, other = ([u.id for u in index.usages("plane", sort="random", seed=seed)] for seed in (0, 0, 1))
    assert first == again != other and sorted(first) == sorted(other)


def test_context_stays_within_the_document(small):
    assert [(usage.before, usage.after) for usage in small.usages("plane", context=2, limit=3)] == [
        ("It was cold.", "We left. Nobody came."),
        ("We left. Nobody came.", ""),
        ("", "An old red plane, burning, fell."),
    ]


def test_a_usage_opens_in_its_whole_document(quick_build, tmp_path):
    """One so long that it is stored in parts."""
    sentences = [f"The {'river-' * 150}bank is number {number}." for number in range(120)]
    text = " ".join([*sentences[:60], "The plane landed.", *sentences[60:]])
    index = quick_build([{"year": 1900, "text": text}], tmp_path / "i", language="en")
    (opened,) = index.usages(usage=index.usages("plane")[0].id)
    assert f"{opened.before} {opened.sentence} {opened.after}" == text and opened.period == "1900"
    with pytest.raises(QueryError, match="either a word or"):
        index.usages("plane", usage=opened.id)


@pytest.mark.parametrize("colour", [False, True])
def test_the_words_line_up(small, colour):
    _, *shown = lines(small.usages("plane", lemma=True), colour)
    assert len({cell_len(re.split(r"\x1b|\[", line)[0]) for line in shown}) == 1 and len(shown) == 6


def test_frequency_takes_several_words(small):
    rates = small.frequency(["plane", "red", "plain"])
    assert rates[:6] == [*small.frequency("plane"), *small.frequency("red")]
    assert [rate.usages for rate in rates[6:]] == [0, 0, 0] and 'Did you mean "plane"' in rates.notes[0]
    assert list(lines(rates, False))[1].split() == ["period", "words", '"plane"', '"red"', '"plain"']
    with pytest.raises(QueryError, match="not in the index"):
        small.frequency(["plain", "read"])
