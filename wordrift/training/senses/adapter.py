"""A frozen BERT-style encoder with low-rank updates in its upper layers, run on unpadded sentences."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wordrift.compute.arrays import Ints
from wordrift.encoder import packed
from wordrift.encoder.device import compute_type
from wordrift.encoder.hardware import kernels_for, pick_precision
from wordrift.encoder.spec import Model, summed_layers
from wordrift.encoder.weights import Weights
from wordrift.errors import ModelError

Reader = Callable[[str], Tensor]


class LowRank(nn.Module):
    """One of the base model's linear maps, plus `up @ down`."""

    def __init__(self, name: str, weight: Reader, rank: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.name = f"{name}.weight"
        self.weight = nn.Buffer(weight(self.name).to(dtype))
        self.bias = nn.Buffer(weight(f"{name}.bias").to(dtype))
        outputs, inputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, states: Tensor) -> Tensor:
        # Kept apart from the base weight, whose gradient would cost a third of the step.
        base = functional.linear(states, self.weight, self.bias)
        return torch.addmm(base, functional.linear(states, self.down), self.up.T)


class TunedLayer(nn.Module):
    def __init__(self, name: str, model: Model, weight: Reader, rank: int, dtype: torch.dtype) -> None:
        super().__init__()
        config = model.config

        def linear(part: str) -> LowRank:
            return LowRank(f"{name}.{part}", weight, rank, dtype)

        def norm(part: str) -> nn.LayerNorm:
            layer = nn.LayerNorm(config["hidden_size"], config.get("layer_norm_eps", 1e-12))
            layer.load_state_dict({key: weight(f"{name}.{part}.LayerNorm.{key}") for key in ("weight", "bias")})
            return layer.requires_grad_(False)

        self.heads: int = config["num_attention_heads"]
        self.qkv = nn.ModuleList(linear(f"attention.self.{part}") for part in ("query", "key", "value"))
        self.attention_out, self.attention_norm = linear("attention.output.dense"), norm("attention.output")
        self.widen, self.narrow = linear("intermediate.dense"), linear("output.dense")
        self.output_norm = norm("output")

    def forward(self, states: Tensor, lengths: Sequence[int], rows: Tensor | slice) -> Tensor:
        inputs = [_blocks(linear(states).unflatten(1, (self.heads, -1)), lengths) for linear in self.qkv]
        attended = torch.cat([_attend(*block) for block in zip(*inputs, strict=True)])
        states = self.attention_norm(self.attention_out(attended[rows]) + states[rows])
        result: Tensor = self.output_norm(self.narrow(functional.gelu(self.widen(states))) + states)
        return result


class AdaptedEncoder(nn.Module):
    """Sentences lie end to end, shortest first. The frozen layers run as they do when indexing."""

    def __init__(self, model: Model, tuned_layers: int, rank: int, device: torch.device) -> None:
        super().__init__()
        config = model.config
        if not packed.fits(config) or config["num_hidden_layers"] < 3:
            raise ModelError(
                f"The senses objective tunes BERT, RoBERTa and XLM-R models of three layers or more, "
                f"and {model.name} is not one. Choose another --model."
            )
        self.summed = summed_layers("default", config["num_hidden_layers"])
        self.frozen_layers = max(1, self.summed[-1] - tuned_layers)
        self.dtype = compute_type(device)
        stored, kernels = Weights(model), kernels_for(pick_precision(model, None))
        with ThreadPoolExecutor(1) as threads:
            self.frozen = packed.PackedModel(config, stored, (self.frozen_layers,), kernels, threads)

        def weight(name: str) -> Tensor:
            return torch.from_numpy(stored(name))

        self.device = device
        self.layers = nn.ModuleList(
            TunedLayer(f"encoder.layer.{number}", model, weight, rank, self.dtype)
            for number in range(self.frozen_layers, self.summed[-1])
        )
        self.to(device)

    @torch.no_grad()
    def lower(self, ids: Ints, lengths: Sequence[int]) -> Tensor:
        """The states that enter the first tuned layer."""
        with torch.autocast(self.device.type, enabled=False):
            states = self.frozen(ids, np.array(lengths), np.arange(len(ids)))
        return torch.as_tensor(states).to(self.device, self.dtype)

    def upper(self, states: Tensor, lengths: Sequence[int], rows: Tensor) -> Tensor:
        """The sum of the layers that an index stores, for the pieces in `rows`."""
        total = states.new_zeros(len(rows), states.shape[1], dtype=torch.float32)
        for number, layer in enumerate(self.layers[:-1], self.frozen_layers + 1):
            states = layer(states, lengths, slice(None))
            if number in self.summed:
                total = total + states[rows]
        last: Tensor = self.layers[-1](states, lengths, rows)
        return total + last

    def deltas(self) -> dict[str, Tensor]:
        return {
            f"{module.name}.{part}": weight.detach().half().cpu()
            for module in self.modules()
            if isinstance(module, LowRank)
            for part, weight in module.named_parameters()
        }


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
