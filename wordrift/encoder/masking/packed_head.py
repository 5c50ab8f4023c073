"""Mask filling for the BERT family: the packed forward pass, then the model's head at the masks alone."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from wordrift.compute.arrays import Floats
from wordrift.compute.blas import one_blas_thread
from wordrift.encoder import hardware
from wordrift.encoder.forward import packed
from wordrift.encoder.spec import Model
from wordrift.encoder.weights import Weights

# The head, and within it the dense layer and the layer norm.
_BERT, _ROBERTA = ("cls.predictions", "transform.dense", "transform.LayerNorm"), ("lm_head", "dense", "layer_norm")
_erf = np.vectorize(math.erf, [np.float32])


class PackedPredictor:
    """The layers load when the first mask is filled; static vectors need only `embeddings`."""

    def __init__(self, model: Model, mask: int) -> None:
        self.model, self.mask, self.weight = model, mask, Weights(model)
        self.head, self.dense, self.norm = _BERT if model.config["model_type"] == "bert" else _ROBERTA
        self.embeddings = self.weight("embeddings.word_embeddings.weight")
        self.window = packed.window_of(len(self.weight("embeddings.position_embeddings.weight")), 512)

    @classmethod
    def of(cls, model: Model, tokenizer: Any) -> "PackedPredictor | None":
        added = tokenizer.get_added_tokens_decoder()
        masks = [number for number, token in added.items() if token.content in ("[MASK]", "<mask>")]
        if not packed.fits(model.config) or len(masks) != 1:
            return None
        predictor = cls(model, masks[0])
        return predictor if f"{predictor.head}.bias" in predictor.weight else None

    def logits(self, rows: Sequence[list[int]]) -> Floats:
        """For rows that are sorted by length and hold one mask each."""
        network, threads, head = self._loaded
        kernels = network.kernels

        def at_masks(batch: Sequence[list[int]]) -> Floats:
            lengths = np.array([len(row) for row in batch])
            places = np.flatnonzero((ids := np.concatenate(batch)) == self.mask)
            return kernels.get(network(ids, lengths, places))

        step = max(1, kernels.batch_pieces // len(rows[-1]))
        x = np.concatenate(list(threads.map(at_masks, (rows[at : at + step] for at in range(0, len(rows), step)))))
        with one_blas_thread():
            x = x @ head["dense"].T + head["dense_bias"]
            x *= (1 + _erf(x / math.sqrt(2))) / 2
            x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + network.eps)
            x = kernels.put(x * head["gain"] + head["shift"])
            logits: Floats = kernels.get(x @ head["decoder"].T) + head["bias"]
        return logits

    @cached_property
    def _loaded(self) -> tuple[packed.PackedModel, ThreadPoolExecutor, dict[str, Any]]:
        config, weight, head = self.model.config, self.weight, self.head
        kernels = hardware.kernels_for(hardware.pick_precision(self.model, None))
        threads = ThreadPoolExecutor(hardware.thread_count(), initializer=kernels.prepare_thread)
        network = packed.PackedModel(config, weight, (config["num_hidden_layers"],), kernels, threads)
        is_tied = config.get("tie_word_embeddings", True)
        own_bias = f"{head}.decoder.bias"
        parts = {
            "dense": weight(f"{head}.{self.dense}.weight"),
            "dense_bias": weight(f"{head}.{self.dense}.bias"),
            "gain": weight(f"{head}.{self.norm}.weight"),
            "shift": weight(f"{head}.{self.norm}.bias"),
            "decoder": network.words if is_tied else kernels.put(weight(f"{head}.decoder.weight")),
            "bias": weight(own_bias if own_bias in weight and not is_tied else f"{head}.bias"),
        }
        return network, threads, parts
