"""The packed forward pass's steps in a floating-point type, on any device."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wordrift.compute.arrays import Array, Ints, starts_of
from wordrift.encoder.forward.packed import Pair

Tensors = tuple[Tensor, Tensor]
_BATCH_PIECES = {"cpu": 512, "cuda": 65_536, "mps": 8192}


class FloatKernels:
    xp: Any = torch
    out_of_memory: type[Exception] = torch.OutOfMemoryError

    def __init__(self, precision: str, device: torch.device) -> None:
        self.dtype, self.device = getattr(torch, precision), device
        self.batch_pieces = _BATCH_PIECES[device.type]
        self.flash = (
            device.type == "cuda"
            and self.dtype == torch.float16
            and torch.backends.cuda.is_flash_attention_available()
            and torch.cuda.get_device_capability(device) >= (8, 0)
        )

    def prepare_thread(self) -> None:
        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)

    def put(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def get(self, array: Tensor) -> Array:
        return array.cpu().numpy()

    def means(self, rows: Tensor, members: Ints, sizes: Ints) -> Tensor:
        return functional.embedding_bag(self.put(members), rows, self.put(starts_of(sizes)[:-1]), mode="mean")

    def product(self, linear: Pair, norm: Pair | None) -> Tensors:
        weight, bias = self.gains(linear)
        return bias, weight.t()

    def gains(self, norm: Pair) -> Tensors:
        return self.put(norm[0]).to(self.dtype), self.put(norm[1]).to(self.dtype)

    def attention(self, lengths: Ints, heads: int) -> Callable[[Tensor, Tensors], Tensor]:
        """For sequences sorted by length."""
        sizes, counts = np.unique(lengths, return_counts=True)
        bounds = torch.from_numpy(starts_of(lengths)).int().to(self.device)

        def run(x: Tensor, product: Tensors) -> Tensor:
            qkv = torch.addmm(product[0], x, product[1]).view(len(x), 3, heads, -1)
            if self.flash and qkv.shape[-1] % 8 == 0:
                # Not `varlen_attn`: from torch 2.14 on, that has cuDNN make a plan for each batch's shape.
                longest = int(sizes[-1])
                context, *_ = torch.ops.aten._flash_attention_forward(
                    *qkv.unbind(1), bounds, bounds, longest, longest, 0.0, is_causal=False, return_debug_mask=False
                )
                return torch.flatten(context, 1)
            contexts = []
            for group, size in zip(qkv.split((sizes * counts).tolist()), sizes.tolist(), strict=True):
                query, key, value = group.unflatten(0, (-1, size)).permute(2, 0, 3, 1, 4)
                context = functional.scaled_dot_product_attention(query, key, value)
                contexts.append(context.transpose(1, 2).flatten(0, 1).flatten(1))
            return torch.cat(contexts)

        return run

    def norm(self, x: Tensor, gains: Tensors, eps: float) -> Tensors:
        x = functional.layer_norm(x.to(self.dtype), x.shape[1:], *gains, eps)
        return x, x

    def linear_gelu(self, x: Tensor, product: Tensors) -> Tensor:
        if self.device.type == "mps":  # which lacks the fused operation
            return functional.gelu(torch.addmm(product[0], x, product[1]))
        # On a GPU the activation runs in the product's epilogue.
        return torch._addmm_activation(product[0], x, product[1], use_gelu=True)

    def linear_add_norm(self, x: Tensor, product: Tensors, residual: Tensor, gains: Tensors, eps: float) -> Tensors:
        return self.norm(torch.addmm(product[0], x, product[1]).add_(residual), gains, eps)
