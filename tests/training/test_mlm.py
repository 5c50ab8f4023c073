import json
import subprocess
import sys

import pytest
import torch
import transformers
from safetensors.torch import load_file
from tiny import TEXT, make_model

from wordrift.corpus.text.sentences import marked
from wordrift.encoder.encoder import Encoder
from wordrift.encoder.spec import Spec, resolve
from wordrift.errors import CorpusError, ModelError
from wordrift.training import loop, mlm
from wordrift.training.objectives import finetune
from wordrift.training.run import claimed


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(make_model(tmp_path_factory.mktemp("base")))


def write_corpus(path, documents=20):
    rows = [{"id": str(n), "year": 1900 + n, "text": " ".join(TEXT)} for n in range(documents)]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus.jsonl")


def test_the_language_of_the_corpus_chooses_the_model(base, tmp_path, monkeypatch):
    monkeypatch.setattr("wordrift.training.objectives.default_model", {"de": base}.__getitem__)
    monkeypatch.setattr(mlm, "train_mlm", lambda run: run.language)
    assert finetune([{"year": 1905, "text": "Das Flugzeug hatte Verspätung."}], tmp_path / "out") == "de"


def interrupt_at_step(monkeypatch, step):
    real, calls = loop._rate, []

    def rate(*arguments):
        calls.append(arguments)
        if len(calls) == step:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(loop, "_rate", rate)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "unigram"])
def test_training_lowers_the_held_out_loss_and_the_output_embeds(kind, corpus, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(mlm, "LEARNING_RATE", 2e-3)
    model = str(make_model(tmp_path / "base", kind))
    report = finetune(corpus, tmp_path / "out", model=model, progress=True)
    assert (report.epochs, len(report.held_out_loss)) == (5, 6)
    assert report.held_out_loss[-1] < report.held_out_loss[0] - 0.1
    printed = capsys.readouterr()
    assert "after epoch 5" in printed.err and not printed.out
    sentence = [marked("The plane landed.", [(4, 9)])]
    before, after = (Encoder(Spec(name, precision="float32")).vectors(sentence) for name in (model, report.out))
    assert abs(before - after).max() > 0.01


@pytest.mark.parametrize("architecture", ["bert", "roberta", "electra", "distilbert"])
def test_predicting_only_masked_positions_gives_the_loss_of_transformers(architecture, tmp_path):
    folder = make_model(tmp_path, architecture=architecture)
    model = mlm.MaskedModel(resolve(str(folder))).eval()
    ids = torch.randint(5, 60, (3, 30))
    inputs, chosen = model.corrupt(ids)
    labels = torch.full((ids.numel(),), -100).index_put((chosen,), ids.flatten()[chosen]).view_as(ids)
    expected = transformers.AutoModelForMaskedLM.from_pretrained(folder)(inputs, labels=labels).loss
    assert model.loss(ids, inputs, chosen).item() == pytest.approx(expected.item(), abs=1e-4)


def test_masking_follows_berts_rule_and_spares_markers(base):
    model = mlm.MaskedModel(resolve(base))
    torch.manual_seed(0)
    ids = torch.randint(5, 60, (200, 51))
    ids[:, 0] = model.tokenizer.cls_token_id
    inputs, chosen = model.corrupt(ids)
    assert len(chosen) == 1500 and (chosen % 51 > 0).all()
    assert set((inputs != ids).flatten().nonzero()[:, 0].tolist()) <= set(chosen.tolist())
    assert (inputs == model.tokenizer.mask_token_id).sum() == pytest.approx(1200, abs=50)
    assert (inputs == ids).flatten()[chosen].sum() == pytest.approx(150, abs=40)


def test_a_resumed_run_reaches_the_weights_of_an_unbroken_one(base, corpus, tmp_path, monkeypatch):
    whole = finetune(corpus, tmp_path / "whole", model=base, epochs=3)
    interrupt_at_step(monkeypatch, 4)
    with pytest.raises(KeyboardInterrupt):
        finetune(corpus, tmp_path / "out", model=base, epochs=3)
    with pytest.raises(ModelError, match="other data or options"):
        finetune(corpus, tmp_path / "out", model=base, epochs=4)
    with pytest.raises(ModelError, match="other data or options"):
        finetune(write_corpus(tmp_path / "other.jsonl", 21), tmp_path / "out", model=base, epochs=3)
    resumed = finetune(corpus, tmp_path / "out", model=base, epochs=3)
    assert resumed.resumed and not whole.resumed
    assert (resumed.steps, resumed.held_out_loss) == (whole.steps, whole.held_out_loss)
    expected, got = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "out"))
    assert all(torch.equal(expected[name], got[name]) for name in expected)
    assert not (tmp_path / "out" / ".unfinished").exists()


def test_a_damaged_checkpoint_is_named(base, corpus, tmp_path, monkeypatch):
    interrupt_at_step(monkeypatch, 2)
    with pytest.raises(KeyboardInterrupt):
        finetune(corpus, tmp_path / "out", model=base)
    (checkpoint,) = (tmp_path / "out").rglob("*.pt")
    checkpoint.write_bytes(b"damaged")
    with pytest.raises(ModelError, match=checkpoint.name):
        finetune(corpus, tmp_path / "out", model=base)


def test_the_time_budget_ends_a_run_and_a_finished_model_is_kept(base, corpus, tmp_path):
    report = finetune(corpus, tmp_path / "out", model=base, epochs=1000, minutes=0.002)
    assert 0 < report.epochs < 100
    with pytest.raises(ModelError, match="already holds a trained model"):
        finetune(corpus, tmp_path / "out", model=base)


def test_other_peoples_files_are_left_alone(base, corpus, tmp_path):
    for out in (tmp_path, corpus):
        with pytest.raises(ModelError, match="not an empty folder"):
            finetune(corpus, out, model=base)
    assert list(tmp_path.iterdir()) == [corpus]


def test_two_runs_cannot_share_a_folder(base, corpus, tmp_path):
    with claimed(tmp_path / "out"), pytest.raises(ModelError, match="Another process"):
        finetune(corpus, tmp_path / "out", model=base)


def test_too_little_text_is_an_error_that_leaves_no_folder(base, tmp_path):
    (tmp_path / "short.jsonl").write_text('{"year": 1900, "text": "The plane landed."}')
    with pytest.raises(CorpusError, match="4 word pieces"):
        finetune(tmp_path / "short.jsonl", tmp_path / "out", model=base)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "magic"}, "mlm, senses"),
        ({"epochs": 0}, "--epochs"),
        ({"minutes": float("nan")}, "--minutes"),
        ({"seed": -1}, "--seed"),
        ({"exclude_lemmas": ["plane"]}, "cannot exclude"),
    ],
)
def test_bad_options_are_named(options, message, base, corpus, tmp_path):
    with pytest.raises(ModelError, match=message):
        finetune(corpus, tmp_path / "out", model=base, **options)


def test_the_entry_point_imports_without_torch():
    code = "import sys, wordrift.training.objectives; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
