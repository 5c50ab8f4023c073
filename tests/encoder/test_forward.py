import json
import shutil

import encoder_checks as checks
import numpy as np
import pytest
from safetensors.numpy import save_file

from wordrift.compute.arrays import unit
from wordrift.compute.vector_codes import CODE_RANGE, decode
from wordrift.encoder.spec import ENGLISH_MODEL, Spec
from wordrift.errors import ModelError

TEXTS = [
    "The plane landed on the runway.",
    "Yes!",
    "A line meets the plane at one point.",
    "Unbelievably, the pilot thanked them.",
    "The bank of the river, in 1850.",
    "The river of the bank, in 1850.",
] * 3


@pytest.fixture(scope="module", params=["wordpiece", "bpe", "unigram"])
def model(request, make_model, tmp_path_factory):
    return str(make_model(tmp_path_factory.mktemp(request.param), request.param))


def standardised_cosines(vectors, truth):
    mean, deviation = truth.mean(0), truth.std(0)
    return (unit((vectors - mean) / deviation) * unit((truth - mean) / deviation)).sum(1)


@pytest.mark.parametrize(("recipe", "layers"), [("default", [3]), ("paper", [1, 2, 3, 4])])
def test_packed_equals_transformers(worker, model, recipe, layers):
    vectors, path = worker.run(checks.ours, Spec(model, recipe=recipe, precision="float32"), TEXTS)
    assert path == "PackedModel"
    np.testing.assert_allclose(vectors, worker.run(checks.reference, model, TEXTS, layers), atol=2e-4)


@pytest.mark.parametrize("precision", ["int8", "bfloat16", "float16"])
def test_low_precision_stays_close(worker, model, precision):
    vectors, _ = worker.run(checks.ours, Spec(model, precision=precision), TEXTS)
    assert standardised_cosines(vectors, worker.run(checks.reference, model, TEXTS, [3])).min() > 0.998


@pytest.mark.parametrize(
    "unusual",
    [
        {"hidden_size": 78, "num_attention_heads": 3, "intermediate_size": 150},
        {"dtype": "bfloat16"},
        {"dtype": "float16"},
    ],
    ids=str,
)
def test_int8_takes_any_shape_and_stored_type(worker, make_model, tmp_path, unusual):
    model = str(make_model(tmp_path, **unusual))
    vectors, _ = worker.run(checks.ours, Spec(model, precision="int8"), TEXTS)
    assert standardised_cosines(vectors, worker.run(checks.reference, model, TEXTS, [3])).min() > 0.998


@pytest.mark.parametrize(
    "change", [{"intermediate_size": 256}, {"hidden_size": 32}, {"num_attention_heads": 5}], ids=str
)
def test_weights_that_do_not_fit_their_config_are_refused(worker, tiny_model, tmp_path, change):
    config = shutil.copytree(tiny_model, tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(ModelError, match="The model's"):
        worker.run(checks.ours, Spec(str(config.parent), precision="int8"), TEXTS)


def test_packed_mask_filling_equals_transformers(worker, model):
    path, ours, theirs = worker.run(checks.mask_logits, model, TEXTS)
    assert path == "PackedPredictor"
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_mask_filling_reads_a_decoder_of_its_own(worker, make_model, tmp_path):
    path, ours, theirs = worker.run(checks.mask_logits, str(make_model(tmp_path, tie_word_embeddings=False)), TEXTS)
    assert path == "PackedPredictor"
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_int8_vector_does_not_depend_on_its_batch(worker, model):
    spec = Spec(model, precision="int8")
    alone, together = (worker.run(checks.ours, spec, texts)[0] for texts in (TEXTS[:1], TEXTS))
    np.testing.assert_allclose(alone, together[: len(alone)], atol=1e-5)


def test_another_architecture_takes_the_plain_path(worker, make_model, tmp_path):
    model = str(make_model(tmp_path, architecture="electra"))
    vectors, path = worker.run(checks.ours, Spec(model, precision="float32"), TEXTS)
    assert path == "PlainModel"
    np.testing.assert_allclose(vectors, worker.run(checks.reference, model, TEXTS, [3]), atol=2e-4)


def test_adapter_is_merged_and_projection_applied(worker, tiny_model, tmp_path):
    name, chance = "encoder.layer.1.attention.self.value.weight", np.random.default_rng(0)
    shapes = {"mean": (64,), "matrix": (64, 16), f"{name}.up": (64, 2), f"{name}.down": (2, 64)}
    tuning = {key: chance.normal(0, 0.3, shape).astype(np.float32) for key, shape in shapes.items()}
    save_file(tuning, tmp_path / "tuning")
    vectors, _ = worker.run(
        checks.ours, Spec(str(tiny_model), tuning=str(tmp_path / "tuning"), precision="float32"), TEXTS
    )
    deltas = {name: tuning[f"{name}.up"] @ tuning[f"{name}.down"]}
    truth = worker.run(checks.reference, str(tiny_model), TEXTS, [3], deltas)
    np.testing.assert_allclose(vectors, (truth - tuning["mean"]) @ tuning["matrix"], atol=1e-3)


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_codes_stand_for_the_vectors(worker, tiny_model, tmp_path, precision):
    matrix = np.random.default_rng(0).standard_normal((64, 32), np.float32)
    save_file({"mean": np.zeros(64, np.float32), "matrix": matrix}, tmp_path / "tuning")
    for tuning, scale, error in ((None, np.asarray, 0.003), (str(tmp_path / "tuning"), unit, CODE_RANGE / 250)):
        spec = Spec(str(tiny_model), tuning=tuning, precision=precision)
        (codes, _), _ = worker.run(checks.ours, spec, TEXTS, "codes")
        np.testing.assert_allclose(decode(codes), scale(worker.run(checks.ours, spec, TEXTS)[0]), atol=error)


def test_running_out_of_memory_shrinks_the_batch(worker, tiny_model):
    spec = Spec(str(tiny_model), precision="float32")
    whole, shrunk, batch = worker.run(checks.with_scarce_memory, spec, TEXTS * 3, 200)
    assert batch == 128
    np.testing.assert_allclose(shrunk, whole, atol=1e-4)
    with pytest.raises(ModelError, match="too little free memory"):
        worker.run(checks.with_scarce_memory, spec, TEXTS, 1)


@pytest.mark.real_model
def test_int8_on_pretrained_bert(worker):
    texts = [*TEXTS[:6], "Our ministers abroad have been instructed to urge these claims with renewed energy."]
    vectors, _ = worker.run(checks.ours, Spec(ENGLISH_MODEL, precision="int8"), texts)
    assert standardised_cosines(vectors, worker.run(checks.reference, ENGLISH_MODEL, texts, [8, 9])).mean() > 0.99


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "unigram"])
def test_a_tiny_tokenizer_is_the_same_each_time(make_model, tmp_path, kind):
    first, second = (make_model(tmp_path / name, kind) / "tokenizer.json" for name in "ab")
    assert first.read_text() == second.read_text()
