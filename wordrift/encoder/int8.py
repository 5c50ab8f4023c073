"""Products in int8 on the CPU, with everything between two products fused into one pass.

Weights are scaled by output channel and activations by piece, so a vector does not depend on its batch.
"""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from wordrift.arrays import Array, Ints, starts_of
from wordrift.compiled import kernel
from wordrift.encoder.cpu_attention import attend

_f = np.float32
# A few neurons fire far above the rest, most of all in XLM-R, and would leave the others no bits.
# Up to _SPIKES a piece that pass _CEILING are multiplied apart, in float32.
_CEILING, _SPIKES = 4.0, 16


class Product(NamedTuple):
    weight: Tensor  # int8, [in, out]
    terms: Array  # rows: each output's scale, its weights' sum, its bias


class Operand(NamedTuple):
    """Row i stands for codes[i] * ranges[i, 0] + ranges[i, 1], plus its (column, value) spikes."""

    codes: Array
    ranges: Array
    spikes: Array


class Int8Kernels:
    dtype = torch.float32

    def __init__(self) -> None:
        self._scratch = threading.local()

    def product(self, weight: Tensor, bias: Tensor, norm: tuple[Tensor, Tensor] | None) -> Product:
        # A layer norm's gain makes a few channels huge. Moved into the weights, it costs the rest no bits.
        if norm is not None:
            weight, bias = weight * norm[0], bias + weight @ norm[1]
        scale = weight.abs().amax(1).clamp_min(1e-12) / 127
        rounded = (weight / scale[:, None]).round_()
        return Product(
            rounded.to(torch.int8).t().contiguous(),
            torch.stack([scale, rounded.sum(1) * scale, bias]).numpy(),
        )

    def attention(self, lengths: Ints) -> Callable[[Tensor], Operand]:
        bounds = starts_of(lengths)

        def run(qkv: Tensor) -> Operand:
            context = np.empty((len(qkv), *qkv.shape[2:]), _f)
            attend(qkv.numpy(), bounds, context)
            operand = _empty_operand(len(qkv), context[0].size)
            _quantise_rows(context.reshape(len(qkv), -1), operand.codes, operand.ranges)
            return operand

        return run

    def norm(self, x: Tensor, norm: tuple[Tensor, Tensor], eps: float) -> tuple[Tensor, Operand]:
        operand = _empty_operand(*x.shape)
        _norm_rows(x.numpy(), norm[0].numpy(), norm[1].numpy(), eps, operand.codes, operand.ranges)
        return x, operand

    def linear(self, x: Operand, product: Product) -> Tensor:
        sums = self._multiply(x, product)
        _scale_in_place(sums, x.ranges, product.terms)
        return torch.from_numpy(sums.view(np.float32))

    def linear_gelu(self, x: Operand, product: Product) -> Operand:
        sums = self._multiply(x, product)
        operand = _empty_operand(*sums.shape)
        _gelu_rows(sums, x.ranges, product.terms, *operand)
        return operand

    def linear_add(self, x: Operand, product: Product, residual: Tensor) -> Tensor:
        _add_rows(
            self._multiply(x, product),
            x.ranges,
            x.spikes,
            product.weight.numpy(),
            product.terms,
            residual.numpy(),
        )
        return residual

    def _multiply(self, x: Operand, product: Product) -> Array:
        """The result lives in this thread's scratch space, until its next product."""
        rows, columns = len(x.codes), product.weight.shape[1]
        if len(getattr(self._scratch, "sums", ())) < rows * columns:
            self._scratch.sums = torch.empty(rows * columns, dtype=torch.int32)
        out = self._scratch.sums[: rows * columns].view(rows, columns)
        sums: Array = torch._int_mm(torch.from_numpy(x.codes), product.weight, out=out).numpy()
        return sums


def _empty_operand(rows: int, columns: int) -> Operand:
    return Operand(np.empty((rows, columns), np.int8), np.empty((rows, 2), _f), np.zeros((rows, _SPIKES, 2), _f))


@kernel
def _quantise(row: Array, codes: Array, span: Array) -> None:
    # Floats order as these integers do, and integer extremes vectorise where float ones do not.
    bits = row.view(np.int32)
    top, bottom = np.int32(0), np.uint32(0x80000000)
    for j in range(len(row)):
        top = max(top, bits[j])
        bottom = max(bottom, np.uint32(bits[j]))
    high, low = np.int32(top).view(np.float32), np.uint32(bottom).view(np.float32)
    step, middle = max((high - low) / _f(254), _f(1e-12)), (high + low) / _f(2)
    span[0], span[1] = step, middle
    steps = _f(1) / step
    for j in range(len(row)):
        codes[j] = np.int32(np.rint((row[j] - middle) * steps))


@kernel
def _scale(sums: Array, span: Array, terms: Array, out: Array) -> None:
    step, middle = span[0], span[1]
    for j in range(len(sums)):
        out[j] = _f(sums[j]) * step * terms[0, j] + middle * terms[1, j] + terms[2, j]


@kernel
def _quantise_rows(x: Array, codes: Array, ranges: Array) -> None:
    for i in range(len(x)):
        _quantise(x[i], codes[i], ranges[i])


@kernel
def _scale_in_place(sums: Array, ranges: Array, terms: Array) -> None:
    row = np.empty(sums.shape[1], np.float32)
    for i in range(len(sums)):
        _scale(sums[i], ranges[i], terms, row)
        out = sums[i].view(np.float32)
        for j in range(len(row)):
            out[j] = row[j]


@kernel
def _add_rows(sums: Array, ranges: Array, spikes: Array, weight: Array, terms: Array, residual: Array) -> None:
    row = np.empty(sums.shape[1], np.float32)
    for i in range(len(sums)):
        _scale(sums[i], ranges[i], terms, row)
        for spike in range(_SPIKES):
            column, value = int(spikes[i, spike, 0]), spikes[i, spike, 1]
            if not value:
                break
            for j in range(len(row)):
                row[j] += value * _f(weight[column, j]) * terms[0, j]
        for j in range(len(row)):
            residual[i, j] += row[j]


@kernel
def _gelu_rows(sums: Array, ranges: Array, terms: Array, codes: Array, new_ranges: Array, spikes: Array) -> None:
    row = np.empty(sums.shape[1], np.float32)
    for i in range(len(sums)):
        _scale(sums[i], ranges[i], terms, row)
        for j in range(len(row)):
            # The normal tail by Abramowitz and Stegun's 26.2.19, which needs no exponential.
            a = min(abs(row[j]), _f(8))
            p = _f(0.0000380036) + a * (_f(0.0000488906) + a * _f(0.0000053830))
            p = _f(1) + a * (_f(0.0498673470) + a * (_f(0.0211410061) + a * (_f(0.0032776263) + a * p)))
            p *= p
            p *= p
            p *= p
            row[j] = max(row[j], _f(0)) - _f(0.5) * a / (p * p)
        _take_spikes(row, spikes[i])
        _quantise(row, codes[i], new_ranges[i])


@kernel
def _take_spikes(row: Array, spikes: Array) -> None:
    taken = 0
    for start in range(0, len(row), 128):
        block, high = row[start : start + 128], False
        for j in range(len(block)):
            high |= block[j] > _f(_CEILING)
        for j in range(len(block) if high else 0):
            if block[j] > _f(_CEILING) and taken < _SPIKES:
                spikes[taken, 0], spikes[taken, 1], block[j] = start + j, block[j], 0
                taken += 1


@kernel
def _norm_rows(x: Array, gain: Array, shift: Array, eps: float, codes: Array, ranges: Array) -> None:
    width = x.shape[1]
    for i in range(len(x)):
        row = x[i]
        total, squares = _f(0), _f(0)
        for j in range(width):
            total += row[j]
        mean = total / _f(width)
        for j in range(width):
            squares += (row[j] - mean) * (row[j] - mean)
        scale = _f(1) / np.sqrt(squares / _f(width) + _f(eps))
        for j in range(width):
            row[j] = (row[j] - mean) * scale
        _quantise(row, codes[i], ranges[i])
        for j in range(width):
            row[j] = row[j] * gain[j] + shift[j]
