import numpy as np
import pytest
from samples import EVERYDAY, FLIGHT, GEOMETRY

from wordrift.corpus.text.sentences import marked
from wordrift.encoder.masking.mask_jobs import fill_masks
from wordrift.encoder.spec import Spec
from wordrift.errors import ModelError, QueryError
from wordrift.evaluation.substitutes import evaluate_substitutes
from wordrift.query.grammar.word_classes import is_word, other_words
from wordrift.query.substitutes import fused

SENTENCE = "the pilot landed the [river] flight"


def test_pieces_numbers_and_inflections_are_left_out():
    candidates = "Flies flew flying ##ing , 1850 's u.s. soars soared well-made".split()
    kept = other_words([(word, 0) for word in candidates], {"fly"}, "en")
    assert [word for word, _ in kept] == ["soars", "well-made"]
    assert other_words([("case", 0), ("ville", 0)], {"casa"}, "it") == [("ville", 0)]


def test_fusion_favours_what_both_sources_give():
    assert fused([("ship", 0), ("jets", 0)], [("car", 0), ("jet", 0)], "en")[0][0] == "jet"


def test_a_period_gives_its_own_words_without_the_model(modelless):
    for period, other_topic in (("1850s", FLIGHT), ("1990s", GEOMETRY)):
        found = modelless.substitutes("plane", period=period, limit=None)
        assert {each.example.period for each in found} == {period}
        assert not {each.word for each in found[:2]} & set(other_topic)
        assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert not {"river", "rivers", "the"} & {each.word for each in modelless.substitutes("river", limit=None)}


def test_clusters_are_labelled_without_the_model(modelless):
    found = modelless.clusters("river", method="kmeans", k=2).clusters
    assert all(each.substitutes and not {"river", "rivers", "the"} & set(each.substitutes) for each in found)
    labels = [set(each.substitutes) for each in modelless.clusters("plane").clusters]
    assert len(labels[0] & set(GEOMETRY)) > len(labels[1] & set(GEOMETRY))
    assert modelless.substitutes("plane", cluster=1)


def test_each_source_answers_a_sentence(asked):
    by_source = {source: asked.substitutes(SENTENCE, source=source, limit=None) for source in ("index", "mask", None)}
    words = {source: {each.word for each in found} for source, found in by_source.items()}
    assert words["mask"] <= {*GEOMETRY, *FLIGHT, *EVERYDAY, "the", "plane", "thing", "quick", "jab", "vex"}
    assert sum(each.score for each in by_source["mask"]) == pytest.approx(1, abs=0.01)
    assert words[None] == words["mask"] | words["index"]
    assert "both" in {each.source for each in by_source[None]}
    assert asked.substitutes("plane", source="mask")
    assert asked.substitutes("line " * 400 + "[plane] " + "crew " * 400, source="mask")


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "unigram"])
def test_plain_filling_agrees_with_transformers(make_model, worker, tmp_path, kind):
    def reference(folder, words):
        import torch
        import transformers

        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        first, second = (tokenizer.encode(text, add_special_tokens=False) for text in ("The", " landed on the runway"))
        ids = [tokenizer.cls_token_id, *first, tokenizer.mask_token_id, *second, tokenizer.sep_token_id]
        logits = transformers.AutoModelForMaskedLM.from_pretrained(folder)(torch.tensor([ids])).logits
        pieces = [tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in words]
        return logits[0, 1 + len(first)].log_softmax(0)[pieces].tolist()

    folder = make_model(tmp_path, kind)
    sentences = [marked("The plane landed on the runway", [(4, 9)]), marked("A line " * 9, [(2, 6)])]
    words, scores = zip(*worker.run(fill_masks, Spec(str(folder)), sentences, 20, False)[0], strict=True)
    assert all(word.isalpha() for word in words)
    assert np.allclose(scores, worker.run(reference, folder, words), atol=0.03)


def test_a_model_without_its_head_is_refused(worker, tiny_model, tmp_path):
    def behead(source, folder):
        import transformers

        for kind in (transformers.AutoModel, transformers.AutoTokenizer):
            kind.from_pretrained(source).save_pretrained(folder)

    worker.run(behead, tiny_model, tmp_path)
    with pytest.raises(ModelError, match="no masked-language-model head"):
        worker.run(fill_masks, Spec(str(tmp_path)), [marked("the plane", [(4, 9)])], 5, True)


def test_evaluation_counts_gold_hits_and_needs_no_index(asked, tiny_model, tmp_path):
    best = asked.substitutes(SENTENCE, source="mask")[0].word
    text = SENTENCE.replace("[", "").replace("]", "")
    (tmp_path / "t.preprocessed").write_text("".join(f"river.n\t{n}\t4\t{text}\n" for n in (1, 2, 3)))
    (tmp_path / "t.gold").write_text(f"river.n 1 :: {best} 3;creek 1;\nriver.n 2 :: creek 2;\n")
    scores = evaluate_substitutes(tmp_path, model=tiny_model)
    assert (scores.items, scores.precision_at_1, scores.recall_at_10) == (2, 0.5, 0.25)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("plane", {"source": "web"}, "no source"),
        ("plane", {"period": "1700s"}, "no period"),
        ("plane", {"cluster": 99}, "no cluster 99"),
        (SENTENCE, {"cluster": 1}, "goes with a word"),
        ("a sentence with no mark at all", {}, "Mark one word"),
    ],
)
def test_bad_questions_fail_before_the_model_starts(modelless, query, options, message):
    with pytest.raises(QueryError, match=message):
        modelless.substitutes(query, **options)


def test_words_of_any_script_are_candidates_and_its_punctuation_is_not():
    assert all(map(is_word, ["किताब", "தமிழ்", "نامه\u200cها", "中", "città", "water-power"]))
    assert not any(map(is_word, ["。", "，", "—", "٣", "a", "u.s.", "'s", "1905"]))


def test_many_variants_are_not_taken_for_a_sentence(index):
    variants = ["plane", "river", "rivers", "pilot", "runway"]
    assert index.substitutes(", ".join(variants)) == index.substitutes(",".join(variants)) != []
