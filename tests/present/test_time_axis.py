"""Figures and sparklines over time, on a corpus with text from 1831 to 1850 and from 1974 to 2005."""

import pickle

import pytest

from wordrift.present.layouts import lines
from wordrift.present.specs import specs
from wordrift.present.time_axis import Hole, time_axis

YEARS = (1831, 1845, 1850, 1974, 1981, 1995, 2005)


@pytest.fixture(scope="module")
def gapped(quick_build, tmp_path_factory):
    def text(year):
        return " ".join(f"The plane {'flight ' * place}landed." for place in range({1845: 1}.get(year, 20)))

    documents = [
        {"id": str(year), "date": f"{year}-03-04", "genre": "old" if year < 1990 else "new", "text": text(year)}
        for year in YEARS
    ]
    documents[0]["text"] += " The river."
    with quick_build(documents, tmp_path_factory.mktemp("gapped") / "gapped.idx") as index:
        yield index


@pytest.mark.parametrize(
    ("options", "holes"),
    [
        ({}, [Hole(1851, 1974, "no text", "1851-1973")]),
        ({"periods": "100y"}, [Hole(1851, 1974, "no text", "1851-1973")]),
        ({"periods": "-1850,1974-"}, [Hole(1851, 1974, "no text", "1851-1973")]),
        ({"periods": "1830s,1980s"}, [Hole(1840, 1980, "left out")]),
        ({"where": "genre=new"}, [Hole(1830, 1995, "no text", "before 1995")]),
        ({"periods": "1974-03,1981-03"}, [Hole(1974.25, 1981 + 2 / 12, "no text", "1974-04 to 1981-02")]),
        ({"periods": "by:genre", "where": "genre=new"}, [Hole(0, 1, "no text")]),
    ],
)
def test_a_gap_has_its_true_dates(gapped, options, holes):
    axis = time_axis(gapped.info(**options).asked, [])
    assert axis.holes == holes and axis.stop - axis.start <= 300


def test_no_line_crosses_a_gap_or_joins_groups(gapped):
    def runs(**options):
        rows = specs(gapped.frequency(["plane", "river"], **options))[0]["data"]["values"]
        return [row["run"] for row in rows if row["word"] == "plane"]

    assert runs() == [1, 1, 1, 2, 2, 2, 2] and runs(periods="by:genre") == [1, 2]


def test_no_text_differs_from_no_usage(gapped):
    (spec,) = specs(gapped.frequency("river", where="genre=old"))
    usages = {row["period"]: row["usages"] for row in spec["data"]["values"]}
    assert usages == {"1830s": 1, "1840s": 0, "1850s": 0, "1970s": 0, "1980s": 0}
    assert [gap["label"] for gap in spec["layer"][0]["data"]["values"]] == ["no text 1851-1973", "no text after 1981"]
    assert spec["title"]["subtitle"] == ["gapped.idx · 1830s to 1980s · genre=old", "Grey: no text."]


def test_a_bar_with_one_usage_is_narrow(gapped):
    widths = {row["period"]: row["right"] - row["left"] for row in specs(gapped.clusters("plane"))[0]["data"]["values"]}
    assert widths["1840s"] < widths["1830s"] / 5


def test_a_sparkline_keeps_the_empty_periods(gapped):
    assert f"   1830s ███{' ' * 11}████ 2000s" in lines(gapped.clusters("plane", k=1), False)


def test_an_answer_can_be_pickled_and_still_draws(gapped):
    copy = pickle.loads(pickle.dumps(counts := gapped.frequency("plane")))
    assert copy == counts and len(specs(copy)[0]["data"]["values"]) == len(YEARS)
