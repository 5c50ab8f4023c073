"""What `index` says of a corpus, and the language that it finds."""

import pytest
from corpus.support import write

from wordrift.corpus.profile import language_of
from wordrift.errors import CorpusError
from wordrift.indexer.build import build
from wordrift.indexer.request import Observer, Request

ENGLISH = "The plane was late, so we waited by the river until the evening."
GERMAN = "Das Flugzeug hatte Verspätung, also warteten wir bis zum Abend am Fluss."


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["A plane."], "en"),
        (["One.", "Two."], "en"),
        (["word " * 1000], "en"),
        ([f"Text {number}." for number in range(1000)], "en"),
        ([ENGLISH, "Gallia est omnis divisa."], "en"),
        ([GERMAN] * 20 + [ENGLISH] * 980, "en"),
        ([ENGLISH * 200, GERMAN * 20_000], "de"),
        (["Das Flugzeug ist spät."], "de"),
        (["Der Hund bellt.", "Ein Haus.", "Die Bank am Fluss."], "de"),
        (["飞机晚点了。"], "zh"),
        (["Il treno è arrivato in ritardo."], "it"),
    ],
    ids=lambda value: value[0][:12],
)
def test_the_language_is_found(texts, language):
    assert language_of(texts).code == language


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([ENGLISH, GERMAN], "mixes"),
        ([ENGLISH, GERMAN] * 4096, "mixes"),
        ([ENGLISH] * 4000 + [GERMAN] * 1000, "mixes"),
        (["Привет"], "unclear"),
        (["12 34 56"], "unclear"),
    ],
    ids=lambda value: len(value),
)
def test_a_mixed_or_unclear_corpus_needs_the_option(texts, cause):
    with pytest.raises(CorpusError, match=f"{cause}.*--language"):
        language_of(texts)


class Listener(Observer):
    def __init__(self):
        self.findings = []

    def found(self, finding):
        self.findings.append(finding)


def test_index_says_what_it_found_and_an_append_keeps_the_language(tmp_path, tiny_model, worker, monkeypatch):
    def index(corpus, **options):
        listener = Listener()
        outcome = build(corpus, tmp_path / "a.idx", Request(model=str(tiny_model), **options), listener, worker)
        return outcome, listener.findings

    monkeypatch.chdir(tmp_path)
    write(tmp_path, "texts/a.csv", f'date,text\n18448,"{GERMAN}"\n36525,Es war ein schöner Tag.\n'.encode("cp1252"))
    write(tmp_path, "texts/rede_1905.txt", GERMAN)
    outcome, findings = index("texts")
    assert outcome.language == "de"
    assert findings == [
        'Dates: 1950-1999 for 2 documents, from the column "date" ("18448" in texts/a.csv, line 2 is 1950-07-04); '
        "1905 for 1 document, from the names of files and folders (texts/rede_1905.txt is 1905).",
        "Encodings: windows-1252 (texts/a.csv, line 2). If that is wrong, give --encoding.",
        "Language: German (de), found in a sample. If not, give --language.",
    ]
    with pytest.raises(CorpusError, match=r"index is in German \(de\), but .* 100% English.*--language de"):
        index([{"year": 1990, "text": ENGLISH}], append=True)
    assert index([{"year": 1990, "text": ENGLISH}], append=True, language="de")[0].documents == 1
    outcome, findings = index([{"year": 1991, "text": GERMAN}], append=True)
    assert (outcome.language, findings[-1]) == ("de", "Language: German (de), which the index has.")


def test_years_before_the_common_era_hold_in_periods_and_sql(quick_build, tmp_path):
    written = {"-450": "450 BCE", "15 March 44 BC": "0044-03-15 BCE", "14": "14", "62": "62"}
    index = quick_build([{"year": value, "text": ENGLISH} for value in reversed(written)], tmp_path / "a.idx")
    usages = index.usages("plane")
    assert [(usage.year, usage.date) for usage in usages] == list(
        zip([-450, -44, 14, 62], written.values(), strict=True)
    )
    assert [usage.period for usage in usages] == ["450-441 BCE", "50-41 BCE", "10s", "60s"]
    for periods in ("450 BCE,100 BC-14 CE,15-", "500-401 BCE,-44-14,62"):
        labels = periods.split(",")
        assert [usage.period for usage in index.usages("plane", periods=periods)] == [labels[n] for n in (0, 1, 1, 2)]
    rows = index.sql("SELECT year, decade FROM documents ORDER BY first_day")
    assert [tuple(row.values()) for row in rows] == [(-450, -450), (-44, -50), (14, 10), (62, 60)]
