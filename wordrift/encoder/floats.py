"""The packed forward pass's steps in a floating-point type, on any device."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wordrift.arrays import Ints, starts_of

Pair = tuple[Tensor, Tensor]


class FloatKernels:
    def __init__(self, dtype: torch.dtype, device: torch.device) -> None:
        self.dtype, self.device = dtype, device
        self.flash = (
            device.type == "cuda"
            and dtype == torch.float16
            and torch.backends.cuda.is_flash_attention_available()
            and torch.cuda.get_device_capability(device) >= (8, 0)
        )

    def product(self, weight: Tensor, bias: Tensor, norm: Pair | None) -> Pair:
        return bias.to(self.device, self.dtype), weight.to(self.device, self.dtype).t()

    def attention(self, lengths: Ints) -> Callable[[Tensor], Tensor]:
        """From [pieces, 3, heads, width] to [pieces, heads * width], for sequences sorted by length."""
        sizes, counts = np.unique(lengths, return_counts=True)
        bounds = torch.from_numpy(starts_of(lengths)).to(self.device, torch.int32)

        def run(qkv: Tensor) -> Tensor:
            if self.flash and qkv.shape[-1] % 8 == 0:
                from torch.nn.attention import varlen

                query, key, value = qkv.unbind(1)
                context: Any = varlen.varlen_attn(query, key, value, bounds, bounds, int(sizes[-1]), int(sizes[-1]))
                return torch.flatten(context, 1)
            contexts = []
            for group, size in zip(qkv.split((sizes * counts).tolist()), sizes.tolist(), strict=True):
                query, key, value = group.unflatten(0, (-1, size)).permute(2, 0, 3, 1, 4)
                context = functional.scaled_dot_product_attention(query, key, value)
                contexts.append(context.transpose(1, 2).flatten(0, 1).flatten(1))
            return torch.cat(contexts)

        return run

    def norm(self, x: Tensor, norm: Pair, eps: float) -> Pair:
        x = functional.layer_norm(x, x.shape[1:], *norm, eps)
        return x, x

    def linear(self, x: Tensor, product: Pair) -> Tensor:
        return torch.addmm(product[0], x, product[1])

    def linear_gelu(self, x: Tensor, product: Pair) -> Tensor:
        # On a GPU the activation runs in the product's epilogue.
        return torch._addmm_activation(product[0], x, product[1], use_gelu=True)

    def linear_add(self, x: Tensor, product: Pair, residual: Tensor) -> Tensor:
        return self.linear(x, product).add_(residual)
