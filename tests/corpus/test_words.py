import subprocess
import sys
import unicodedata

import pytest
from corpus.support import seeded, words, year
from hypothesis import given
from hypothesis import strategies as st

from wordrift.corpus.model import Document, Token
from wordrift.corpus.text.sentences import SENTENCE_CHARACTERS, marked, split
from wordrift.corpus.text.words import word_key, word_spans

PIECES = [
    *[
        "the",
        "Mr",
        "U.S.",
        "nation's",
        "l'eau",
        "1,000",
        "beſt",
        "ﬁne",
        "e\u0301",
        "中文",
        "हिन्दी",
        "[MASK]",
        "A",
    ],
    *[
        " ",
        " ",
        ". ",
        ".",
        "? ",
        "\n",
        "\n\n",
        "\r\n",
        "-\n",
        "-",
        "\xad",
        "’",
        '"',
        "(",
        "\0",
        "\t",
        "😀",
        "\u200d",
    ],
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=60).map("".join)


def document(text, **given):
    return Document("a", year(1900), text, **given)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "The nation’s well-known men don't come at 5 o'clock",
            "The nation ’s well-known men don't come at 5 o'clock",
        ),
        ("en", "'so' he's--the boys' 's", "so he 's the boys 's"),
        ("en", "we 're in the U.S., e.g. with $1,000.50.", "we 're in the U.S. e.g. with 1,000.50"),
        ("en", "[MASK] 😀 a_b ❤️ 1️⃣", "MASK a b 1"),
        ("it", "L'evidenza dell’anno, un po' di 'casa'", "L' evidenza dell’ anno un po' di casa"),
        ("it-IT", "l'", "l'"),
        ("fr", "aujourd'hui qu'il l'aime", "aujourd'hui qu' il l' aime"),
        ("uk", "м'ята, кто-то", "м'ята кто-то"),
        ("hi", "हिन्दी भाषा।", "हिन्दी भाषा"),
        ("fa", "می\u200cروم خانه", "می\u200cروم خانه"),
        ("zh", "中文BERT模型。", "中 文 BERT 模 型"),
        ("th", "น้ำดี", "น้ ำ ดี"),
    ],
)
def test_words_are_those_a_linguist_expects(language, text, expected):
    assert [text[start:end] for start, end in word_spans(text, language)] == expected.split()


@pytest.mark.parametrize(
    ("form", "key"),
    [
        ("Maße", "maße"),
        ("Congreſs", "congress"),
        ("ﬁnd", "find"),
        ("gov\xadern", "govern"),
        ("govern-\r\n  ment", "government"),
        ("Regie¬\nrung", "regierung"),
        ("Anglo-\nSaxon", "anglo-saxon"),
        ("twenty-\nfive", "twenty-five"),
        ("self-\nish", "selfish"),
        ("Don’t", "don't"),
        ("Cafe\u0301", "café"),
    ],
)
def test_a_form_is_one_word_with_a_plain_key(form, key):
    assert word_spans(form) == [(0, len(form))]
    assert word_key(form) == key


@seeded
@given(st.text("ab1é'’s.,-\n \xad·ſ", max_size=30), st.sampled_from(["en", "it", "fr", "de"]))
def test_latin_text_has_the_same_words_beside_another_script(text, language):
    assert word_spans(text + " я", language)[:-1] == word_spans(text, language)


@seeded
@given(texts, st.sampled_from(["en", "it", "zh", "unknown"]))
def test_no_letter_is_lost_and_the_model_sees_the_same_words(text, language):
    covered = set()
    for sentence in split(document(text), language):
        assert text[sentence.offset :].startswith(sentence.text)
        assert "\n" not in sentence.model_text
        for (start, end), (left, right) in zip(sentence.spans, sentence.model_spans, strict=True):
            assert word_key(sentence.text[start:end]) == word_key(sentence.model_text[left:right])
            covered.update(range(sentence.offset + start, sentence.offset + end))
    assert covered >= {index for index, char in enumerate(text) if unicodedata.category(char) in ("Ll", "Lu", "Nd")}


def test_the_model_sees_plain_text_and_the_quotation_is_as_written():
    text = "The beſt govern-\nment is\nthe ﬁrst,  ſo to <i>ſpeak</i> now."
    (sentence,) = split(document(text))
    assert sentence.text == text
    assert sentence.model_text == "The best government is the first, so to speak now."
    assert [sentence.model_text[start:end] for start, end in sentence.model_spans][2:6] == [
        "government",
        "is",
        "the",
        "first",
    ]
    assert len(sentence.spans) == 10


def test_clean_text_is_not_copied():
    (sentence,) = split(document("Nothing is odd here."))
    assert sentence.model_text is sentence.text
    assert sentence.model_spans is sentence.spans


def test_paragraphs_end_sentences_and_hard_wraps_do_not():
    text = "A title\r\n \r\nMr. Smith went\r\nTo town. He stayed."
    assert words(document(text)) == [["A", "title"], ["Mr", "Smith", "went", "To", "town"], ["He", "stayed"]]


@pytest.mark.parametrize("space", ["\xa0", "\x85", "\u2009"])
def test_a_wide_space_before_an_initial(space):
    assert words(document(f"{space}A{space}. e and{space}J.{space}Smith"))[-1][-1] == "Smith"


def test_a_gap_ends_a_sentence():
    found = split(document("He said @ @ @ @ @ , @ @ @ was gone . Then rain ."))
    assert [(s.text, s.after_gap) for s in found] == [
        ("He said", False),
        ("was gone .", True),
        ("Then rain .", False),
    ]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("", ""), ('"', '"'), ("“", "”"), ("« ", " »"), ("(", ")"), ("'", "'"), ("•\t", ""), ("76.\t", ""), ("b) ", "")],
)
def test_a_long_quotation_or_list_item_is_cut_into_its_sentences(opening, closing):
    inner = [f"Dr. Jarring's mission failed for the {'very ' * n}last time." for n in range(12)]
    item = [opening + inner[0], *inner[1:-1], inner[-1] + closing]
    found = split(document("\n".join([" ".join(item)] * 2)))
    assert [sentence.text for sentence in found] == item * 2


def test_a_short_quotation_stays_in_its_sentence():
    text = 'He said "Stop. Come back." and left.'
    assert [sentence.text for sentence in split(document(text))] == [text]


def test_an_endless_sentence_is_cut_between_words():
    found = split(document("word " * 9000))
    assert max(len(sentence.text) for sentence in found) <= SENTENCE_CHARACTERS
    assert sum(len(sentence.spans) for sentence in found) == 9000


def test_given_sentences_and_tokens_are_kept():
    given = document("New York. is big", sentences=[(0, 12), (13, 16)], tokens=[Token(0, 8), Token(13, 16, "big")])
    assert words(given) == [["New York"], ["big"]]
    assert split(given)[1].tokens[0][2] == "big"


def test_marked_maps_spans_that_overlap():
    sentence = marked("the ﬁne  civil ſer-\nvice. Yes", [(9, 24), (15, 24)])
    assert [sentence.model_text[start:end] for start, end in sentence.model_spans] == [
        "civil service",
        "service",
    ]


def test_reading_imports_no_heavy_library():
    check = "import sys, wordrift.corpus.stream; assert not {'pyarrow', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
