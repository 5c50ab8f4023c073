import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, normalizers, pre_tokenizers

from wordrift.compute.arrays import starts_of
from wordrift.encoder.pieces import Splitter, join_contexts


@pytest.fixture(scope="module")
def splitter(tiny_model):
    return Splitter(tiny_model)


@given(sizes=st.lists(st.integers(1, 90), min_size=1, max_size=8), window=st.integers(4, 30))
def test_each_piece_is_read_once_from_its_own_context(splitter, sizes, window):
    bounds = starts_of(np.array(sizes))
    ids = np.arange(bounds[-1]) + 1000
    packed = splitter.sequences(ids, bounds, window)
    assert sorted(packed.piece[packed.piece >= 0]) == list(range(len(ids)))
    assert (packed.ids[packed.piece >= 0] == ids[packed.piece[packed.piece >= 0]]).all()
    assert packed.lengths.max() <= window and (np.diff(packed.lengths) >= 0).all()
    for sequence in np.split(packed.ids, np.cumsum(packed.lengths)[:-1]):
        assert [sequence[0]] == splitter.prefix and [sequence[-1]] == splitter.suffix
        assert (np.diff(sequence[1:-1]) == 1).all()
        assert len(set(np.searchsorted(bounds, sequence[1:-1] - 1000, "right"))) == 1


def test_a_piece_in_a_long_sentence_has_context_on_both_sides(splitter):
    packed = splitter.sequences(np.arange(500), np.array([0, 500]), 66)
    places = np.flatnonzero((packed.piece >= 8) & (packed.piece < 492)) % 66 - 1
    assert places.min() >= 8 and places.max() < 56


def test_special_tokens_in_a_corpus_are_text(splitter):
    ids = splitter.split(["the [MASK] [SEP]"], [[(5, 9)]]).ids
    assert not {splitter.tokenizer.token_to_id(name) for name in ("[MASK]", "[SEP]")} & set(ids)


_AWKWARD = ["the", "plane", "landing", "It's", " ", " ", "  ", "\n", "\u200b", "\u0301", "é", "İ", "漢", ",", "[MASK]"]


@pytest.fixture(scope="module", params=["wordpiece", "unigram"])
def splitters(request, make_model, tmp_path_factory):
    """One that tokenises each distinct word once, and one that tokenises whole texts."""
    folder = make_model(tmp_path_factory.mktemp("model"), request.param)
    if request.param == "unigram":  # as XLM-R has it
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.normalizer = normalizers.NFKC()
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), tokenizer.pre_tokenizer])
        tokenizer.save(str(folder / "tokenizer.json"))
    quick, plain = Splitter(folder), Splitter(folder)
    assert quick._stops_at_spaces
    plain._stops_at_spaces = False
    return quick, plain


@given(texts=st.lists(st.lists(st.sampled_from(_AWKWARD), min_size=1).map("".join), min_size=1))
def test_tokenising_each_word_once_changes_no_piece(splitters, texts):
    spans = [[(place, place + 1) for place in range(len(text))] for text in texts]
    quick, plain = (splitter.split(texts, spans) for splitter in splitters)
    np.testing.assert_equal(vars(quick), vars(plain))
    assert (quick.word_first < quick.word_stop).all()


def test_paper_contexts_fill_up_but_stop_at_a_gap():
    bounds = starts_of(np.array([4, 4, 4, 1, 20, 1]))
    assert join_contexts(bounds, [True, False, False, True, False, False], 10).tolist() == [0, 8, 12, 13, 33, 34]
