import gzip
import shutil

import pytest
from corpus.support import day, documents, read_all, seeded, words, write, year
from hypothesis import given
from hypothesis import strategies as st

from wordrift.corpus.formats.wug import wug_uses
from wordrift.corpus.model import Date
from wordrift.corpus.parts import parts
from wordrift.errors import CorpusError


def ids(sources):
    return [document.id for document in documents(sources)]


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("Session 25 - 1970/ALB_25_1970.txt", year(1970)),
        ("export_2024/speech1905.txt", year(1905)),
        ("1905/news/page_1234.txt", year(1905)),
        ("1900s/1905-03-14 Times.txt", day(19050314)),
        ("1905/03/14/a.txt", day(19050314)),
        ("1905/9c1f2019ab77e0d3.txt", year(1905)),
        ("1387_chaucer.txt", year(1387)),
        ("1850s/a.txt", Date.years(1850, 1859)),
        ("1810-1860/a", Date.years(1810, 1860)),
        ("news_1944_1850.txt", year(1944)),
    ],
)
def test_dates_from_the_path(tmp_path, name, date):
    write(tmp_path, f"corpus/{name}", "Some text.")
    assert documents(tmp_path / "corpus")[0].date == date


def test_a_year_above_the_corpus_does_not_date_it(tmp_path):
    write(tmp_path, "project_2024/corpus/pg1342.txt", "Some text.")
    with pytest.raises(CorpusError, match=r"pg1342\.txt: it has no date.*--date"):
        documents(tmp_path / "project_2024/corpus")


def test_two_years_in_a_name_need_a_pattern(tmp_path):
    path = write(tmp_path, "1984_Orwell_1949.txt", "It was cold.")
    with pytest.raises(CorpusError, match=r"1984 or 1949.*--date-pattern"):
        documents(path)
    assert documents(path, date_pattern=r"(\d+)\.txt")[0].date == year(1949)


def test_ids_hold_however_the_files_are_named(tmp_path, monkeypatch):
    expected = ["1970/a.txt", "1971/a.txt"]
    files = [write(tmp_path, f"corpus/{name}", "Some text.") for name in expected]
    assert ids(tmp_path / "corpus") == ids(files) == ids([file.parent for file in files]) == expected
    for kind in ("zip", "xztar"):
        assert ids(shutil.make_archive(tmp_path / "corpus", kind, tmp_path, "corpus")) == expected
    monkeypatch.chdir((tmp_path / "corpus").rename(tmp_path / "moved"))
    assert ids(".") == ids([".", "1970"]) == expected


def test_equal_names_in_two_folders_get_different_ids(tmp_path):
    for name in ("us/1970/a.txt", "uk/1970/a.txt", "news/1970.txt", "novels/1970.txt"):
        write(tmp_path, name, "Some text.")
    assert ids([tmp_path / "us", tmp_path / "uk"]) == ["us/1970/a.txt", "uk/1970/a.txt"]
    assert ids(tmp_path / "news") + ids(tmp_path / "novels") == ["news/1970.txt", "novels/1970.txt"]


def test_clutter_is_ignored_and_other_files_are_reported(tmp_path):
    for name in (".DS_Store", "._1905.txt", "__MACOSX/1905.txt", "1906.png"):
        write(tmp_path, name, bytes(range(256)))
    for name, text in {"1905.txt": "Text.", "1907.txt": " \n", "README.md": "Hi", "notes.txt": "Hm"}.items():
        write(tmp_path, name, text)
    (tmp_path / "loop").symlink_to(tmp_path)
    found, skipped = read_all(tmp_path)
    assert [document.text for document in found] == ["Text."]
    assert [skip.source.rpartition("/")[2] for skip in skipped] == [
        "1906.png",
        "1907.txt",
        "README.md",
        "notes.txt",
    ]


@pytest.mark.parametrize(
    ("table", "options"), [("texts/list.csv", False), ("metadata.csv", False), ("elsewhere/list.csv", True)]
)
def test_a_metadata_table_dates_and_describes_files(tmp_path, table, options):
    write(tmp_path, "texts/emma.txt", "Emma Woodhouse.")
    write(tmp_path, "texts/1984.txt", "It was cold.")
    path = write(tmp_path, table, "Author;File;Year\nAusten;emma.txt;1815\nOrwell;1984;1949\n")
    found = documents(tmp_path / "texts", metadata_table=str(path) if options else None)
    assert [(d.date, d.metadata) for d in found] == [
        (year(1949), {"author": "Orwell"}),
        (year(1815), {"author": "Austen"}),
    ]


def test_a_metadata_table_may_list_the_ids_of_rows(tmp_path):
    table = write(tmp_path, "about.csv", "id,year,party\nB,1906,Whig\nA,1905,Tory\n")
    found = documents(write(tmp_path, "rows.csv", "id,text\nA,One\nB,Two\n"), metadata_table=str(table))
    assert [(d.date, d.metadata["party"]) for d in found] == [(year(1905), "Tory"), (year(1906), "Whig")]


def test_a_table_with_no_date_is_dated_by_its_name(tmp_path):
    assert documents(write(tmp_path, "tweets_2012.csv", "text\nHello, world\n"))[0].text == "Hello, world"
    assert documents(tmp_path)[0].date == year(2012)


def test_a_sentence_a_line_dated_or_labelled(tmp_path):
    for name in ("corpus1", "corpus2"):
        write(tmp_path, f"{name}.txt.gz", gzip.compress(b"the plane be flat\nhe say. No more\n"))
    first, second = documents(tmp_path, date=("corpus1.txt.gz=1810-1860", f"{tmp_path}/corpus2.txt.gz=1960s"))
    assert (first.date, second.date) == (Date.years(1810, 1860), Date.years(1960, 1969))
    assert words(first) == [["the", "plane", "be", "flat"], ["he", "say", "No", "more"]]
    late, early = documents(tmp_path, date=("corpus2=early", "*1.txt.gz=late"))
    assert (early.date, early.metadata) == (Date(10101, 11231, "label"), {"period": "early"})
    assert late.date.first == 20101
    with pytest.raises(CorpusError, match="names no file"):
        documents(tmp_path, date=("corpus3=1900",))


@seeded
@given(
    st.sampled_from(["One two. ", "unstopped ", "x", "bro-\nken ", "A para.\n\n", "中文。"]),
    st.integers(999, 99_999),
)
def test_parts_do_not_depend_on_how_the_text_arrives(unit, size):
    text = unit * (120_000 // len(unit))
    whole = list(parts("a", year(1905), [text], {}, ""))
    assert list(parts("a", year(1905), (text[i : i + size] for i in range(0, len(text), size)), {}, "")) == whole
    assert "".join(part.text for part in whole) == text
    assert all(part.text.endswith(unit) for part in whole)


def test_wug_folder(tmp_path):
    header = "lemma\tdate\tgrouping\tidentifier\tcontext\tindexes_target_token\tindexes_target_sentence\n"
    rows = 'plane\t1836\t1\tu1\t"A plane\t3:8\t0:8\nplane\t1929\t1929-1965\tu2\tThe plane".\t4:9\t0:11\n'
    write(tmp_path, "data/plane/uses.csv", header + rows)
    write(tmp_path, "data/plane/judgments.csv", "identifier1\tcomment\tdate\nu1\tHm\t2020\n")
    found, _ = read_all(tmp_path)
    assert [(d.id, d.date, d.text) for d in found] == [
        ("u1", year(1836), '"A plane'),
        ("u2", Date.years(1929, 1965), 'The plane".'),
    ]
    assert found[0].metadata == {"lemma": "plane", "grouping": "1"}
    assert [use.context[slice(*use.target)] for use in wug_uses(tmp_path)] == ["plane", "plane"]


def test_a_date_for_one_file_comes_before_that_for_its_folder(tmp_path):
    for name in ("a", "b"):
        write(tmp_path, f"old/{name}.txt", "Some text.")
    for rules in (("old=1900", "b.txt=1950"), ("b.txt=1950", "old=1900")):
        assert [document.date for document in documents(tmp_path, date=rules)] == [year(1900), year(1950)]


def test_each_folder_is_described_by_its_own_table(tmp_path):
    for folder, number in (("uk", 1990), ("us", 1905)):
        write(tmp_path, f"{folder}/metadata.csv", f"file,year,land\n001.txt,{number},{folder}\n")
        write(tmp_path, f"{folder}/texts/001.txt", "Some text.")
    write(tmp_path, "za/1950/001.txt", "Some text.")
    assert [(d.date, d.metadata.get("land")) for d in documents(tmp_path)] == [
        (year(1990), "uk"),
        (year(1905), "us"),
        (year(1950), None),
    ]


@pytest.mark.parametrize(
    "table", ["file,year,comment\na.txt,1905,Torn\nb.txt,1906,\n", "document,year\na,1905\nb,1906\n"]
)
def test_a_table_that_names_the_files_is_not_read_as_their_texts(tmp_path, table):
    write(tmp_path, "list.csv", table)
    write(tmp_path, "more.csv", "id,year,speech\nc,1907,C\n")
    for name in "ab":
        write(tmp_path, f"{name}.txt", name.upper())
    assert [(d.date.first // 10000, d.text) for d in documents(tmp_path)] == [(1905, "A"), (1906, "B"), (1907, "C")]


def test_a_table_inside_the_corpus_comes_before_one_beside_it(tmp_path):
    write(tmp_path, "corpus/texts/a.txt", "Some text.")
    write(tmp_path, "corpus/about/list.csv", "file,year\na.txt,1905\n")
    write(tmp_path, "metadata.csv", "file,year\na.txt,1990\n")
    assert documents(tmp_path / "corpus")[0].date == year(1905)


def test_a_name_does_not_stand_in_for_a_date_that_the_table_calls_unknown(tmp_path):
    for name in ("1984", "1905"):
        write(tmp_path, f"{name}.txt", "Some text.")
    write(tmp_path, "metadata.csv", "file,year\n1984.txt,unknown\n1905.txt,\n")
    found, (skipped,) = read_all(tmp_path)
    assert [document.date for document in found] == [year(1905)]
    assert skipped.source.endswith("1984.txt") and 'line 2, "unknown" is not a date' in skipped.reason
