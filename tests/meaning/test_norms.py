"""Reading norms, items and static vectors. All ratings here are made up."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import openpyxl
import pytest

from wordrift.errors import CorpusError
from wordrift.query.concreteness.capisco.word_vectors import read_vectors
from wordrift.query.concreteness.items import read_items
from wordrift.query.concreteness.norms import download
from wordrift.query.concreteness.norms.combined import load_norms
from wordrift.query.concreteness.norms.files import Source, read_norms

BRYSBAERT = "Word\tBigram\tConc.M\tConc.SD\nnull\t0\t1\t0.5\ntrue\t0\t3\t1\nsale\t0\t5\t0\n"
MONTEFINESE = "word_italian,imagine_mean,concrete_mean,concrete_sd\nfame,9,1,2\nmela,1,9,2\n,,,\n,,31,\n"


def written(path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    return path


def ratings(source):
    return {word: round(norm.rating, 3) for word, norm in read_norms(Source.parse(source)).norms.items()}


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (BRYSBAERT, "en", {"null": 1, "true": 4, "sale": 7}),
        (MONTEFINESE, "it", {"fame": 1, "mela": 7}),
        ("Italian name\tEnglish translation\tCNC\tCNCSd\nCittà\tcity\t550,0\t1,55\n", "it", {"città": 5.5}),
        ("Words,Length,AROU,,CNC,\n,,M,SD,M,SD\nbar,3,1,1,5,1\nbar (pub),3,1,1,7,1\n", "en", {"bar": 5}),
        ("Words,Length,Concreteness.M\ncell (jail),4,6\ncell (life),4,4\n", "en", {"cell": 5}),
        ("Ratings of 2020\n\nlemma;count;rating\nHat;90;4,5\nidea;7;1\nthe;9;NA\n", None, {"hat": 6.25, "idea": 1}),
        ("word,mean\nhat,7\nbox,6\nidea,2\nTotal,15\n", None, {"hat": 7, "box": 6, "idea": 2}),
        ("hat,6.5\nidea,2\n", None, {"hat": 6.5, "idea": 2}),
    ],
)
def test_published_and_plain_tables_come_onto_one_scale(tmp_path, text, language, expected):
    path = written(tmp_path / "norms.txt", text, "latin-1")
    assert ratings(path) == expected
    assert read_norms(Source(path)).language == language


def test_a_user_can_give_the_language_and_the_scale(tmp_path):
    path = written(tmp_path / "norms.csv", "word,rating\nmela,5\n")
    assert ratings(path) == {"mela": 7}
    assert ratings(f"it:1-9:{path}") == {"mela": 4}
    assert not load_norms(f"it:1-9:{path}", "en").own
    assert "scale of 1-5" in load_norms(path, "it").notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no norms"),
        ("word,rating\nhat,5\nidea,2\nbox,high\n", 'line 4: the rating "high"'),
        ("word,a,b\nhat,1,2\n", "Name one column"),
        ("word,rating\nhat,-3\nbox,900\n", "fit no usual scale"),
        (BRYSBAERT + "hat\t0\t6\t0\n", "line 5: 6 is outside the scale 1-5"),
    ],
)
def test_bad_norms_are_errors(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        load_norms(written(tmp_path / "norms.csv", text), "en")


def test_files_merge_within_a_language_and_never_across(tmp_path):
    english, italian = written(tmp_path / "en.txt", BRYSBAERT), written(tmp_path / "it.csv", MONTEFINESE)
    more = written(tmp_path / "more.csv", "word,rating\nmela,6\n")
    norms = load_norms([english, italian, more], "it")
    assert (norms.rating("sale"), norms.rating("fame"), norms.rating("mela")) == (None, 1, 6.5)
    assert norms.rating("mele") == 6.5  # by lemma
    assert load_norms([english, italian], "en").rating("fame") is None


def test_norms_are_downloaded_once_and_a_failure_names_the_file_and_address(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDRIFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    book = openpyxl.Workbook()
    for row in (["", "", "Concreteness"], ["Eng_Word", "Ita_Word", "M_Con", "SD_Con"], ["apple", "mela", 9, 1]):
        book.active.append(row)
    book.save(tmp_path / "good")
    written(tmp_path / "page", "<html><body>Please log in</body></html>")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    site = f"http://127.0.0.1:{server.server_port}"

    def load(name, language="it"):
        download.PUBLICATIONS[language] = download.Publication(f"{language}.xlsx", f"{site}/{name}")
        return load_norms((), language)

    for name in ("absent", "page"):
        with pytest.raises(CorpusError, match=f"it.xlsx could not be downloaded from {site}/{name}"):
            load(name)
    assert load("good").rating("mela") == 7
    server.shutdown()
    server.server_close()
    assert load("good").rating("mela") == 7
    with pytest.raises(CorpusError, match=f"en.xlsx could not be downloaded from {site}"):
        load("good", "en")
    with pytest.raises(CorpusError, match="--norms"):
        load_norms((), "de")


def test_every_item_finds_its_target(tmp_path):
    rows = [
        "door\tN\t3\tThey open many doors .",
        "door\tN\t1\tThey open many doors .",
        "door\tN\t40\tA door .",
        "go\tV\t1\tShe went home",
        'say\tV\t3\t"He "" yes "" said"',
        "fish\tV\t3\tThe fish we fish",
        "eat\tV\t1\tThey devoured it",
    ]
    items = read_items(written(tmp_path / "i.tsv", "\n".join(["TARGET\tPOS\tINDEX\tTEXT", *rows])), "en")
    assert [item.text[slice(*item.span)] for item in items] == "doors doors door went said fish devoured".split()
    assert [item.moved for item in items] == [False, True, True, False, True, False, False]
    assert items[5].span == (12, 16)
    (elided,) = read_items(written(tmp_path / "it.tsv", "TARGET\tINDEX\tTEXT\tAVG\naria\t1\tcon l'aria\t5,5"), "it")
    assert (elided.text[slice(*elided.span)], elided.rating) == ("aria", 5.5)


def test_bare_quotes_do_not_swallow_rows(tmp_path):
    path = written(tmp_path / "i.tsv", 'TARGET\tTEXT\tMEAN\nhat\t" a hat\t6\nbox\ta box "\t7\n')
    assert [item.rating for item in read_items(path, "en")] == [6, 7]


def test_fasttext_files(tmp_path):
    path = written(tmp_path / "v.vec", "3 2\nHat 1 2 \nhat 9 9\nbox 3 4\nbad 1\n")
    assert read_vectors(path, ["box", "absent", "hat"]).tolist() == [[3, 4], [0, 0], [1, 2]]
    with pytest.raises(CorpusError, match="line 5"):
        read_vectors(path, ["hat", "bad"])
    with pytest.raises(CorpusError, match="none of the words"):
        read_vectors(path, ["absent"])


def test_a_target_may_be_a_phrase_and_an_absent_one_is_flagged(tmp_path):
    rows = "TARGET\tTEXT\nice cream\tWe ate Ice Cream.\ngive up\tThey gave up\nbanana\tThe cat sat\n"
    items = read_items(written(tmp_path / "i.tsv", rows), "en")
    assert [item.text[slice(*item.span)] for item in items[:2]] == ["Ice Cream", "gave up"]
    assert [item.moved for item in items] == [False, False, True]
