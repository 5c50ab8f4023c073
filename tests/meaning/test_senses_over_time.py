"""Clusters of real English, in addresses from the 1840s and the 1990s."""

import shutil

import pytest

import wordrift

# Each use of a word: a sentence with a gap, and what fills it, one for each address.
OLD = [
    ("The {} acted with great energy and zeal.", "general, army, secretary, governor, fleet, minister, militia, judge"),
    ("I recommend strict economy in spending on the {}.", "army, navy, forts, mails, courts, roads, mint, harbors"),
    ("The states of our Union must share the {}.", "debt, burden, lands, revenue, danger, blame, honor, rivers"),
    ("The troops camped on the bank of the {}.", "Sabine, Nueces"),
    ("The bank has refused to repay its {}.", "loans, debts, notes, depositors, creditors, bonds, bills, lenders"),
    ("The lender took their {} as collateral security for the debt.", "land, ships, cotton, houses"),
]
NEW = [
    ("We must get cheaper energy from {}.", "coal, oil, gas, wind, the sun, dams, reactors, biomass"),
    ("Our economy is growing and adding jobs in {}.", "Ohio, Texas, Iowa, Maine, Utah, Idaho, Oregon, Alaska"),
    ("The Soviet Union has sent troops to {}.", "Cuba, Angola, Poland, Syria, Yemen, Hungary, Egypt, Laos"),
    ("The workers' union went on strike over {}.", "pay, hours, safety, pensions, layoffs, overtime"),
    ("The bank has raised the interest on its {}.", "loans, cards, mortgages, deposits, accounts, bonds, notes, debts"),
    ("Social Security pays benefits to {}.", "retirees, widows, seniors, the disabled, orphans, veterans, my mother"),
    ("We will deal with the problem of {}.", "crime, debt, poverty, drugs, waste, fraud, hunger, smog"),
    ("We signed a trade deal with {}.", "Mexico, Canada, Japan, Chile, Korea, Peru"),
    ("It will take a great deal of {}.", "time, money, work, effort, patience"),
]
STRAY = "The people have shown energy in the face of trouble."


def addresses():
    for first, uses in ((1840, OLD), (1990, NEW)):
        for place in range(8):
            lines = [frame.format(filler) for frame, fillers in uses for filler in fillers.split(", ")[place:][:1]]
            lines += [STRAY] * (first + place == 1995)
            yield {"id": str(first + place), "year": first + place, "text": " ".join(lines)}


@pytest.fixture(scope="module")
def built(quick_build, tmp_path_factory):
    return quick_build(list(addresses()), tmp_path_factory.mktemp("addresses") / "i", model=None)


@pytest.fixture
def index(built, tmp_path):
    return wordrift.open(shutil.copytree(built.path, tmp_path / "i"))


def holding(index, word, text, **options):
    """The cluster of the first usage whose sentence has this text."""
    number = next(usage.cluster for usage in index.examples(word, limit=None) if text in usage.sentence)
    return next(cluster for cluster in index.clusters(word, **options).clusters if cluster.cluster == number)


def test_names_stay_with_their_meanings_under_exclusions_and_periods(index):
    names = {"deal with": "cope", "trade deal": "an agreement", "great deal": "much"}
    for text, name in names.items():
        index.name_cluster("deal", holding(index, "deal", text).cluster, name)
    index.exclude(index.examples("deal", cluster=holding(index, "deal", "trade deal").cluster)[0].id)
    for options in ({}, {"periods": "1990-1991,1992-1999"}, {"periods": "1996-1999"}):
        assert {text: holding(index, "deal", text, **options).name for text in names} == names


def test_a_sense_that_a_period_makes_small_is_still_there(index):
    vigour = holding(index, "energy", "zeal", periods="1990-1999")
    assert (vigour.size, holding(index, "energy", "coal", periods="1990-1999").size) == (1, 8)
    assert index.search("energy", cluster=vigour.cluster, periods="1990-1999")[0].sentence == STRAY


@pytest.mark.parametrize(
    ("word", "old", "new"), [("energy", "zeal", "coal"), ("economy", "strict", "jobs"), ("security", "lender", "pays")]
)
def test_a_new_sense_is_first_attested_in_its_own_time(index, word, old, new):
    earlier, later = holding(index, word, old), holding(index, word, new)
    assert earlier.earliest.year < 1850 and later.earliest.year >= 1990 and later.counts["1840s"] == 0


def test_a_sense_that_took_over_is_gained_and_the_other_lost(index):
    assert [holding(index, "economy", text).change for text in ("strict", "jobs")] == ["lost", "gained"]
    assert holding(index, "bank", "camped").change != "gained" and holding(index, "bank", "repay").change is None


def test_two_names_and_a_common_noun_are_three_clusters(index):
    assert [holding(index, "union", text).size for text in ("our Union", "Soviet", "strike")] == [8, 8, 6]


def test_definitions_divide_the_cluster_that_holds_them_all(index):
    index.name_cluster("deal", 1, "", k=1)
    for name, text in (("cope", "crime"), ("agreement", "Mexico"), ("much", "patience")):
        index.define_cluster("deal", name, [usage.id for usage in index.usages("deal") if text in usage.sentence])
    assert {each.name: each.size for each in index.clusters("deal").clusters} == {"cope": 8, "agreement": 6, "much": 5}
