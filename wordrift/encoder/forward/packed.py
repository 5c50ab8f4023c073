"""One forward pass for BERT, RoBERTa and XLM-R: no padding, and no layer past the last one needed."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any, NamedTuple, Protocol

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, ramps
from wordrift.errors import ModelError

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
Pair = tuple[Floats, Floats]  # a weight and its bias, on the host


class Kernels(Protocol):
    """The steps of a forward pass, on numpy's arrays or on torch's. `xp` is that library."""

    xp: Any
    device: Any
    out_of_memory: type[Exception]
    batch_pieces: int

    def prepare_thread(self) -> None: ...
    def put(self, array: Array) -> Any: ...
    def get(self, array: Any) -> Array: ...
    def means(self, rows: Any, members: Ints, sizes: Ints) -> Any: ...
    def product(self, linear: Pair, norm: Pair | None) -> Any: ...
    def gains(self, norm: Pair) -> Any: ...
    def attention(self, lengths: Ints, heads: int) -> Callable[[Any, Any], Any]: ...
    def norm(self, x: Any, gains: Any, eps: float) -> tuple[Any, Any]: ...
    def linear_gelu(self, x: Any, product: Any) -> Any: ...
    def linear_add_norm(self, x: Any, product: Any, residual: Any, gains: Any, eps: float) -> tuple[Any, Any]: ...


class _Layer(NamedTuple):
    qkv: Any
    attention_out: Any
    attention_norm: Any
    up: Any
    down: Any
    output_norm: Any


def fits(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in _FAMILIES
        and {"hidden_size", "intermediate_size", "num_attention_heads"} <= config.keys()
        and config.get("hidden_act", "gelu") == "gelu"
        and (config.get("position_embedding_type") or "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def window_of(positions: int, longest: int) -> int:
    """How many pieces any model with so many positions reads at once. Those descended from RoBERTa reserve two."""
    return min(longest, positions - 2) if positions > 2 else longest


def position_vectors(config: Mapping[str, Any], weight: Callable[[str], Floats]) -> Floats:
    """What is added to a piece's embedding at each place in a sequence."""
    # RoBERTa's positions start after its padding index.
    first = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
    positions = weight("embeddings.position_embeddings.weight")[first:]
    vectors: Floats = positions + weight("embeddings.token_type_embeddings.weight")[0]
    return vectors


class PackedModel:
    def __init__(
        self,
        config: Mapping[str, Any],
        weight: Callable[[str], Floats],
        layers: tuple[int, ...],
        kernels: Kernels,
        threads: Executor,
    ) -> None:
        self.kernels, self.summed = kernels, layers
        self.heads, self.eps = config["num_attention_heads"], config.get("layer_norm_eps", 1e-12)

        width, inner = config["hidden_size"], config["intermediate_size"]

        def pair(name: str, *inputs: int, outputs: int = width) -> Pair:
            matrix, bias = weight(f"{name}.weight"), weight(f"{name}.bias")
            # The compiled kernels check no bounds.
            if (matrix.shape, bias.shape) != ((outputs, *inputs), (outputs,)) or width % self.heads:
                raise ModelError(
                    f"The model's {name} has the shape {matrix.shape}, which its config.json does not fit."
                )
            return matrix, bias

        def load_layer(number: int) -> _Layer:
            name = f"encoder.layer.{number}"
            before = f"encoder.layer.{number - 1}.output" if number else "embeddings"
            qkv = (pair(f"{name}.attention.self.{part}", width) for part in ("query", "key", "value"))
            weights, biases = map(np.concatenate, zip(*qkv, strict=True))
            attention_norm = pair(f"{name}.attention.output.LayerNorm")
            return _Layer(
                kernels.product((weights, biases), pair(f"{before}.LayerNorm")),
                kernels.product(pair(f"{name}.attention.output.dense", width), None),
                kernels.gains(attention_norm),
                kernels.product(pair(f"{name}.intermediate.dense", width, outputs=inner), attention_norm),
                kernels.product(pair(f"{name}.output.dense", inner), None),
                kernels.gains(pair(f"{name}.output.LayerNorm")),
            )

        self.positions = kernels.put(position_vectors(config, weight))
        self.words = kernels.put(weight("embeddings.word_embeddings.weight"))
        if self.words.shape[1] != width:
            raise ModelError(f"The model's word vectors have {self.words.shape[1]} dimensions, and its layers {width}.")
        self.embedding_norm = kernels.gains(pair("embeddings.LayerNorm"))
        self.layers = list(threads.map(load_layer, range(max(layers))))
        self.window, self.width = len(self.positions), width

    def __call__(self, ids: Ints, lengths: Ints, wanted: Ints) -> Any:
        """For sequences that lie end to end, shortest first: the summed hidden states at some places, in float32."""
        kernels, attend = self.kernels, self.kernels.attention(lengths, self.heads)
        indices = kernels.put(np.concatenate([ids, ramps(lengths), wanted]))
        pieces, positions, places = indices[: len(ids)], indices[len(ids) : 2 * len(ids)], indices[2 * len(ids) :]
        x = self.words[pieces]
        x += self.positions[positions]
        total = kernels.xp.zeros_like(x[: len(wanted)])
        x, operand = kernels.norm(x, self.embedding_norm, self.eps)
        for number, layer in enumerate(self.layers, 1):
            context, is_last = attend(operand, layer.qkv), number == len(self.layers)
            if is_last:  # nothing attends to these states
                context, x = context[places], x[places]
            x, operand = kernels.linear_add_norm(context, layer.attention_out, x, layer.attention_norm, self.eps)
            hidden = kernels.linear_gelu(operand, layer.up)
            x, operand = kernels.linear_add_norm(hidden, layer.down, x, layer.output_norm, self.eps)
            if number in self.summed:
                total += x if is_last else x[places]
        return total
