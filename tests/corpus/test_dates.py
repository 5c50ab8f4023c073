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
@given(st.lists(st.sampled_from([*"-/. s:²٣", "1905", "03", "31", "0", "may", "c.", "to"]), max_size=8).map("".join))
def test_any_text_is_an_ordered_date_or_none(value):
    date = parse_date(value, "dmy", 1900)
    assert date is None or 100_0101 <= date.first <= date.last <= 2199_1231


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
    ],
)
def test_an_ambiguous_date_names_the_option_that_settles_it(tmp_path, values, flag, options, first):
    with pytest.raises(CorpusError, match=f'line 2: "{values[0]}".*{flag}'):
        column(tmp_path, *values)
    assert column(tmp_path, *values, **options)[0] == first


def test_numbers_that_count_days_or_seconds(tmp_path):
    assert column(tmp_path, 1900, 18448, 36525.5) == [day(19050314), day(19500704), day(19991231)]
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
