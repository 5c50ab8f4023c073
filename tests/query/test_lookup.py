import pytest

from wordrift.corpus.model import Date, Document, Token
from wordrift.errors import QueryError, UnknownWordError

CORPUS = [
    {"id": "a", "date": "1851-03-14", "genre": "News", "text": "They shew the civil service. Civil, service!"},
    {"id": "b", "date": "1855-1865", "genre": "fiction", "text": "We show the civil\nservice a nation's planes."},
    {"id": "c", "year": 1860, "genre": "fiction", "text": "A plane. Ask Vector Security for the Vector, a vector."},
    {"id": "d", "year": 1999, "text": "The plane cost 1,000 pounds."},
]


@pytest.fixture(scope="module")
def small(quick_build, tmp_path_factory):
    return quick_build(CORPUS, tmp_path_factory.mktemp("lookup"))


@pytest.mark.parametrize(
    ("query", "options", "forms"),
    [
        ("shew, show", {}, ["shew", "show"]),
        ("shew,shewe", {}, ["shew"]),
        ("civil service", {}, ["civil service", "civil\nservice"]),
        ("civil service,plane", {"where": "genre=fiction"}, ["civil\nservice", "plane"]),
        ("nation's", {}, ["nation's"]),
        ("1,000", {}, ["1,000"]),
        ("service civil", {}, []),
        ("plane", {"lemma": True}, ["planes", "plane", "plane"]),
        ("planes,plane", {"lemma": True}, ["planes", "plane", "plane"]),
        ("Civil", {"case_sensitive": True}, ["Civil"]),
        ("vector", {"exclude_names": True}, ["vector"]),
        ("the", {"limit": 2, "offset": 2}, ["the", "The"]),
    ],
)
def test_what_a_query_finds(small, query, options, forms):
    assert [usage.form for usage in small.usages(query, **options)] == forms


@pytest.mark.parametrize(
    ("options", "documents"),
    [
        ({}, "abcd"),
        ({"periods": "decade"}, "acd"),
        ({"periods": "50y"}, "abcd"),
        ({"periods": "1851-1860"}, "ac"),
        ({"periods": "1850s,1990-"}, "ad"),
        ({"periods": "-1865"}, "abc"),
        ({"period": "1860s"}, "c"),
        ({"periods": "by:genre", "period": "fiction"}, "bc"),
        ({"where": "GENRE=news"}, "a"),
        ({"where": {"genre": ["News", "fiction"]}}, "abc"),
        ({"where": ["genre!=fiction", "document!=a"]}, "d"),
    ],
)
def test_periods_and_filters(small, options, documents):
    assert "".join(usage.document for usage in small.usages("the", **options)) == documents


def test_a_straddling_document_is_left_out_and_counted(small):
    rates = small.frequency("the")
    assert [(r.period, r.usages, r.words) for r in rates] == [("1850s", 1, 7), ("1860s", 1, 10), ("1990s", 1, 5)]
    assert rates[2].per_million == 200_000 and "1 document " in rates.notes[0]
    assert [usage.date for usage in small.usages("the")] == ["1851-03-14", "1855-1865", "1860", "1999"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"periods": "1800-1850,1850-1900"}, "overlap"),
        ({"periods": "1900-1800"}, "ends before"),
        ({"periods": "victorian"}, "not a period"),
        ({"periods": "0y"}, "not a period"),
        ({"where": "genre"}, "COLUMN=VALUE"),
        ({"where": "topic=war"}, "columns are genre"),
        ({"where": "genre=x' OR 1=1"}, "values are News, fiction"),
        ({"where": "genre=fict"}, 'Did you mean "fiction"'),
        ({"where": "genre=ficton"}, 'Did you mean "fiction"'),
        ({"periods": "2020-06..2020-Q1"}, "ends before"),
        ({"pos": "NOUN"}, "has none"),
        ({"seed": -1}, "--seed"),
        ({"limit": -1}, "negative"),
    ],
)
def test_bad_options_name_their_fault(small, options, message):
    with pytest.raises(QueryError, match=message):
        small.usages("the", **options)


def test_an_unknown_word_offers_near_spellings(small):
    with pytest.raises(UnknownWordError, match='Did you mean "service"'):
        small.usages("servise")


def test_a_corpus_own_lemmas_and_tags_are_used(quick_build, tmp_path):
    tokens = [Token(0, 3, "see", "VERB"), Token(4, 7, "saw", "NOUN"), Token(8, 12, "see", "VERB")]
    tagged = quick_build([Document("a", Date.years(1900, 1900), "saw saw sees", tokens=tokens)], tmp_path / "i")
    assert [usage.start for usage in tagged.usages("see", lemma=True)] == [0, 8]
    assert [usage.start for usage in tagged.usages("saw", lemma=True)] == [4]
    assert [usage.start for usage in tagged.usages("saw", pos="v*")] == [0]
    assert [usage.start for usage in tagged.search("saw", pos="NOUN")] == [4]


def test_fixed_phrases_are_flagged(quick_build, tmp_path):
    texts = [f"A neutron star, number {n}. The star is bright." + " The house is near." * 150 for n in range(6)]
    index = quick_build([{"year": 1900, "text": text} for text in texts], tmp_path / "i")
    assert [usage.flag for usage in index.usages("star")] == ["phrase", None] * 6


def test_no_filter_moves_a_fixed_phrase(quick_build, tmp_path):
    """The phrase is too rare in the 1950s to be learnt there."""
    text = "A neutron star, number {}. The star is bright." + " The house is near." * 150
    index = quick_build([{"year": 1900 + 50 * (n > 5), "text": text.format(n)} for n in range(8)], tmp_path / "i")
    for options in ({"period": "1950s"}, {"periods": "1950-1959"}):
        assert [usage.flag for usage in index.usages("star", **options)] == ["phrase", None] * 2
    late = index.frequency("star", periods="1950s", exclude_names=True)
    assert late[0] == index.frequency("star", exclude_names=True)[-1]
    assert late[0].usages == 2 and "2 in fixed phrases" in late.notes[0]


def test_audit_points_out_imbalance(quick_build, tmp_path):
    corpus = [{"year": 1850, "genre": "news", "text": "The plane. " * 10}]
    corpus += [{"year": 1990, "genre": "fiction", "text": f"The river {word}."} for word in ("house", "table", "line")]
    info = quick_build(corpus, tmp_path / "i").info()
    early, late = info.periods
    assert (early.words, early.duplicate_share, early.largest_document_share) == (20, 0.9, 1)
    assert (late.documents, late.duplicate_share, late.metadata) == (3, 0, {"genre": {"fiction": 1}})
    assert [any(sign in warning for warning in info.warnings) for sign in ("one document", "repeats", "genre=")] == [
        True
    ] * 3


def test_info_lists_the_values_of_each_column(small):
    assert small.info().to_json()["values"] == {"genre": {"distinct": 2, "documents": {"fiction": 2, "News": 1}}}


def test_a_corpus_of_a_year_or_two_is_cut_by_month_or_quarter(quick_build, tmp_path):
    def counts(index, periods=None):
        return {each.period: each.usages for each in index.frequency("plane", periods=periods)}

    days = ["2019-11-30", "2019-12-01", "2019-12-31", "2020-01-01", "2020-10", "2021-04-02"]
    posts = [{"id": day, "date": day, "text": f"The plane of {day}."} for day in days]
    year = quick_build(posts[:5], tmp_path / "year")
    assert counts(year) == {"2019-11": 1, "2019-12": 2, "2020-01": 1, "2020-10": 1}
    assert counts(year, "2019-12..2020-Q1,2020-q4") == {"2019-12..2020-Q1": 3, "2020-q4": 1}
    longer = quick_build(posts, tmp_path / "longer")
    assert counts(longer) == {"2019-Q4": 3, "2020-Q1": 1, "2020-Q4": 1, "2021-Q2": 1}
    # A default must not leave out a document that has only a year.
    vague = quick_build([*posts[:5], {"date": "2020", "text": "A plane."}], tmp_path / "vague")
    assert counts(vague) == {"2019": 3, "2020": 3}
    assert counts(vague, "month") == counts(year) and "1 document" in vague.frequency("plane", periods="month").notes[0]


def test_months_need_dates_with_months(index):
    with pytest.raises(QueryError, match="no document is dated to within a month"):
        index.frequency("plane", periods="month")


def test_a_german_noun_is_no_form_of_a_verb(quick_build, tmp_path):
    """In lower case, the dictionary takes "krieg" and "kriege" for "kriegen", and "arbeit" for "abarbeiten"."""
    documents = [{"year": 1900, "text": "Der Krieg kriegt Arbeit. Die Kriege waren lang. Sie waren da. Waren sie es?"}]
    index = quick_build(documents, tmp_path / "all", language="de")
    assert [usage.form for usage in index.usages("Krieg", lemma=True)] == ["Krieg", "Kriege"]
    assert [usage.form for usage in index.usages("kriegen", lemma=True)] == ["kriegt"]
    near = {row.word for row in index.collocates("Krieg", lemma=True, min_count=1)}
    assert near == {"der", "kriegen", "arbeit", "sein", "lang"}
    listed = quick_build(documents, tmp_path / "listed", language="de", words=["Krieg"])
    assert len(listed.usages("Krieg", lemma=True)) == 2


def test_lemma_never_drops_the_word_itself(quick_build, tmp_path):
    index = quick_build([{"year": 1900, "text": "A meeting, two meetings. Mr. Speaker, we meet."}], tmp_path / "i")
    assert [usage.form for usage in index.usages("meeting", lemma=True)] == ["meeting", "meetings"]
    assert [usage.form for usage in index.usages("Mr. Speaker")] == ["Mr. Speaker"]


@pytest.fixture(scope="module")
def typed(quick_build, tmp_path_factory):
    text = "The tide, a tidal #tide. Tides cost $5 or 5 pence. We meet at a meeting. Kindness! 汽《き》車 yᵉ"
    old = Document("old", Date.years(1800, 1800), "#ebb ebb", tokens=[Token(1, 4), Token(5, 8)])
    return quick_build([{"year": 1900, "text": text}, old], tmp_path_factory.mktemp("typed"))


@pytest.mark.parametrize(
    ("query", "forms"),
    [
        ("tid*", ["Tides", "tidal", "tide"]),
        ("*ness", ["Kindness"]),
        ("a t*l", ["a tidal"]),
        ("tide*,tide,Tide", ["Tides", "tide"]),
        ("tide|pence", ["pence", "tide"]),
        ("#tide", ["#tide"]),
        ("#ebb", ["ebb"]),  # as format 1 divided it
        ("$5", ["5"]),
        ("tide?", []),
        ("the+tide", []),
        ('"the tide"', ["The tide"]),
        ("汽車", ["汽《き》車"]),
        ("ye", ["yᵉ"]),
    ],
)
def test_no_character_of_a_query_is_lost(typed, query, forms):
    assert sorted(usage.form for usage in typed.usages(query)) == forms


def test_an_absent_variant_is_named(typed):
    assert typed.usages("tide,zzzq").notes == ['"zzzq" is not in the index.']
    with pytest.raises(UnknownWordError):
        typed.usages("zzz*")
    with pytest.raises(QueryError, match=r'write "tid\*"'):
        typed.usages("tid.*")


def test_a_lemma_means_the_same_without_its_plural(typed):
    assert [usage.form for usage in typed.usages("meeting", lemma=True)] == ["meeting"]
