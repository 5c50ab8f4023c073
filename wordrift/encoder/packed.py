"""One forward pass for BERT, RoBERTa and XLM-R: no padding, and no layer past the last one needed."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from wordrift.arrays import Ints, ramps
from wordrift.encoder.floats import FloatKernels, Pair

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")


class _Layer(NamedTuple):
    qkv: Any
    attention_out: Any
    attention_norm: Pair
    up: Any
    down: Any
    output_norm: Pair


def fits(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in _FAMILIES
        and config.get("hidden_act", "gelu") == "gelu"
        and (config.get("position_embedding_type") or "absolute") == "absolute"
        and not config.get("is_decoder")
    )


class PackedModel:
    def __init__(
        self,
        config: Mapping[str, Any],
        weight: Callable[[str], Tensor],
        layers: tuple[int, ...],
        precision: str,
        device: torch.device,
        threads: Executor,
    ) -> None:
        self.kernels: Any
        if precision == "int8":
            from wordrift.encoder.int8 import Int8Kernels

            self.kernels = Int8Kernels()
        else:
            self.kernels = FloatKernels(getattr(torch, precision), device)
        self.summed, self.device = layers, device
        self.heads, self.eps = config["num_attention_heads"], config.get("layer_norm_eps", 1e-12)

        def pair(name: str) -> Pair:
            return weight(f"{name}.weight"), weight(f"{name}.bias")

        def placed(norm: Pair) -> Pair:
            return norm[0].to(device, self.kernels.dtype), norm[1].to(device, self.kernels.dtype)

        def load_layer(number: int) -> _Layer:
            name = f"encoder.layer.{number}"
            before = f"encoder.layer.{number - 1}.output" if number else "embeddings"
            qkv = [pair(f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
            weights, biases = zip(*qkv, strict=True)
            attention_norm = pair(f"{name}.attention.output.LayerNorm")
            return _Layer(
                self.kernels.product(torch.cat(weights), torch.cat(biases), pair(f"{before}.LayerNorm")),
                self.kernels.product(*pair(f"{name}.attention.output.dense"), None),
                placed(attention_norm),
                self.kernels.product(*pair(f"{name}.intermediate.dense"), attention_norm),
                self.kernels.product(*pair(f"{name}.output.dense"), None),
                placed(pair(f"{name}.output.LayerNorm")),
            )

        # RoBERTa's positions start after its padding index.
        first_position = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
        positions = weight("embeddings.position_embeddings.weight")[first_position:]
        self.positions = (positions + weight("embeddings.token_type_embeddings.weight")[0]).to(device)
        self.words = weight("embeddings.word_embeddings.weight").to(device)
        self.embedding_norm = placed(pair("embeddings.LayerNorm"))
        self.layers = list(threads.map(load_layer, range(max(layers))))
        self.window, self.width = len(self.positions), self.words.shape[1]

    def __call__(self, ids: Ints, lengths: Ints) -> Tensor:
        """The summed hidden states of sequences that lie end to end, shortest first."""
        kernels, attend = self.kernels, self.kernels.attention(lengths)
        pieces, positions = torch.from_numpy(np.stack([ids, ramps(lengths)])).to(self.device)
        x = self.words.index_select(0, pieces).add_(self.positions.index_select(0, positions))
        x, operand = kernels.norm(x.to(kernels.dtype), self.embedding_norm, self.eps)
        total = torch.zeros_like(x, dtype=torch.float32)
        for number, layer in enumerate(self.layers, 1):
            context = attend(kernels.linear(operand, layer.qkv).view(len(x), 3, self.heads, -1))
            x = kernels.linear_add(context, layer.attention_out, x)
            x, operand = kernels.norm(x, layer.attention_norm, self.eps)
            x = kernels.linear_add(kernels.linear_gelu(operand, layer.up), layer.down, x)
            x, operand = kernels.norm(x, layer.output_norm, self.eps)
            if number in self.summed:
                total += x
        return total
