import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
from functools import partial

import openpyxl
import pandas
import pytest
from corpus.support import day, documents, read_all, seeded, words, write, year
from hypothesis import given
from hypothesis import strategies as st

from wordrift.corpus.formats.tabular.tables import table_rows
from wordrift.corpus.model import PART_CHARACTERS, Document, Token
from wordrift.errors import CorpusError

HEADER = ["id", "year", "genre", "text"]
ROWS = [["a", 1905, "news", 'Zoë’s café; "cheap", too.\nAnd good.'], ["b", 1950, "fiction", "null"]]


def delimited(rows, delimiter=",", end="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=end).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def as_rows(found):
    assert all(list(document.metadata) == ["genre"] for document in found)
    return [[d.id, d.date.first // 10000, d.metadata["genre"], d.text] for d in found]


CLEAN = delimited([HEADER, *ROWS])
FRAME = pandas.DataFrame(ROWS, columns=HEADER)
OBJECTS = FRAME.to_dict("records")
SAVED = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "windows.CSV": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": "sep=;\n" + delimited([HEADER, *ROWS], ";"),
    "tabs.csv": delimited([HEADER, *ROWS], "\t"),
    "unicode.txt": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "padded.csv": delimited([[" ID", "Year ", " Genre ", "TEXT"], *ROWS]),
    "title.csv": delimited([["Text"], ["Date", "2024-01-01"], [], HEADER, ROWS[0], [""] * 4, [], ROWS[1]]),
    "pandas.csv": FRAME.astype({"year": float}).to_csv(),
    "twice.csv": FRAME.rename_axis("Unnamed: 0").reset_index().to_csv(),
    "a.csv.gz": gzip.compress(CLEAN.encode()),
    "a.csv.bz2": bz2.compress(CLEAN.encode("cp1252")),
    "a.jsonl.xz": lzma.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "array.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "documents": OBJECTS}),
    "columns.json": FRAME.to_json(),
    "a.parquet": FRAME.set_axis([5, 9]).to_parquet(),
    "a.parquet.gz": gzip.compress(FRAME.to_parquet()),
    "a.xlsx": workbook(notes=[["Date", "today"]], data=[["Title"], [], *([None, *row] for row in [HEADER, *ROWS])]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    assert as_rows(documents(write(tmp_path, name, SAVED[name]))) == ROWS


def test_frames_and_dicts_read_as_files_do():
    for source in (FRAME, FRAME.set_index("id"), OBJECTS, iter(OBJECTS), FRAME.itertuples()):
        assert as_rows(documents(source)) == ROWS


cells = st.text('ab é’,;|"\t\n{[\\', min_size=1, max_size=30).map(lambda text: text.strip() or "x")


@seeded
@given(
    st.lists(st.tuples(st.integers(1500, 2020), cells, cells), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_rows_come_back(tmp_path, values, delimiter, encoding):
    rows = [[f"d{number}", *row] for number, row in enumerate(values)]
    objects = [dict(zip(HEADER, row, strict=True)) for row in rows]
    dump = partial(json.dumps, ensure_ascii=False)
    saved = {
        "a.csv": delimited([HEADER, *rows], delimiter),
        "a.json": dump(objects),
        "a.jsonl": "\n".join(map(dump, objects)),
    }
    for name, content in saved.items():
        assert as_rows(documents(write(tmp_path, name, content.encode(encoding)))) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late_and_a_cell_may_be_long(tmp_path, encoding):
    text = "Plain words here. " * 20_000 + "Déjà vu, café. " * 20_000 + "End."
    found = documents(write(tmp_path, "a.csv", delimited([["year", "text"], [1905, text]]).encode(encoding)))
    assert "".join(part.text for part in found) == text
    assert all(len(part.text) <= PART_CHARACTERS and text.startswith(part.text, part.offset) for part in found)
    assert all(part.text.endswith(". ") for part in found[:-1])


def test_an_array_longer_than_a_block(tmp_path):
    objects = [{"year": 1905, "text": "é" * size} for size in (1, 70_000, 11, 30_000, 5)]
    found = documents(write(tmp_path, "a.json", json.dumps(objects)))
    assert sum(len(part.text) for part in found) == 100_017


def test_a_truncated_array_is_an_error(tmp_path):
    with pytest.raises(CorpusError, match="not valid JSON"):
        documents(write(tmp_path, "a.json", json.dumps(OBJECTS)[:-1]))


def test_columns_that_differ_only_in_case_are_both_kept(tmp_path):
    found = documents(write(tmp_path, "a.csv", "year,Genre,genre,text\n1905,news,sport,A\n1906,,law,B\n"))
    assert [d.metadata for d in found] == [{"genre": "news", "genre 2": "sport"}, {"genre 2": "law"}]
    found = documents([{"year": 1905, "Genre": "news", "text": "A"}, {"year": 1905, "genre": "law", "text": "B"}])
    assert [d.metadata for d in found] == [{"genre": "news"}, {"genre": "law"}]


def test_every_row_is_read_or_reported(tmp_path):
    lines = [
        "year,text",
        "1901,Good",
        "1902,Stray, comma",
        '1903,"Open quote',
        "1904,Good too",
        ",No date",
        "1906,",
        '1907,"Fine"',
    ]
    found, skipped = read_all(write(tmp_path, "a.csv", "\n".join(lines)))
    assert [document.text for document in found] == ["Good", "Good too", "Fine"]
    assert sorted((skip.source.rpartition("/")[2], skip.reason) for skip in skipped) == [
        ("a.csv, line 3", "it has 3 fields and the header has 2"),
        ("a.csv, line 4", "a quoted field is not closed properly"),
        ("a.csv, line 6", "it has no date"),
        ("a.csv, line 7", "it has no text"),
    ]


def test_quotes_in_an_unquoted_tsv_are_text(tmp_path):
    texts = ['"Go," he said.', '"Unclosed', 'and "so" on']
    path = write(tmp_path, "a.tsv", "year\ttext\n" + "".join(f"1905\t{text}\n" for text in texts))
    assert [document.text for document in documents(path)] == texts


def test_json_lines_with_faults(tmp_path):
    lines = [
        '{"text": "A \\ud83d", "meta": {"year": 1905, "tags": ["x", "y"]}, "n": NaN}',
        "{oops",
        "[1]",
        '{"text": "B"}',
    ]
    (document,), skipped = read_all(write(tmp_path, "dump_2020.jsonl", "\n".join(lines)))
    assert (document.text, document.date, document.metadata) == (
        "A \ufffd",
        year(1905),
        {"meta.tags": "x; y"},
    )
    assert [skip.source[-6:] for skip in skipped] == ["line 2", "line 3", "line 4"]


def test_without_an_id_the_order_of_rows_does_not_matter():
    rows = [{"year": 1905, "text": "A"}, {"year": 1906, "text": "A"}, {"year": 1905, "text": "B"}]
    ids = [document.id for document in documents(rows)]
    assert len(set(ids)) == 3
    assert [document.id for document in documents(rows[::-1])] == ids[::-1]


def test_columns_by_option(tmp_path):
    path = write(tmp_path, "a.csv", "id,wann,text_en,text_de\n1,1905,Dog,Hund\n")
    with pytest.raises(CorpusError, match=r'"text_en" or "text_de".*--text-column'):
        documents(path)
    with pytest.raises(CorpusError, match=r'no date column among "id", "wann".*--date-column'):
        documents(path, text_column="text_de")
    (document,) = documents(path, text_column="text_de", date_column="Wann", id_column="none")
    assert (document.text, document.metadata) == ("Hund", {"id": "1", "text_en": "Dog"})


def test_workbook_dates_and_sheets(tmp_path):
    sheets = {name: [["date", "text"], [datetime.datetime(1905, 3, 14), name]] for name in ("one", "two")}
    path = write(tmp_path, "a.xlsx", workbook(**sheets))
    with pytest.raises(CorpusError, match=r"one, two.*--sheet"):
        documents(path)
    assert [(d.text, d.date) for d in documents(path, sheet="two")] == [("two", day(19050314))]
    assert len(documents(path, sheet="*")) == 2


def test_missing_values_in_a_frame():
    frame = pandas.DataFrame({"date": pandas.to_datetime(["1905-03-14", None, "1906-01-01"]), "text": ["A", "B", None]})
    found, skipped = read_all(frame)
    assert [document.date for document in found] == [day(19050314)]
    assert skipped == [("row 2", "it has no date"), ("row 3", "it has no text")]


def test_a_long_document_object_keeps_its_tokens():
    tokens = [Token(start, start + 5, "x") for start in range(0, 120_000, 6)]
    found = documents([Document("a", year(1905), "ab cd " * 20_000, tokens=tokens)])
    assert len(found) == 3
    assert [part.text[start:end] for part in found for start, end, _, _ in part.tokens] == ["ab cd"] * 20_000


def test_table_rows_of_a_word_list(tmp_path):
    path = write(tmp_path, "norms.txt", "Ratings\nItem\tMean\tSD\nword\t4,5\t1,2\nnull\t2,0\t0,5\n")
    for known in (None, lambda name: name == "word"):
        assert [list(row.cells.items())[:2] for row in table_rows(path, known)] == [
            [("Item", "word"), ("Mean", "4,5")],
            [("Item", "null"), ("Mean", "2,0")],
        ]


def test_a_quotation_over_several_rows_of_a_tsv_does_not_join_them(tmp_path):
    rows = [(1905, '"I am here.'), (1950, "It is late."), (1990, 'And I stay."')]
    text = "year\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in rows) + '1991\t"In 1850\n\tIn 1860"\n'
    found = documents(write(tmp_path, "a.tsv", text))
    assert [(d.date.first // 10000, d.text) for d in found] == [*rows, (1991, "In 1850\n\tIn 1860")]


def test_a_sheet_of_data_with_fewer_columns_is_reported(tmp_path):
    path = write(tmp_path, "a.xlsx", workbook(old=[["year", "text"], [1850, "A"]], new=[HEADER, *ROWS]))
    found, (skipped,) = read_all(path)
    assert as_rows(found) == ROWS
    assert skipped.source.endswith("sheet old") and "--sheet" in skipped.reason


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_settles_the_encoding_of_a_long_file(tmp_path, encoding):
    text = "😀 word " * 6000
    assert documents(write(tmp_path, "1905.txt", f"\ufeff{text}".encode(encoding)))[0].text == text


@pytest.mark.parametrize(
    "value",
    [
        {"year": 1905, "body": "Mine", "comments": [{"year": 2020, "text": "Theirs"}]},
        {"year": 1905, "speech": "Mine", "authors": [{"name": "A"}]},
        {"meta": {"year": 1905}, "content": {"text": "Mine"}},
        {"comment": "An export", "documents": [{"year": 1905, "text": "Mine"}]},
        {"text": [{"year": 1905, "text": "Mine"}]},
        {"a": {"year": 1905, "text": "Mine"}},
    ],
)
def test_an_object_is_one_document_or_wraps_them(tmp_path, value):
    (document,) = documents(write(tmp_path, "a.json", json.dumps(value)))
    assert (document.date, document.text) == (year(1905), "Mine")


def test_escaped_punctuation_is_no_word():
    (document,) = documents([{"year": 1905, "text": "A &#39;b&#x27; &lsquo;c&rsquo; &#8212; d"}])
    assert words(document) == [["A", "b", "c", "d"]]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_joined_end_to_end_keep_their_own_column_order(tmp_path, mark):
    joined = f"id,year,text\n1,1905,One.\n{mark}year,text,id\n1950,Two.,1999\n"
    found = documents(write(tmp_path, "a.csv", joined))
    assert [(d.id, d.date, d.text) for d in found] == [("1", year(1905), "One."), ("1999", year(1950), "Two.")]


def test_a_delimiter_after_the_header_hides_no_stray_one(tmp_path):
    found, skipped = read_all(write(tmp_path, "a.csv", "year,text,\n1905,One.\n1906,Two, three.\n1907,Four.\n"))
    assert [d.text for d in found] == ["One.", "Four."]
    assert [each.source[-6:] for each in skipped] == ["line 3"]
    noted = documents(write(tmp_path, "b.csv", "year,text,\n1905,One.,\n1906,Two.,a note\n"))
    assert [d.text for d in noted] == ["One.", "Two."]
