"""Words in text from the web, from old prints and from other keyboards."""

import pytest
from corpus.support import seeded, year
from hypothesis import given
from hypothesis import strategies as st

from wordrift.corpus.model import Document
from wordrift.corpus.text.sentences import marked, split
from wordrift.corpus.text.words import format_1_key, word_key, word_spans


def sentences(text, language="en", **given):
    return split(Document("a", year(1900), text, **given), language)


def keys(text, language="en"):
    found = [word_key(s.text[start:end]) for s in sentences(text, language) for start, end in s.spans]
    assert found == [word_key(text[start:end]) for start, end in word_spans(text, language)]
    return " ".join(found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A na&iuml;ve fianc&#233; won&#39;t, can&#x2019;t, isn&amp;#39;t", "a naïve fiancé won't can't isn't"),
        ("&Eacute;lan&nbsp;and&mdash;tea &amp; cake, &amp;c; AT&T; co&shy;op", "élan and tea cake c at t coop"),
        ("caf&eacute au&nbsplait &quota Ver=\nsuch a=b", "café au lait quota versuch a b"),
        ("<i>S</i>alt<br>fish <!-- not\nthis --> <script>let y</script><style>p{}</style><h2 id=a>", "salt fish"),
        ("on the 4<sup>th</sup> day<sup>2</sup> if x<y and z>1 <sic>", "on the 4th day 2 if x y and z 1 sic"),
        ("See https://a.example/tide?b=1&amp;c=2. Tide!", "see https://a.example/tide?b=1&c=2 tide"),
        ("(www.a.example/tide) [it](http://a.example/b_(c))", "www.a.example/tide it http://a.example/b_(c)"),
        ("Ask jo.lee@a.example, t.co/Ab1 or Shop.com.", "ask jo.lee@a.example t.co/ab1 or shop.com"),
        ("@tide_1's #Tide, #high_tide r/tides #1 C# 3@5", "@tide_1 's #tide #high_tide r/tides 1 c 3 5"),
        ("It ended.Then and/or it began.so", "it ended then and or it began so"),
        ("don´t don`t donʼt don‘t don′t king`s ``so'' boysʼ", "don't don't don't don't don't king 's so boys"),
        ("yᵉ Mʳ wᶜʰ yͤ tide² nº", "ye mr wch ye tide ² nº"),
        ("uͤber schoͤn Aͤpfel oꝛder ＴＩＤＥ 𝐭𝐢𝐝𝐞 İzmir", "über schön äpfel order tide tide izmir"),
        ("за́мок ѓ كتـــاب", "замок ѓ كتاب"),
        ("•Item\n•item the sh•p and •hip and shi• Home•About", "item item the sh•p and •hip and shi• home about"),
        ("son-\nin-law out-of-\ndoors self-in-\nterest", "son-in-law out-of-doors self-interest"),
        ("short-\nand long, two-\nor three-day, pre-\nor not", "short and long two or three-day pre or not"),
        ("col-\nor of a thous-\nand in-\nto well-lit", "color of a thousand into well-lit"),
    ],
)
def test_keys(text, expected):
    assert keys(text) == expected


@pytest.mark.parametrize("apostrophe", ["'", "’", "ʼ", "´", "`", "&#39;", "&rsquo;"])
def test_elision_with_any_apostrophe(apostrophe):
    assert keys(f"l{apostrophe}eau aujourd{apostrophe}hui", "fr") == "l' eau aujourd'hui"


@pytest.mark.parametrize(
    "text",
    [
        "汽車《きしゃ》だ",
        "汽《き》車《しゃ》だ",
        "｜汽車《きしゃ》だ［＃「だ」に傍点］",
        "<ruby>汽<rp>(</rp><rt>き</rt><rp>)</rp>車<rt>しゃ</rt></ruby>だ",
        "<ruby>汽<rt>き</rt>車<rt>しゃ</ruby>だ",
        "\ufff9汽車\ufffaきしゃ\ufffbだ",
    ],
)
def test_readings_are_not_running_text(text):
    assert keys(text, "ja") == "汽 車 だ"
    assert [sentence.model_text for sentence in sentences(text, "ja")] == ["汽車だ"]


def test_a_title_in_double_brackets_is_no_reading():
    assert keys("读《论语》", "zh") == "读 论 语"
    assert keys("彼の《はな》", "ja") == "彼 の は な"


def test_the_quotation_is_as_written_and_the_model_sees_what_a_reader_does():
    first, second = sentences("<p>Yᵉ caf&eacute; isn´t <b>o</b>pen</p><p>See http://a.example/?x.Y now</p>")
    assert (first.offset, first.text) == (3, "Yᵉ caf&eacute; isn´t <b>o</b>pen")
    assert first.model_text == "Ye café isn't open"
    assert second.text == second.model_text == "See http://a.example/?x.Y now"
    again = marked(first.text, first.spans)
    assert (again.model_text, again.model_spans) == (first.model_text, first.model_spans)


def test_given_sentences_hold_across_markup():
    found = sentences("a &amp; b\nc&eacute; d", sentences=[(0, 9), (10, 21)])
    assert [sentence.text for sentence in found] == ["a &amp; b", "c&eacute; d"]


def test_format_1_keys_keep_variant_letters():
    assert [format_1_key(form) for form in ("Yᵉ", "lʼeau", "uͤber", "Beſt")] == ["yᵉ", "lʼeau", "uͤber", "best"]


PIECES = (
    "tide ab é 車 . &eacute; &#39; &amp; <b> </b> <br> <p> <!--x--> <rt>き</rt> 《き》 ᵉ ʼ # @ • http://a.b".split()
)


@seeded
@given(st.lists(st.sampled_from([*PIECES, " ", " ", "-\n"]), max_size=40).map("".join))
def test_words_are_the_same_as_written_and_as_the_model_sees_them(text):
    for sentence in sentences(text):
        assert text[sentence.offset :].startswith(sentence.text)
        for (start, end), (left, right) in zip(sentence.spans, sentence.model_spans, strict=True):
            assert 0 <= start < end <= len(sentence.text)
            assert word_key(sentence.text[start:end]) == word_key(sentence.model_text[left:right])
