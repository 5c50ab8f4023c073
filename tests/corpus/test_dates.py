import datetime

import pytest
from corpus.support import day, documents, read_all, seeded, write, year
from hypothesis import given
from hypothesis import strategies as st

from wordrift.corpus.dates.parse import parse_date
from wordrift.corpus.model import Date
from wordrift.errors import CorpusError

MARCH = Date(19050301, 19050331, "month")
WRITTEN = {
    year(1905): [
        "1905",
        "1905.0",
        "c. 1905",
        "ca.1905",
        "[1905?]",
        "1,905",
        "Spring 1905",
        "1905-00-00",
        "1905.",
    ],
    day(19050314): [
        *[
            "1905-03-14",
            "14/03/1905",
            "3/14/1905",
            "14.3.1905",
            "19050314",
            "March 14, 1905",
            "14 marzo 1905",
        ],
        *[
            "14th of March 1905",
            "14. März 1905",
            "1905-03-14T23:30:00-05:00",
            "3/14/1905 5:30 PM",
            "14-Mar-1905",
        ],
        *["Tue, 14 Mar 1905 10:00:00 GMT", "Tue Mar 14 10:00:00 +0000 1905", "1905-03-14 00:00:00.000Z"],
    ],
    MARCH: ["1905-03", "03/1905", "March 1905", "190503"],
    Date.years(1850, 1859): ["1850s", "1850's", "185-", "185?", "the 1850s"],
    Date.years(1810, 1860): [
        "1810-1860",
        "1810 – 1860",
        "1810-60",
        "1810/1860",
        "1810 to 1860",
        "c. 1810-1860",
    ],
    Date.years(1800, 1899): ["18xx", "19th century"],
    Date.years(1899, 1900): ["1899-1900"],
    year(79): ["AD 79", "79 CE", "0079", "79 n. Chr.", "79 d.C."],
    year(-44): ["44 BC", "44BCE", "c. 44 B.C.", "-44", "-0044", "44 v. Chr.", "44 a.C.", "44 av. J.-C."],
    day(-44 * 10000 + 315): ["15 March 44 BC", "-0044-03-15"],
    Date.years(-100, -44): ["100-44 BC", "100 BC - 44 BC"],
    Date.years(-27, 14): ["27 BC - AD 14", "27 BCE-14 CE"],
    Date.years(-500, -401): ["5th century BC"],
    Date.years(1, 99): ["1st century", "1st century AD"],
    day(19610412): [
        *["12. april 1961", "12 de abril de 1961", "12 kwietnia 1961 r.", "12 апреля 1961 г.", "12.04.1961 г."],
        *["1961年4月12日", "1961년 4월 12일", "１９６１年４月１２日", "April 12, 1961 Wednesday", "12 d’abril de 1961"],
        *["12. huhtikuuta 1961", "1961. április 12.", "1961. 04. 12.", "12 Nisan 1961 Çarşamba", "12 Απριλίου 1961"],
        *["12 अप्रैल 1961", "١٢ أبريل ١٩٦١", "12 نيسان 1961", "12 באפריל 1961", "ngày 12 tháng 4 năm 1961"],
        *["mercredi 12 avril 1961", "1961 m. balandžio 12 d.", "12. dubna 1961", "12 เมษายน 1961"],
    ],
    day(19050214): ["mar, 14 feb 1905", "14 fevrier 1905", "14 Febr. 1905"],
    None: [
        "n.d.",
        "unknown",
        "9999",
        "0",
        "-1",
        "1905-02-30",
        "March 14",
        "1860-1810",
        "12345",
        "after 1850",
        "14:30",
        *["0001-01-01", "-999", "-1850", "Vol 1905", "page 1523", "No. 3 1905", "um 1850", "Heft 3, 1905"],
    ],
}


@pytest.mark.parametrize("date", WRITTEN, ids=str)
def test_dates_as_written(date):
    assert {value: parse_date(value) for value in WRITTEN[date]} == dict.fromkeys(WRITTEN[date], date)


@seeded
@given(st.dates(datetime.date(1000, 1, 1), datetime.date(2099, 12, 31)))
def test_any_day_in_any_layout(date):
    expected = day(int(f"{date:%Y%m%d}"))
    for layout in (
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d.%m.%Y",
        "%B %d, %Y",
        "%d %b %Y",
        "%A, %d %B %Y %H:%M",
    ):
        assert parse_date(date.strftime(layout)) == expected
    assert parse_date(f"{date:%d/%m/%Y}", "dmy") == parse_date(f"{date:%m/%d/%Y}", "mdy") == expected
    assert parse_date(f"{date:%y-%m-%d}", "ymd", date.year - 30) == expected


@seeded
@given(
    st.lists(st.sampled_from([*"-/. s:²٣", "1905", "03", "31", "0", "may", "c.", "to", "BC"]), max_size=8).map("".join)
)
def test_any_text_is_an_ordered_date_or_none(value):
    date = parse_date(value, "dmy", 1900)
    assert date is None or -2100_0000 <= date.first <= date.last <= 2199_1231


@seeded
@given(st.integers(-2000, 2000).filter(bool), st.integers(0, 300), st.integers(1, 12), st.integers(1, 28))
def test_a_date_is_shown_as_it_is_read(number, span, month, day_of_month):
    last = min(number + span, 2000) or 1
    for date in (Date.years(number, last), day(number * 10000 + month * 100 + day_of_month)):
        # Short ranges of the first centuries, such as 10-12, read as other things.
        if not (date.precision == "range" and 0 < number < 100):
            assert parse_date(str(date), century=0) == date


def column(folder, *values, name="date", **options):
    rows = "".join(f"{value};Text {number}.\n" for number, value in enumerate(values))
    return [document.date for document in documents(write(folder, "a.csv", f"{name};text\n{rows}"), **options)]


def test_a_later_row_settles_the_order(tmp_path):
    assert column(tmp_path, *["03/04/1905"] * 1500, "14/03/1905")[0] == day(19050403)
    assert column(tmp_path, "03/04/1905", "03/14/1905")[0] == day(19050304)


@pytest.mark.parametrize(
    ("values", "flag", "options", "first"),
    [
        (["03/04/1905"], "--date-order", {"date_order": "mdy"}, day(19050304)),
        (["03/04/1905", "14/03/1905", "03/14/1905"], "--date-order", {"date_order": "dmy"}, day(19050403)),
        (["120304", "051130"], "--date-order ymd --century", {"date_order": "ymd", "century": 1900}, day(19120304)),
        (["190503", "200114"], "--date-order", {"date_order": "dmy", "century": 1900}, day(19030519)),
        (["14/03/05"], "--century", {"century": 1900}, day(19050314)),
        (["05"], "--century", {"century": 1950}, year(2005)),
        (["62", "14"], "--century 0", {"century": 0}, year(62)),
        (["1850", "44000", "44100"], "--date-form", {"date_form": "excel"}, day(19050123)),
        (["2563", "2540"], "another calendar.*--date-form", {"date_form": "excel"}, day(19070106)),
        (["915", "1530"], "--date-form years", {"date_form": "years"}, year(915)),
        (["1530", "1645", "1715"], "times of day.*--date-form", {"date_form": "years"}, year(1530)),
        (["1523", "1524", "1525"], "count its rows.*--date-form", {"date_form": "years"}, year(1523)),
        (["1750/1", "1751/2"], "--date-form", {"date_form": "sessions"}, Date.years(1750, 1751)),
        (["1800s", "1900s"], "--date-form", {"date_form": "centuries"}, Date.years(1800, 1899)),
        (["1800s"], "--date-form", {"date_form": "decades"}, Date.years(1800, 1809)),
        (["1908-09", "1909-10"], "--date-form", {"date_form": "sessions"}, Date.years(1908, 1909)),
        (["1905-06", "1912-13", "1909-03"], "--date-form", {"date_form": "months"}, Date(19050601, 19050630, "month")),
        (["3 listopada 1987"], "--language", {"language": "hr"}, day(19871003)),
    ],
)
def test_an_ambiguous_date_names_the_option_that_settles_it(tmp_path, values, flag, options, first):
    with pytest.raises(CorpusError, match=f'line 2: "{values[0]}".*{flag}'):
        column(tmp_path, *values)
    assert read_all(tmp_path / "a.csv", **options)[0][0].date == first


def test_numbers_that_count_days_or_seconds(tmp_path):
    assert column(tmp_path, 18448, 36525.5) == [day(19500704), day(19991231)]
    assert column(tmp_path, 1_600_000_000) == [day(20200913)]
    assert column(tmp_path, -2044915200000, 86_400_000, 1_600_000_000_000) == [
        day(19050315),
        day(19700102),
        day(20200913),
    ]
    assert column(tmp_path, 19050314, 190503) == [day(19050314), MARCH]


def test_a_mistyped_year_is_not_a_spreadsheet_date(tmp_path):
    found, skipped = read_all(write(tmp_path, "a.csv", "date,text\n1905,A\n19060,B\n1907,C\n"))
    assert [document.date for document in found] == [year(1905), year(1907)]
    assert [skip.reason for skip in skipped] == ['"19060" is not a date']


def test_two_date_columns_must_agree(tmp_path):
    agreeing = write(tmp_path, "a.csv", "year,date,birth_year,text\n1905,1905-03-14,1850,A\n1906,,1850,B\n")
    assert [document.date for document in documents(agreeing)] == [day(19050314), year(1906)]
    differing = write(tmp_path, "b.csv", "date_written,Publication Year,text\n1890,1905,A\n")
    with pytest.raises(CorpusError, match=r"date_written.*Publication Year.*--date-column"):
        documents(differing)
    (document,) = documents(differing, date_column="publication year")
    assert (document.date, document.metadata) == (year(1905), {"date_written": "1890"})


def test_a_date_and_time_without_separators_is_not_a_unix_time(tmp_path):
    for values in ([201903141230, 202003142359], [2019031412, 2020031400], [20190314123000, 20200314000000]):
        assert column(tmp_path, *values) == [day(20190314), day(20200314)]
    assert column(tmp_path, 1_500_000_000, 1_503_112_112, 1_600_000_000)[1] == day(20170819)
    with pytest.raises(CorpusError, match='"31121905" is not a date'):
        column(tmp_path, 31121905, 31121950)


@pytest.mark.parametrize(
    ("name", "values", "first"),
    [
        ("date", ["1909-10", "1912-13"], Date.years(1909, 1910)),
        ("date", ["1899/00", "1912/13"], Date.years(1899, 1900)),
        ("year", ["1908-09", "1909-10"], Date.years(1908, 1909)),
        ("date", ["1909-10", "1909-03"], Date(19091001, 19091031, "month")),
        ("date", ["1905-06"], Date(19050601, 19050630, "month")),
        ("year", ["1800s", "1850s"], Date.years(1800, 1809)),
        ("year", ["1800s", "18th century"], Date.years(1800, 1899)),
        ("decade", ["1800s", "1900s"], Date.years(1800, 1809)),
        ("year", ["62", "-450", "14"], year(62)),
        ("year", ["62", "120", "305"], year(62)),
        ("date", ["14", "44 BC"], year(14)),
        ("date", ["3 listopada 1987", "14 października 1987"], day(19871103)),
        ("date", ["3 listopada 1987", "14 siječnja 1987"], day(19871003)),
        ("date", ["sty 1987", "lut 1987"], Date(19870101, 19870131, "month")),
        ("date", ["17. maj 2016", "21 de março de 2004"], day(20160517)),
        ("year", ["1750/1", "1759/0"], Date.years(1750, 1751)),
        ("date", ["1905-7", "1905-3"], Date(19050701, 19050731, "month")),
        ("date", ["3 avril 2016 à 14h30"], day(20160403)),
        ("timestamp", ["1850", "1975"], year(1850)),
        ("timestamp", ["36525.5", "36526.25"], day(19991231)),
        ("period", ["1850", "1900"], year(1850)),
        ("date", ["-450", "1905"], year(-450)),
        ("time", ["1850", "1975"], year(1850)),
        ("time", ["1600000000"], day(20200913)),
    ],
)
def test_a_column_has_one_form(tmp_path, name, values, first):
    assert column(tmp_path, *values, name=name)[0] == first


def test_a_year_may_lie_in_the_decade_beside_it():
    assert documents([{"year": 1855, "decade": 1850, "text": "A"}])[0].date == year(1855)
    with pytest.raises(CorpusError, match="--date-column"):
        documents([{"year": 1865, "decade": 1850, "text": "A"}])


@pytest.mark.parametrize("times", [(1530, 1645), (2400.5, 3012.25), (1530, 1675), ("14:30", "15:45")])
def test_a_column_of_times_leaves_the_date_to_the_file_name(tmp_path, times):
    path = write(tmp_path, "1995-03-04.csv", "time,text\n" + "".join(f"{time},Text.\n" for time in times))
    assert [(d.date, d.metadata) for d in documents(path)] == [(day(19950304), {"time": str(t)}) for t in times]


def test_serial_numbers_that_start_among_the_years_are_found_out(tmp_path):
    with pytest.raises(CorpusError, match="serial numbers"):
        column(tmp_path, *range(1001, 2500, 3))


@pytest.mark.parametrize("values", [(1530, 1645), (1530.25, 1906.5), (36525, 41200), (153000, 164500)])
def test_a_timestamp_may_be_a_place_in_a_recording(tmp_path, values):
    with pytest.raises(CorpusError, match="--date-form"):
        column(tmp_path, *values, name="timestamp")
