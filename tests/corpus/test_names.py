"""The names of a folder's files are judged as a whole."""

import io
import random
import zipfile

import pytest
from corpus.support import day, documents, read_all, write, year

from wordrift.corpus.model import Date
from wordrift.errors import CorpusError


def dates(folder, names, **options):
    """In the order of the names."""
    for name in names:
        write(folder, f"corpus/{name}.txt", name)
    found = {document.text: document.date for document in documents(folder / "corpus", **options)}
    return [found[name] for name in names]


@pytest.mark.parametrize(
    "names",
    [
        {f"times_1995/article_{number}": year(1995) for number in ("0012", "1523", "2500")},
        {"times_1995/article_1523": year(1995), "times_1996/article_7": year(1996)},
        {"1995/1523": year(1995), "1995/4100": year(1995)},
        {"1905_1523": year(1905), "1905_0012": year(1905)},
        {"1905/pg1661": year(1905), "1905/1342-0": year(1905)},
        {"ALB_25_1970": year(1970), "AD_48_1993": year(1993)},
        {"The Thin Red Line 1962": year(1962), "Emma 1815": year(1815)},
        {"1905/1115": year(1905), "1905/1130": year(1905)},
        {"1905-0": year(1905), "1905-1": year(1905)},
        {"2020-03-14_1530": day(20200314), "2020-03-15/1645": day(20200315), "2020/03/16/1705": day(20200316)},
        {"Emma 1815": year(1815), "Catch 22 1961": year(1961), "Fahrenheit 451 1953": year(1953)},
        {f"speech_{number}": year(number) for number in range(1949, 1960)},
        {"doc_1905": year(1905), "doc_1950": year(1950)},
        {"lat_-0450_IT0285": year(-450), "lat_0062_IT0001": year(62), "lat_1200_IT1850": year(1200)},
        {"Cicero 63 BC": year(-63), "Pliny AD 79": year(79)},
        {"1800s/a": Date.years(1800, 1809), "1850s/a": Date.years(1850, 1859)},
        {"1800s/1850": year(1850), "1900s/1950": year(1950)},
        {"...And then 1905": year(1905), ".45 Colt 1906": year(1906)},
    ],
    ids=lambda names: next(iter(names)),
)
def test_dates_from_names(tmp_path, names):
    assert dates(tmp_path, names) == list(names.values())


@pytest.mark.parametrize(
    ("names", "options", "first"),
    [
        (["pg1952", "1342-0", "pg1661"], {"date_pattern": r"(\d{4})"}, year(1952)),
        (["times_1995/article_1523"], {"date_pattern": r"_(\d{4})/"}, year(1995)),
        (["doc_1901", "doc_1902", "doc_1903"], {"date_pattern": r"(\d{4})"}, year(1901)),
        (["x_2024/talk_1905", "x_2024/talk_1950", "x_2024/talk_195"], {"date_pattern": r"k_(\d+)"}, year(1905)),
        (["1030", "1145", "1530"], {"date_pattern": r"(\d{4})"}, year(1030)),
        (["talk_1530", "talk_1645", "talk_1715"], {"date_pattern": r"(\d{4})"}, year(1530)),
        (["letter_1498", "letter_1499", "letter_1500"], {"date_pattern": r"(\d{4})"}, year(1498)),
        (["1952/pg1952", "1661/1661-h", "1342/1342.txt"], {"date_pattern": r"(\d{4})"}, year(1952)),
        (["1905.01234", "2003.05002"], {"date_pattern": r"(\d{4})"}, year(1905)),
        (["pp1523-1530", "box1877", "user1987"], {"date_pattern": r"(\d{4})"}, year(1523)),
        (["a_15230412", "a_15234871", "a_15239999"], {"date_pattern": r"(\d{4})"}, year(1523)),
        (["1800s/a", "1900s/a"], {"date_form": "centuries"}, Date.years(1800, 1899)),
    ],
)
def test_names_in_doubt_need_an_option(tmp_path, names, options, first):
    with pytest.raises(CorpusError, match="--" + next(iter(options)).replace("_", "-")):
        dates(tmp_path, names)
    assert dates(tmp_path, names, **options)[0] == first


def serial_numbers(generator):
    """Serial numbers, pages or times, with some that would pass for years."""
    kind, count = generator.choice(["scattered", "run", "times"]), generator.randint(10, 20)
    if kind == "times":
        minutes = [15 * 60 + 30, 9 * 60, 22 * 60, *generator.sample(range(24 * 60), count)]
        return [f"{minute // 60:02}{minute % 60:02}" for minute in set(minutes)]
    if kind == "run":
        numbers = range(generator.randint(1, 40), generator.randint(1600, 3000), 97)
    else:
        numbers = {1523, 1905, *generator.sample(range(1, generator.choice([2500, 9999, 30_000])), count)}
    width = generator.choice([1, 4, 5])
    return [f"{number:0{width}}" for number in numbers]


def dated_documents(source):
    try:
        return read_all(source)[0]
    except CorpusError as error:
        assert "--" in str(error)
        return []


@pytest.mark.parametrize("seed", range(60))
def test_serial_numbers_times_and_pages_are_never_dates(tmp_path, seed):
    generator = random.Random(seed)
    numbers = serial_numbers(generator)
    layout = generator.choice(["{}", "article_{}", "p{}", "{} Smith", "tape-{}-a", "box 3 leaf {}", "{}/text"])
    for number in numbers:
        write(tmp_path, f"corpus/{layout.format(number)}.txt", "Some text.")
    assert dated_documents(tmp_path / "corpus") == []
    for name in ("date", "time", "timestamp", "period", "created", "page"):
        assert dated_documents([{name: number, "text": "Some text."} for number in numbers]) == []


def test_years_of_the_first_century_and_before_it_are_given_as_numbers(tmp_path):
    given = ("a.txt=62", "b.txt=14", "c.txt=-450", "d.txt=44 BC", "e.txt=120")
    assert dates(tmp_path, "abcde", date=given) == [year(62), year(14), year(-450), year(-44), year(120)]
    for labels in (("a.txt=1", "[b-e].txt=2"), ("a.txt=c1", "[b-e].txt=c2")):
        assert {date.precision for date in dates(tmp_path, "abcde", date=labels)} == {"label"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_file_vanishes_unreported(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in [("1905.txt", "A"), ("1905.txt", "B"), (".old 1906.txt", "C"), ("A: 1907.txt", "D")]:
            archive.writestr(name, text)
    found, skipped = read_all(write(tmp_path, "a.zip", packed.getvalue()))
    assert [document.text for document in found] == ["B", "D"]
    assert [skip.source.rpartition("/")[2] for skip in skipped] == ["1905.txt", ".old 1906.txt"]


@pytest.mark.parametrize("pattern", ["(", "a{99999999999999}", "(" * 499 + ")" * 499, "a" * 100_000], ids=len)
def test_a_bad_pattern_is_refused_in_a_line(tmp_path, pattern):
    with pytest.raises(CorpusError, match=r"^--date-pattern .{1,200}$"):
        dates(tmp_path, ["1905"], date_pattern=pattern)
