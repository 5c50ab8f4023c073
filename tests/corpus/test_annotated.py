from xml.sax.saxutils import escape, quoteattr

import pytest
from corpus.support import day, documents, read_all, seeded, tagged, words, write, year
from hypothesis import given, settings
from hypothesis import strategies as st

from wordrift.corpus.formats import parallel
from wordrift.corpus.model import PART_CHARACTERS, Date
from wordrift.corpus.text.sentences import split
from wordrift.corpus.text.words import word_key


def conllu(*rows):
    """Each row is number, form, lemma, tag and perhaps notes."""
    lines = ([*row[:4], *"_____", (*row, "_")[4]] for row in (row.split() for row in rows))
    return "".join("\t".join(line) + "\n" for line in lines) + "\n"


def tei(body, source="<bibl><date>1887</date></bibl>", more=""):
    return f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
    <titleStmt><title>A Tale</title></titleStmt><publicationStmt><date when="2021-04-09"/></publicationStmt>
    <sourceDesc>{source}</sourceDesc></fileDesc>{more}</teiHeader><text><body>{body}</body></text></TEI>"""


def test_coha_text(tmp_path):
    text = (
        "@@233250\n\nThe film 's hero <P> Next &amp; &nbsp; last **36;1076;TOOLONG "
        "@ @ @ @ @ @ @ @ @ @ after \0 it . // End"
    )
    (document,) = documents(write(tmp_path, "mag_1951_233250.txt", text))
    assert (document.date, document.metadata) == (year(1951), {"genre": "mag"})
    assert words(document) == [["The", "film", "'s", "hero"], ["Next", "last"], ["after", "it"], ["End"]]
    assert [sentence.after_gap for sentence in split(document)] == [False, False, True, False]


@pytest.mark.parametrize("numbers", ["", "7\t1\t"])
def test_coha_columns(tmp_path, numbers):
    rows = [
        "@@7\t\t",
        "Men\tman\tnn2",
        "ran\trun\tvvd",
        ".\t.\ty",
        "<p>\t<p>\tnull",
        "So\tso\trr",
        *["@\t@\tii"] * 10,
        "on\t\tii",
    ]
    (document,) = documents(write(tmp_path, "fic_1905_7.txt", "".join(f"{numbers}{row}\r\n" for row in rows)))
    assert tagged(document) == [
        ("Men", "man", "nn2"),
        ("ran", "run", "vvd"),
        ("So", "so", "rr"),
        ("on", None, "ii"),
    ]
    assert words(document) == [["Men", "ran"], ["So"], ["on"]]


def test_coha_texts_in_one_file_are_dated_by_the_sources_table(tmp_path):
    write(tmp_path, "texts.txt", "@@11 First one .\n@@12 Second one .\n")
    write(tmp_path, "sources.csv", "textID,genre,year\n11,FIC,1905\n12,NEWS,1906\n")
    found = documents(tmp_path)
    assert [(d.text.strip(), d.date, d.metadata["genre"]) for d in found] == [
        ("First one .", year(1905), "FIC"),
        ("Second one .", year(1906), "NEWS"),
    ]


def test_conllu(tmp_path):
    text = (
        "# newdoc id = one\n# meta::dateCollected = 2021-09-08\n"
        "# meta::dateCreated = 1974-08-08\n# sent_id = 1\n"
        + conllu(
            "1-2 Don't _ _",
            "1 Do do AUX",
            "2 n't not PART",
            "2.1 x x X",
            "3 go go VERB SpaceAfter=No",
            "4 . . PUNCT",
        )
        + "# newdoc id = two\n# year = 1905\n\n"
        + conllu("1-2 della _ _", "1 di di ADP", "2 la il DET", "3 casa _ NOUN")
        + "1\tbroken\n\n# newdoc id = three\n"
        + conllu("1 Undated undated ADJ")
    )
    (one, two), skipped = read_all(write(tmp_path, "a.conllu", text))
    assert (one.id, one.date, one.text.strip(), two.date) == ("one", day(19740808), "Don't go.", year(1905))
    assert tagged(one) == [("Do", "do", "AUX"), ("n't", "not", "PART"), ("go", "go", "VERB")]
    assert tagged(two) == [("della", "di", "ADP"), ("casa", None, "NOUN")]
    assert [skip.source.rpartition(", ")[2] for skip in skipped] == ["line 20", "line 22"]


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("", "{0}\t{2}\t{1}"),
        ("", "{0}\t{1}\t{2}"),
        ("", "{0}\t{2}\t{1}-n"),
        ("<!-- #vrt positional-attributes: ref pos word lemma -->\n", "1\t{2}\t{0}\t{1}"),
    ],
)
def test_vertical(tmp_path, top, row):
    tokens = [("Dogs", "dog", "NNS"), ("like", "like", "VB"), ("R&amp;B", "R&amp;B", "NP"), ("<", "<", "SYM")]
    a, b, c, d = (row.format(*token) for token in tokens)
    text = (
        f'{top}<corpus>\n<doc id="x" year="1905" title="A &amp; B">\n'
        f"<s>\n{a}\n<hi>\n{b}\n</hi>\n</s>\n<s>\n{c}\n<g/>\n{d}\n</s>\n</doc>\n</corpus>\n"
    )
    (document,) = documents(write(tmp_path, "a.xml", text))
    assert (document.id, document.date, document.metadata) == ("x", year(1905), {"title": "A & B"})
    assert tagged(document) == [("Dogs", "dog", "NNS"), ("like", "like", "VB"), ("R&B", "R&B", "NP")]
    assert [sentence.text for sentence in split(document)] == ["Dogs like", "R&B<"]


def test_vertical_without_sentences_or_ids(tmp_path):
    text = "".join(f'<text date="1905">\n{word}\n.\nThen\nrain\n</text>\n' for word in ("Sun", "Snow"))
    first, second = documents(write(tmp_path, "a.vrt", text))
    assert words(first) == [["Sun"], ["Then", "rain"]]
    assert first.id != second.id


def test_a_taggers_output_in_a_text_file(tmp_path):
    (document,) = documents(write(tmp_path, "1905.txt", "Dogs\tNNS\tdog\nbark\tVB\tbark\n.\tSENT\t.\n" * 10))
    assert tagged(document) == [("Dogs", "dog", "NNS"), ("bark", "bark", "VB")] * 10


def test_tei_text_is_the_authors(tmp_path):
    body = """<head>One</head><p>The <hi>g</hi>reat govern<lb break="no"/>
      ment<note>Editor.</note> of <choice><orig>olde</orig><reg>old</reg></choice> was bro-<lb/>
      ken<pb/><fw>12</fw> by the caf&eacute;</p><lg><l>A line</l><l>and more</l></lg>"""
    (document,) = documents(write(tmp_path, "a.xml", '<!DOCTYPE TEI SYSTEM "tei.dtd">' + tei(body)))
    assert [sentence.model_text for sentence in split(document)] == [
        "One",
        "The great government of olde was broken by the café",
        "A line and more",
    ]
    assert document.metadata == {"title": "A Tale"}


@pytest.mark.parametrize(
    ("source", "more", "date"),
    [
        ('<bibl><date>1880</date></bibl><bibl type="firstEdition"><date>1887</date></bibl>', "", year(1887)),
        (
            "<bibl><author><date>1812</date></author><date>London, 1850</date><date>1870</date></bibl>",
            "",
            year(1850),
        ),
        (
            "<bibl><date>1990</date></bibl>",
            '<creation><date from="1601" to="1603"/></creation>',
            Date.years(1601, 1603),
        ),
        ('<bibl type="digitalSource"><date>2008</date></bibl>', "", year(1700)),
    ],
)
def test_tei_date_is_the_first_publication(tmp_path, source, more, date):
    assert documents(write(tmp_path, "1700.xml", tei("<p>Text.</p>", source, more)))[0].date == date


def test_tei_corpus_with_some_words_tagged(tmp_path):
    texts = tei('<head>Title</head><p>Two <w lemma="dog" pos="N">dogs</w>, barking</p>') + tei(
        "<p>B</p>", "<date>1900</date>"
    )
    first, second = documents(write(tmp_path, "a.xml", f"<teiCorpus><teiHeader/>{texts}</teiCorpus>"))
    assert tagged(first) == [
        ("Title", None, None),
        ("Two", None, None),
        ("dogs", "dog", "N"),
        ("barking", None, None),
    ]
    assert (first.date, second.date, second.tokens) == (year(1887), year(1900), None)


WRITERS = {
    "1905.conllu": lambda sentences: "".join(
        conllu(*(f"{number} {form} {form.lower()} T" for number, form in enumerate(forms, 1))) for forms in sentences
    ),
    "1905.vrt": lambda sentences: (
        "<!-- #vrt positional-attributes: word lemma pos -->\n"
        + "".join(
            "<s>\n" + "".join(escape(f"{form}\t{form.lower()}\tT\n") for form in forms) + "</s>\n"
            for forms in sentences
        )
    ),
    "1905.xml": lambda sentences: tei(
        "".join(
            "<s>" + "".join(f"<w lemma={quoteattr(form.lower())} pos='T'>{escape(form)}</w>" for form in forms) + "</s>"
            for forms in sentences
        )
    ),
}
forms = st.text("Aaé中'.#&<\"", min_size=1, max_size=6).map(lambda form: form * 20 + "z")


@pytest.mark.parametrize("name", WRITERS)
@settings(seeded, max_examples=10)
@given(st.lists(st.lists(forms, min_size=1, max_size=6), min_size=1, max_size=5), st.sampled_from([1, 300]))
def test_sentences_and_tokens_come_back_across_parts(tmp_path, name, sentences, repeats):
    sentences *= repeats
    found = documents(write(tmp_path, name, WRITERS[name](sentences)))
    assert [sentence for part in found for sentence in words(part)] == sentences
    assert all(lemma == form.lower() and tag == "T" for part in found for form, lemma, tag in tagged(part))
    assert [part.offset for part in found] == [sum(len(p.text) for p in found[:i]) for i in range(len(found))]
    assert max(len(part.text) for part in found) <= PART_CHARACTERS


def test_a_vertical_text_keeps_its_date_around_other_dated_elements(tmp_path):
    inner = '<date when="1066">\nB\n</date>\n<letter year="1850" by="x">\nC\n</letter>\n'
    found = documents(write(tmp_path, "a.vrt", f'<text year="1905">\nA\n{inner}D\n</text>\n'))
    assert [(d.text.split(), d.date, d.metadata) for d in found] == [
        (["A", "B"], year(1905), {}),
        (["C"], year(1850), {"by": "x"}),
        (["D"], year(1905), {}),
    ]


@pytest.mark.parametrize(("name", "given"), [("date", None), ("Year", None), ("meta::date", None), ("pub", "pub")])
def test_conllu_sentences_with_their_own_dates(tmp_path, name, given):
    text = "".join(f"# {name} = {number}\n" + conllu("1 So so ADV") for number in (1905, 1905, 1990))
    found = documents(write(tmp_path, "a.conllu", text), date_column=given)
    assert [(d.date, len(d.tokens)) for d in found] == [(year(1905), 2), (year(1990), 1)]


def test_a_name_like_cohas_does_not_make_a_file_coha(tmp_path):
    write(tmp_path, "news_1905.txt", "\t\tAn indented text.")
    write(tmp_path, "news_1906_01.txt", "year\tpage\ttext\n1907\t1\tA row.\n")
    assert [(d.date, d.text.strip()) for d in documents(tmp_path)] == [
        (year(1905), "An indented text."),
        (year(1907), "A row."),
    ]


def test_tei_entries_do_not_run_together(tmp_path):
    body = "<castList><castItem>King</castItem><castItem>Ghost</castItem></castList><p>Sing<bibl>Homer</bibl></p>"
    assert words(documents(write(tmp_path, "a.xml", tei(body)))[0]) == [["King", "Ghost"], ["Sing", "Homer"]]


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ('har<pc force="weak">-</pc><lb break="no"/>bour', "harbour"),
        ("<app><rdg>harbour</rdg><rdg>haven</rdg></app>", "harbour"),
        ("<app><rdg>haven</rdg><lem>harbour<note>So A.</note></lem></app>", "harbour"),
        ("<choice><unclear>harbour</unclear><unclear>arbour</unclear></choice>", "harbour"),
        ("har<choice>\n <sic>h</sic>\n <corr>b</corr>\n</choice>our", "harbour"),
        ('har<gap extent="2 letters"><desc>••</desc></gap>ur', "har••ur"),
        ('<gap quantity="1" unit="chars"/>arbour', "•arbour"),
        ("<ruby><rb>harbour</rb><rt>harber</rt></ruby>", "harbour"),
        ("har<gap/>our", "har•our"),
        ('<gap extent="1 word"/>harbour', "harbour"),
    ],
)
def test_tei_gives_one_word(tmp_path, written, key):
    (document,) = documents(write(tmp_path, "a.xml", tei(f"<p>a {written} here</p>")))
    assert [word_key(form) for form in words(document)[0]] == ["a", key, "here"]


def test_tei_tokens_in_comments_notes_and_contractions(tmp_path):
    body = '<s><!-- <w>no</w> --><w><w lemma="do">do</w><w>nt</w></w><note><w>no</w></note><w join="left">go</w></s>'
    (document,) = documents(write(tmp_path, "a.xml", tei(body)))
    assert (document.text, tagged(document)) == ("dontgo ", [("dont", "do", None), ("go", None, None)])


def test_parlamint_speakers(tmp_path):
    parties = '<affiliation ref="#party.Old" to="1880"/><affiliation ref="#party.New" from="1881-01"/>'
    person = f'<person xml:id="A"><persName>Speaker A</persName><sex value="F"/>{parties}</person>'
    write(tmp_path, "ParlaMint-XX-listPerson.xml", f"<listPerson>{person}</listPerson>")
    body = '<u xml:id="u1" who="#A" ana="#chair"><seg>Order</seg><seg>Now</seg></u><head>Vote</head><u who="#B">No</u>'
    path = write(tmp_path, "1887/a.xml", tei(body).replace("<TEI", '<TEI xml:id="ParlaMint-XX_1"'))
    first, second = documents(path)
    assert (first.id, words(first), second.metadata["speaker"]) == ("u1", [["Order"], ["Now"]], "B")
    facts = [first.metadata[f"speaker_{name}"] for name in ("name", "role", "gender", "party")]
    assert facts == ["Speaker A", "chair", "F", "New"]


def test_a_broken_conllu_row_costs_only_itself(tmp_path):
    text = conllu("1 High high ADJ SpaceAfter=No").rstrip() + "\n2\t\n\tSPACE\t_\n" + conllu("3 tide tide NOUN")
    (document,), skipped = read_all(write(tmp_path, "1905.conllu", text))
    assert (document.text, len(skipped)) == ("High tide ", 1)


def test_conllu_plus(tmp_path):
    text = "# global.columns = ID FORM UPOS PARSEME:MWE\n1\tTides\tNOUN\t*\n"
    assert tagged(documents(write(tmp_path, "1905.conllup", text))[0]) == [("Tides", None, "NOUN")]


def test_korp_dates(tmp_path):
    spans = [("19050314", "19050314"), ("19050101", "19051231"), ("19050101", "19060630")]
    text = "".join(f'<text datefrom="{first}" dateto="{last}">\nTide\n</text>\n' for first, last in spans)
    dates = [document.date for document in documents(write(tmp_path, "a.vrt", text))]
    assert dates == [day(19050314), year(1905), Date(19050101, 19060630, "range")]


def test_coha_columns_with_text_ids(tmp_path):
    rows = b"7\tThe\t\0\t\0\n7\tcaf\xe9\tx\x81\tnn1\n8\tA\ta\tat\n8\ttide\ttide\tnn1\n8\tq!\tq!\tfu\n"
    first, second = documents(write(tmp_path, "wlp_fic_1905.txt", rows))
    assert (words(first), tagged(first)[0], words(second)) == ([["The", "café"]], ("The", None, None), [["A", "tide"]])


def test_files_read_in_parallel_come_in_the_same_order(tmp_path, monkeypatch):
    for name, writer in WRITERS.items():
        write(tmp_path, name, writer([["High", "tide"]] * 3))
    write(tmp_path, "1906.conllu", "1\tbroken\n" + conllu("2 Tide tide NOUN"))
    write(tmp_path, "1907.txt", "Plain.")
    in_turn = read_all(tmp_path)
    monkeypatch.setattr(parallel, "PARALLEL_BYTES", 0)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(parallel, "assembled", None)  # only other processes can read them now
    assert read_all(tmp_path) == in_turn
