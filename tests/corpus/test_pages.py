"""Web pages, e-books, Word, PDF, scanned pages and newspaper exports."""

import io
import zipfile

import pytest
from corpus.support import day, documents, read_all, write, year

from wordrift.corpus.text.sentences import split
from wordrift.errors import CorpusError


def seen(tmp_path, name, content):
    (document,) = documents(write(tmp_path, name, content))
    return [sentence.model_text for sentence in split(document)]


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return packed.getvalue()


def docx(*paragraphs):
    body = "".join(f"<w:p>{p if p[0] == '<' else f'<w:r><w:t>{p}</w:t></w:r>'}</w:p>" for p in paragraphs)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped({"word/document.xml": f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'})


def pdf(*pages):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for lines in pages:
        stream = "BT /F 12 Tf 14 TL 50 700 Td " + "".join(f"({line}) ' " for line in lines) + "ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    numbered = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{numbered}trailer<</Root 1 0 R>>\n%%EOF"


def test_gutenberg_without_its_licence(tmp_path):
    text = (
        "The Project Gutenberg eBook of Tides\n\nTitle: Tides\n\n*** START OF THE PROJECT GUTENBERG EBOOK\nTIDES ***\n"
        "\nProduced by volunteers\nonline\n\nThe _tide_ rose.\n\nEnd of Project Gutenberg's Tides\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK TIDES ***\nTerms of use."
    )
    (book,) = documents(write(tmp_path, "1880.txt", text))
    assert (book.text, book.metadata) == ("The _tide_ rose.", {"title": "Tides"})
    assert seen(tmp_path, "1880.html", f"<pre>{text}</pre>") == [book.text]
    assert documents([{"year": 1880, "text": text}])[0].text == book.text
    numbered = write(tmp_path, "1661.txt", "Release date: 1999 [eBook #1661]\n" + text)
    with pytest.raises(CorpusError, match="1661 is its number at Project Gutenberg"):
        documents(numbered)
    assert documents(numbered, date=("1661.txt=1661",))[0].date == year(1661)


def test_nexis_articles(tmp_path):
    article = (
        "\n     {0} of 3 DOCUMENTS\n\n     The Harbour Post\n\n     {1}\n     Late Edition\n\nMay 1950 recalled\n\n"
        "SECTION: CITY; Pg. 2\n\nLENGTH: 4 words\n\nMAYOR: Tide {0}.\n\nLOAD-DATE: July 1, 2020\n\n"
        "NEW-FIELD: x\n\n     Copyright 2020 The Post\n"
    )
    text = "Download Request\n" + "".join(map(article.format, "123", ["April 2, 1991 Tuesday", "3. Mai 2001", "?"]))
    found, skipped = read_all(write(tmp_path, "export_2020-07-01.txt", text))
    assert [(d.date, d.text) for d in found] == [
        (day(19910402), "May 1950 recalled\n\nMAYOR: Tide 1."),
        (day(20010503), "May 1950 recalled\n\nMAYOR: Tide 2."),
    ]
    assert found[0].metadata == {"publication": "The Harbour Post", "title": "May 1950 recalled", "section": "CITY"}
    assert [skip.reason for skip in skipped] == ["it has no date"]


def test_nexis_uni_in_word(tmp_path):
    lines = "Tides|The Post|April 2, {} Tuesday|Copyright 2020|Length: 2 words|Body|It rose.|Load-Date: July 1, 2020"
    paragraphs = [line for number in (1991, 1996) for line in [*lines.format(number).split("|"), "End of Document"]]
    found = documents(write(tmp_path, "Files.docx", docx(*paragraphs)))
    assert [(d.date, d.text) for d in found] == [(day(n), "Tides\n\nIt rose.") for n in (19910402, 19960402)]


def test_html(tmp_path):
    page = """<!DOCTYPE html><head><title>T</title><meta property="article:published_time" content="2011-02-03T09:00Z">
    <script>let a = "<p>"</script></head><nav>Home</nav><h1>Tides</h1><p>The <b>t</b>ide<sup>1</sup> at the caf&eacute;
    <!-- no -->rose<p hidden>No<ul><li>One<li>Two</ul><footer>Cookies</footer>"""
    assert seen(tmp_path, "a.html", page) == ["Tides", "The tide 1 at the café rose", "One", "Two"]
    assert documents(tmp_path / "a.html")[0].date == day(20110203)


@pytest.mark.parametrize(
    "date",
    [
        '<script type="application/ld+json">{"datePublished": "2011-02-03T09:00Z"}</script>',
        '<time itemprop="datePublished" datetime="2011-02-03">Thursday</time>',
    ],
)
def test_only_the_main_content_of_a_page_that_marks_it(tmp_path, date):
    page = f"<html><header>The Post{date}</header><main><p>It rose.</p></main>Share<aside>Most read</aside></html>"
    assert [(d.date, d.text) for d in documents(write(tmp_path, "a.html", page))] == [(day(20110203), "It rose.")]


def test_epub_in_reading_order(tmp_path):
    items = '<item id="a" href="a%20a.xhtml"/><item id="b" href="b.xhtml"/><itemref idref="b"/><itemref idref="a"/>'
    members = {
        "META-INF/container.xml": '<container><rootfile full-path="O/p.opf"/></container>',
        "O/p.opf": f"<package><date>2015</date>{items}</package>",
        "O/a a.xhtml": "<html><body>Later</body></html>",
        "O/b.xhtml": '<?xml version="1.0"?><html><head><title/></head><body><p>Café first</p></body></html>',
    }
    assert seen(tmp_path, "1922.epub", zipped(members)) == ["Café first", "Later"]
    members["META-INF/encryption.xml"] = '<e><CipherReference URI="O/b.xhtml"/></e>'
    with pytest.raises(CorpusError, match="DRM"):
        documents(write(tmp_path, "1922.epub", zipped(members)))


def test_word_with_tracked_changes(tmp_path):
    runs = "<w:r><w:t>Ti</w:t></w:r><w:del><w:r><w:delText>me</w:delText></w:r></w:del>"
    inserted = "<w:ins><w:r><w:t>de</w:t></w:r></w:ins>"
    assert seen(tmp_path, "1990.docx", docx(runs + inserted, "Next")) == ["Tide", "Next"]


def test_pdf_without_running_heads(tmp_path):
    pages = [["The tide was mea-", "sured and the har-"], ["bour was closed."], ["It fell."]]
    content = pdf(*(["Annual Report", *lines, str(number)] for number, lines in enumerate(pages, 1)))
    assert seen(tmp_path, "1990.pdf", content) == ["The tide was measured and the harbour was closed.", "It fell."]


def test_alto_and_page(tmp_path):
    def half(content, part):
        return f'<String CONTENT="{content}" SUBS_TYPE="HypPart{part}" SUBS_CONTENT="harbour"/>'

    lines = [half("har", 1) + "<HYP/>", half("bour,", 2) + '<String CONTENT="ti"/><HYP/>', '<String CONTENT="de"/>']
    alto = "".join(f"<TextLine>{line}</TextLine>" for line in lines)
    assert seen(tmp_path, "1884.xml", f'<alto xmlns="a"><TextBlock>{alto}</TextBlock></alto>') == ["harbour , tide"]
    text = "<TextEquiv><Unicode>{1}</Unicode></TextEquiv>"
    region = f'<TextRegion id="{{0}}" type="{{2}}"><TextLine>{text}</TextLine>{text}</TextRegion>'
    regions = "".join(map(region.format, "abc", ["Later", "First", "7"], ["paragraph", "heading", "page-number"]))
    order = '<RegionRefIndexed index="1" regionRef="a"/><RegionRefIndexed index="0" regionRef="b"/>'
    assert seen(tmp_path, "1700.xml", f'<PcGts xmlns="p">{order}{regions}</PcGts>') == ["First", "Later"]


def test_one_text_in_several_formats_is_read_once(tmp_path):
    for name, content in {"ocr.txt": "Tide.", "ocr.xml": "<alto></alto>", "ocr.pdf": pdf(["Tide."])}.items():
        write(tmp_path, f"1884/{name}", content)
    found, skipped = read_all(tmp_path)
    assert ([(d.id, d.date) for d in found], len(skipped)) == ([("1884/ocr.txt", year(1884))], 2)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("pdf", pdf([]), "no text layer"),
        ("pdf", "%PDF-1.4 cut", "damaged"),
        ("docx", "PK cut", "damaged"),
        ("docx", zipped({"a": "b"}), "damaged"),
        ("docx", zipped({"word/document.xml": "<a"}), "damaged"),
        ("epub", zipped({"a": "b"}), "damaged"),
        ("epub", zipped({"a": bytes(33_000_000)}), "200 times"),
        ("html", "<div>" * 3000 + "deep", "nested"),
        ("xml", '<!DOCTYPE alto [<!ENTITY a SYSTEM "other.txt">]><alto>&a;</alto>', "well-formed"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(tmp_path, name, content, reason):
    with pytest.raises(CorpusError, match=reason):
        documents(write(tmp_path, f"1990.{name}", content))
