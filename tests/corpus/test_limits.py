import gzip
import io
import random
import tracemalloc
import zipfile

import openpyxl
import pytest
from corpus.support import documents, read_all, seeded, write
from hypothesis import given
from hypothesis import strategies as st

from wordrift.corpus import limits
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.stream import read
from wordrift.corpus.text.sentences import split
from wordrift.errors import CorpusError

NOISE = random.Random(0).randbytes(5000)
LONG = "word " * 60_000
TEI = "<TEI><text><p>{}</p></text></TEI>"


def zipped(name, content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return out.getvalue()


def stray_cell():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD100000"] = "text"
    book.save(out)
    return out.getvalue()


REFUSED = {
    "binary.txt": (NOISE, "binary file"),
    "binary.csv": (NOISE, "binary file"),
    "binary.xlsx": (NOISE, "binary file"),
    "binary.parquet": (NOISE, "as Parquet"),
    "binary.zip": (NOISE, "cannot be unpacked"),
    "empty.jsonl": ("", "empty"),
    "header.csv": ("year,text\n", "no rows"),
    "undated.jsonl": ('{"text": "A"}', "no date column"),
    "undated.vrt": ("<text>\nA\n</text>\n", "no date"),
    "cut.txt.gz": (gzip.compress(NOISE.hex().encode())[:-50], "cannot be read"),
    "bomb.txt.gz": (gzip.compress(b"a " * 1_000_000), "200 times"),
    "bomb.zip": (zipped("1905.txt", "a " * 1_000_000), "200 times"),
    "bomb.xlsx": (zipped("xl/sharedStrings.xml", "a " * 1_000_000), "200 times"),
    "stray.xlsx": (stray_cell(), "XFD100000"),
    "line.csv": (f"year,text\n1905,{LONG}", "100,000 characters"),
    "line.jsonl": (f'{{"year": 1905, "text": "{LONG}"}}', "100,000 characters"),
    "line.json": (f'[{{"year": 1905, "text": "{LONG}"}}]', "100,000 characters"),
    "1905.xml": (TEI.format(LONG), "100,000 characters"),
    "deep.json": ("[" * 5000, "200 levels"),
    "deep.jsonl": ('{"a":' * 300 + "1" + "}" * 300, "200 levels"),
    "deeper.jsonl": ('{"a":' * 5000, "200 levels"),
    "deep.xml": (TEI.format("<hi>" * 300), "200 levels"),
    "laughs.xml": ('<!DOCTYPE TEI [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>' + TEI.format("&b;"), "entity"),
    "broken.xml": (TEI.format("A & B"), "line 1.*not well-formed"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusal_is_one_line_with_the_file_and_the_cause(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 100_000)
    monkeypatch.setattr(limits, "FREE_BYTES", 1_000_000)
    content, cause = REFUSED[name]
    with pytest.raises(CorpusError, match=f"{name}.*{cause}") as raised:
        read_all(write(tmp_path, name, content))
    assert "\n" not in str(raised.value)


def test_nothing_to_read(tmp_path):
    for sources, cause in [
        (tmp_path, "empty"),
        ([], "empty"),
        (tmp_path / "gone", "does not exist"),
        ([1], "not int"),
    ]:
        with pytest.raises(CorpusError, match=cause):
            read_all(sources)


def test_xml_loads_no_external_entity(tmp_path):
    other = write(tmp_path, "other.txt", "outside")
    doctype = f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{other.as_uri()}"><!ENTITY own "inside">]>'
    (document,) = documents(write(tmp_path, "1905.xml", doctype + TEI.format("Text &x; &own;")))
    assert document.text.split() == ["Text", "inside"]


def test_an_archive_member_stays_in_its_folder(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    (document,) = documents(write(tmp_path, "a.zip", zipped("../1905.txt", "Text.")))
    assert document.id == "a/1905.txt"
    assert list((tmp_path / "scratch").iterdir()) == []


STREAMED = {
    "a.csv": ("year,text\n", "1905,{}\n", ""),
    "a.jsonl": ("", '{{"year": 1905, "text": "{}"}}\n', ""),
    "a.json": ("[", '{{"year": 1905, "text": "{}"}},', "]"),
    "1905.txt": ("", "{}", ""),
    "fic_1905_1.txt": ("@@1\n", "{}", ""),
    "1905.xml": ("<TEI><text>", "<p>{}</p>", "</text></TEI>"),
    "1905.vrt": ("", "<s>\n{}\tN\n</s>\n", ""),
    "1905.conllu": ("# sent_id = 1\n", "1\t{}" + "\t_" * 8 + "\n\n", ""),
}


@pytest.mark.parametrize("name", STREAMED)
def test_memory_stays_well_under_the_size_of_the_file(tmp_path, name):
    top, row, end = STREAMED[name]
    path = write(tmp_path, name, top + row.format(("x" * 98 + ". ") * 100) * 1000 + end)
    tracemalloc.start()
    size = sum(len(document.text) for document in read(path, ReadOptions(), pytest.fail))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size > 9_900_000
    assert peak < size / 2


@pytest.mark.parametrize("name", STREAMED)
@seeded
@given(
    st.integers(0, 99),
    st.integers(0, 9),
    st.lists(st.sampled_from([*'\n\t",<>{}[]#-&\0é', "\n\n", "<g/>\n", "</s>\n"]), max_size=4),
)
def test_a_damaged_file_is_read_or_refused(tmp_path, name, place, removed, inserted):
    top, row, end = STREAMED[name]
    text = top + row.format("Word") * 2 + end
    place %= len(text)
    try:
        found, _ = read_all(write(tmp_path, name, text[:place] + "".join(inserted) + text[place + removed :]))
    except CorpusError as error:
        assert name in str(error)
    else:
        assert all(s.text in part.text for part in found for s in split(part))
