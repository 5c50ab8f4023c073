"""A BERT layer that can be trained, run on unpadded sentences."""

from collections.abc import Callable, Sequence
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

Part = Callable[[str], nn.Module]


class Layer(nn.Module):
    """`linear` and `norm` make the part that has a given name in the base model."""

    def __init__(self, number: int, heads: int, linear: Part, norm: Part) -> None:
        super().__init__()
        name = f"encoder.layer.{number}"
        self.heads = heads
        self.qkv = nn.ModuleList(linear(f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        self.attention_out = linear(f"{name}.attention.output.dense")
        self.attention_norm = norm(f"{name}.attention.output.LayerNorm")
        self.widen, self.narrow = linear(f"{name}.intermediate.dense"), linear(f"{name}.output.dense")
        self.output_norm = norm(f"{name}.output.LayerNorm")

    def forward(self, states: Tensor, lengths: Sequence[int], rows: Tensor | slice) -> Tensor:
        inputs = [_blocks(linear(states).unflatten(1, (self.heads, -1)), lengths) for linear in self.qkv]
        attended = torch.cat([_attend(*block) for block in zip(*inputs, strict=True)])
        states = self.attention_norm(self.attention_out(attended[rows]) + states[rows])
        result: Tensor = self.output_norm(self.narrow(functional.gelu(self.widen(states))) + states)
        return result


def summed_states(layers: nn.ModuleList, summed: int, states: Tensor, lengths: Sequence[int], rows: Tensor) -> Tensor:
    """The sum of the last `summed` layers' outputs, for the pieces in `rows`."""
    total = states.new_zeros(len(rows), states.shape[1], dtype=torch.float32)
    for number, layer in enumerate(layers[:-1]):
        states = layer(states, lengths, slice(None))
        if number >= len(layers) - summed:
            total = total + states[rows]
    last: Tensor = layers[-1](states, lengths, rows)
    return total + last


def layer_norm(weight: Callable[[str], Tensor], name: str, eps: float) -> nn.LayerNorm:
    values = {key: weight(f"{name}.{key}") for key in ("weight", "bias")}
    norm = nn.LayerNorm(len(values["bias"]), eps)
    norm.load_state_dict(values)
    return norm


def _blocks(pieces: Tensor, lengths: Sequence[int]) -> list[Tensor]:
    """Each run of equally long sentences as [sentences, length, ...]."""
    shapes = [(len(list(run)), length) for length, run in groupby(lengths)]
    blocks = pieces.split([count * length for count, length in shapes])
    return [block.unflatten(0, shape) for block, shape in zip(blocks, shapes, strict=True)]


def _attend(*qkv: Tensor) -> Tensor:
    # On a CPU the bfloat16 kernel's gradient is several times slower on sentences this short.
    with torch.autocast("cpu", enabled=False):
        query, key, value = ((part.float() if part.is_cpu else part).transpose(1, 2) for part in qkv)
        attended = functional.scaled_dot_product_attention(query, key, value).to(qkv[0].dtype)
    return attended.transpose(1, 2).flatten(2).flatten(0, 1)
