import json
import random

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny import make_model

from wordrift.corpus.text.sentences import marked
from wordrift.encoder.encoder import Encoder
from wordrift.encoder.pieces import Splitter
from wordrift.encoder.spec import TUNING_FILE, Spec, resolve
from wordrift.encoder.tuning import read_header
from wordrift.errors import CorpusError, ModelError
from wordrift.training.annotations.model import Synset, Tagged, Usage
from wordrift.training.contexts import Contexts
from wordrift.training.loop import mixed_precision
from wordrift.training.objectives import finetune
from wordrift.training.senses import objective, replacement
from wordrift.training.senses.adapter import AdaptedEncoder
from wordrift.training.senses.prototypes import sense_prototypes

CPU = torch.device("cpu")
CUES = {"air": "pilot", "flat": "angle"}
FILLER = ["the", "on", "and", "one", "over", "my", "big", "fact", "mail", "love"]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(make_model(tmp_path_factory.mktemp("base")))


def sentences(count, seed):
    """Only a cue among the filler tells the sense."""
    generator = random.Random(seed)
    for number in range(count):
        sense = list(CUES)[number % 2]
        words = ["[plane]", CUES[sense], *generator.sample(FILLER, 4)]
        yield " ".join(generator.sample(words, len(words))), sense


def tagged_rows(count=120):
    return [{"text": text, "sense": sense} for text, sense in sentences(count, 0)]


def pair_rows():
    items = list(sentences(120, 0))
    pairs = (pair for step in (1, 2) for pair in zip(items, items[step:], strict=False))
    return [{"sentence1": a, "sentence2": b, "label": int(x == y)} for (a, x), (b, y) in pairs]


def write(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def embed(base, tuning, texts):
    inputs = [marked(t.replace("[", "").replace("]", ""), [(t.index("["), t.index("]") - 1)]) for t in texts]
    vectors = Encoder(Spec(base, tuning=tuning and str(tuning), precision="float32")).vectors(inputs)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def neighbour_accuracy(base, tuning):
    texts, labels = map(np.array, zip(*sentences(60, 1), strict=True))
    vectors = embed(base, tuning, texts.tolist())
    return np.mean(labels[(vectors @ vectors.T - 2 * np.eye(60)).argmax(1)] == labels)


@pytest.mark.parametrize("rows", [tagged_rows, pair_rows])
def test_tuning_separates_the_senses_of_new_sentences(rows, base, tmp_path, monkeypatch):
    monkeypatch.setattr(objective, "BATCH_PIECES", 200)
    monkeypatch.setattr(objective, "ADAPTER_RATE", 5e-3)
    data = write(tmp_path / "data.jsonl", rows())
    report = finetune(data, tmp_path / "out", objective="senses", model=base, epochs=8)
    tuning = tmp_path / "out" / TUNING_FILE
    assert read_header(tuning)[:2] == (base, resolve(base).revision)
    assert report.held_out_loss[-1] < report.held_out_loss[0]
    assert neighbour_accuracy(base, None) < 0.85 and neighbour_accuracy(base, tuning) > 0.95


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "unigram"])
def test_the_indexer_computes_what_was_trained(kind, tmp_path):
    model = resolve(str(make_model(tmp_path, kind)))
    encoder = AdaptedEncoder(model, 4, 4, CPU)
    for parameter in encoder.parameters():
        if parameter.requires_grad:
            torch.nn.init.normal_(parameter, std=0.15)
    usages = [Usage("The pilot thanked jackdaws.", 18, 26, ""), Usage("A plane", 2, 7, "")]
    contexts = Contexts(usages, Splitter(model.folder), 60)
    batch = contexts.batch([0, 1], CPU)
    with torch.no_grad(), mixed_precision(CPU):
        states = encoder.lower(contexts.ids(batch), batch.lengths)
        trained = batch.pool(encoder.upper(states, batch.lengths, batch.rows))[batch.usages.argsort()]
    trained = torch.nn.functional.normalize(trained).numpy()
    save_file({"mean": torch.zeros(64), "matrix": torch.eye(64)} | encoder.deltas(), tmp_path / TUNING_FILE)
    texts = ["The pilot thanked [jackdaws].", "A [plane]"]
    assert (trained * embed(model.name, tmp_path / TUNING_FILE, texts)).sum(1).min() > 0.995
    assert (trained * embed(model.name, None, texts)).sum(1).max() < 0.97


def test_the_labels_of_an_excluded_lemma_change_nothing(base, tmp_path):
    tunings = []
    for name, labels in (("a", "1122"), ("b", "1212")):
        banks = [{"text": f"{word} [banks]", "sense": x} for word, x in zip(FILLER, labels, strict=False)]
        data = write(tmp_path / f"{name}.jsonl", tagged_rows(10) + banks)
        report = finetune(data, tmp_path / name, objective="senses", model=base, exclude_lemmas=["bank"])
        tunings.append(load_file(tmp_path / name / TUNING_FILE))
        assert report.examples == 10
    assert all(torch.equal(tunings[0][name], tunings[1][name]) for name in tunings[0])


@pytest.mark.parametrize("before", [0, 40, 80])
def test_a_long_sentence_is_cut_around_its_word(before, base):
    splitter = Splitter(resolve(base).folder)
    text = "the " * before + "plane" + " the" * (80 - before)
    (context,) = Contexts([Usage(text, 4 * before, 4 * before + 5, "plane")], splitter, 20).items
    ((_, first, last),) = context.targets
    assert len(context.ids) == 20
    assert context.ids[first:last].tolist() == [splitter.tokenizer.token_to_id("plane")]


def test_a_replaced_word_keeps_the_sense_and_the_inflection(monkeypatch):
    monkeypatch.setattr(replacement, "SENTENCE_SHARE", 1)
    tagged = []
    for text in ("cats dogs pig", "horses hens donkey") * 5:
        for word in text.split():
            start = text.index(word)
            tagged.append(Tagged(Usage(text, start, start + len(word), word.removesuffix("s"), "n"), word))
    copies = replacement.replaced_copies(tagged, 0)
    assert any(usage.form != sense for usage, sense in copies)
    for usage, sense in copies:
        assert usage.form in usage.text.split() and usage.form.endswith("s") == sense.endswith("s")


def test_a_sense_without_usages_is_placed_by_its_relative(base):
    generator = random.Random(0)
    synsets = {
        str(n): Synset("n", (), " ".join(generator.sample(FILLER, 2)), n % 3, (str(n - 20),) * (n >= 20))
        for n in range(40)
    }
    torch.manual_seed(0)
    vectors = torch.nn.functional.normalize(torch.randn(20, 16))
    prototypes = sense_prototypes(list(synsets), synsets, vectors, torch.arange(20), resolve(base))
    assert (prototypes[20:] @ prototypes[:20].T).argmax(1).tolist() == list(range(20))


def test_one_sense_or_another_architecture_is_refused(base, tmp_path):
    with pytest.raises(CorpusError, match="two senses"):
        finetune(write(tmp_path / "a.jsonl", tagged_rows(1)), tmp_path / "out", objective="senses", model=base)
    other = str(make_model(tmp_path / "electra", architecture="electra"))
    with pytest.raises(ModelError, match="BERT, RoBERTa"):
        finetune(write(tmp_path / "b.jsonl", tagged_rows(4)), tmp_path / "out", objective="senses", model=other)
