"""Trying an encoder out: sentences to give it, its speed, and random weights for a model that is not downloaded."""

import json
import tempfile
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from wordrift.compute.arrays import Floats
from wordrift.corpus.model import Sentence
from wordrift.corpus.text.sentences import marked
from wordrift.corpus.text.words import word_spans
from wordrift.encoder.encoder import Encoder
from wordrift.encoder.spec import Spec, resolve, summed_layers

_TEXTS = (
    "The plane landed.",
    "A line meets the plane at one point, unless it is parallel to it.",
    "In 1850 the post was carried over the river by a ferryman, who was paid for every letter that arrived dry.",
    "Whereas the merchants of the port have petitioned for a lighthouse, and whereas several vessels were lost on the "
    "bank last winter, it is resolved that a committee shall survey the coast and report before the next session.",
)
_BERT = {"hidden_size": 768, "intermediate_size": 3072, "num_attention_heads": 12, "num_hidden_layers": 12}
_SENTENCE_PIECES = 40


def sample_sentences() -> list[Sentence]:
    return [marked(text, word_spans(text)) for text in _TEXTS]


def pieces_per_second(encoder: Encoder) -> float:
    """The network alone on full batches: the best of a few on one thread, times the threads."""
    length = min(_SENTENCE_PIECES, encoder.window)
    lengths = np.full(max(1, encoder.batch_pieces // length), length)
    places = np.arange(lengths.sum())

    def run_batch() -> None:
        encoder.kernels.get(encoder.network(places % 5, lengths, places)[:1])  # fetching a row waits for a GPU

    with encoder.computing():
        seconds = min(encoder.threads.submit(timeit.repeat, run_batch, number=1, repeat=3).result())
    return len(places) / seconds * encoder.thread_count


@contextmanager
def runnable(spec: Spec | None) -> Iterator[tuple[Spec, float]]:
    """The spec if its weights are here, or else one random layer of its shape; and the model's speed against that."""
    model = resolve(spec.model, spec.revision, weights=False) if spec else None
    if spec and model and model.weight_files:
        yield spec, 1.0
        return
    spec, shape = spec or Spec(""), model.shape if model else _BERT
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _write_random_layer(Path(folder), shape)
        layers = max(summed_layers(spec.recipe, shape["num_hidden_layers"]))
        yield replace(spec.untuned(), model=folder, revision=None), 1 / layers


def _write_random_layer(folder: Path, shape: dict[str, int]) -> None:
    width, inner, generator = shape["hidden_size"], shape["intermediate_size"], np.random.default_rng(0)
    words = sorted({"a", *" ".join(_TEXTS).split()})
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "a"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / "tokenizer.json"))

    def random(rows: int, columns: int) -> Floats:
        return generator.standard_normal((rows, columns), np.float32) / np.float32(columns**0.5)

    tables = {"word": len(words), "position": 512, "token_type": 1}
    weights = {f"embeddings.{name}_embeddings.weight": random(rows, width) for name, rows in tables.items()}
    linears = {f"attention.self.{part}": (width, width) for part in ("query", "key", "value")}
    linears |= {"attention.output.dense": (width, width), "intermediate.dense": (inner, width)}
    for name, (outputs, inputs) in (linears | {"output.dense": (width, inner)}).items():
        weights[f"encoder.layer.0.{name}.weight"] = random(outputs, inputs)
        weights[f"encoder.layer.0.{name}.bias"] = np.zeros(outputs, np.float32)
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights[f"{name}.LayerNorm.weight"] = np.ones(width, np.float32)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(width, np.float32)
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(shape | {"model_type": "bert", "num_hidden_layers": 1}))
