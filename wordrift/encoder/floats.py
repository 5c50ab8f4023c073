"""The packed forward pass's steps in a floating-point type, on any device."""

import torch
from torch import Tensor
from torch.nn import functional

Pair = tuple[Tensor, Tensor]


class FloatKernels:
    def __init__(self, dtype: torch.dtype, device: torch.device) -> None:
        self.dtype, self.device = dtype, device

    def product(self, weight: Tensor, bias: Tensor, norm: Pair | None) -> Pair:
        return bias.to(self.device, self.dtype), weight.to(self.device, self.dtype).t()

    def operand(self, x: Tensor) -> Tensor:
        return x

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
