"""Products in int8 on the CPU, with everything between two products fused into one pass.

Weights are scaled by output channel and activations by piece, so a vector does not depend on its batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, starts_of
from wordrift.compute.compiled import kernel
from wordrift.encoder.cpu.attention import attend, padded
from wordrift.encoder.cpu.int8_product import (
    SHIFT,
    Matrix,
    empty_codes,
    keep_to_one_core,
    multiply,
    pack,
    room,
    weight_step,
)
from wordrift.encoder.forward.packed import Pair

_f = np.float32
# A few neurons fire far above the rest, most of all in XLM-R, and would leave the others no bits.
# Up to _SPIKES a piece that pass _CEILING are multiplied apart, in float32.
_CEILING, _SPIKES = 4.0, 16


class Product(NamedTuple):
    matrix: Matrix
    terms: Array  # rows: each output's scale, its weights' sum, its bias


@dataclass(slots=True)
class Operand:
    """Row i stands for (codes[i] - SHIFT) * ranges[i, 0] + ranges[i, 1], plus its (column, value) spikes."""

    codes: Array
    ranges: Array
    spikes: Array

    def __getitem__(self, rows: Ints) -> "Operand":
        return Operand(self.codes[rows], self.ranges[rows], self.spikes[rows])


class Int8Kernels:
    xp: Any = np
    device, batch_pieces = "cpu", 240
    out_of_memory: type[Exception] = MemoryError

    def prepare_thread(self) -> None:
        keep_to_one_core()

    def put(self, array: Array) -> Array:
        return array

    def get(self, array: Array) -> Array:
        return array

    def means(self, rows: Floats, members: Ints, sizes: Ints) -> Floats:
        out = np.zeros((len(sizes), rows.shape[1]), _f)
        _average(rows, members, starts_of(sizes), out)
        return out

    def product(self, linear: Pair, norm: Pair | None) -> Product:
        # A layer norm's gain makes a few channels huge. Moved into the weights, it costs the rest no bits.
        (weight, bias), inputs = linear, linear[0].shape[1]
        rounded, terms = np.empty(weight.shape, np.int8), np.empty((3, len(weight)), _f)
        gain, shift = norm or (np.ones(inputs, _f), np.zeros(inputs, _f))
        _round_weights(weight, bias, gain, shift, rounded, terms)
        return Product(pack(rounded), terms)

    def gains(self, norm: Pair) -> Pair:
        return norm[0].copy(), norm[1].copy()

    def attention(self, lengths: Ints, heads: int) -> Callable[[Operand, Product], Operand]:
        bounds, longest = starts_of(lengths), padded(int(lengths.max())) + 1  # an odd stride spreads over the cache

        def run(x: Operand, product: Product) -> Operand:
            sums = multiply(x.codes, product.matrix)
            width = sums.shape[1] // 3
            operand = _empty_operand(len(sums), width)
            qkv = room("heads", 3 * heads, longest * padded(width // heads)).view(_f).reshape(3 * heads, longest, -1)
            _attend_rows(sums, x.ranges, product.terms, bounds, qkv, operand.codes, operand.ranges)
            return operand

        return run

    def norm(self, x: Floats, gains: Pair, eps: float) -> tuple[Floats, Operand]:
        operand = _empty_operand(*x.shape)
        _norm_rows(x, *gains, eps, operand.codes, operand.ranges)
        return x, operand

    def linear_gelu(self, x: Operand, product: Product) -> Operand:
        sums = multiply(x.codes, product.matrix)
        operand = _empty_operand(*sums.shape)
        _gelu_rows(sums, x.ranges, product.terms, operand.codes, operand.ranges, operand.spikes)
        return operand

    def linear_add_norm(
        self, x: Operand, product: Product, residual: Floats, gains: Pair, eps: float
    ) -> tuple[Floats, Operand]:
        sums, operand = multiply(x.codes, product.matrix), _empty_operand(*residual.shape)
        left, right = (x.ranges, x.spikes), (product.matrix.panels, product.terms)
        _add_rows(sums, *left, *right, residual, *gains, eps, operand.codes, operand.ranges)
        return residual, operand


def _empty_operand(rows: int, columns: int) -> Operand:
    return Operand(empty_codes(rows, columns), np.empty((rows, 2), _f), np.zeros((rows, _SPIKES, 2), _f))


@kernel
def _round_weights(weight: Array, bias: Array, gain: Array, shift: Array, rounded: Array, terms: Array) -> None:
    row = np.empty(weight.shape[1], np.float32)
    for i in range(len(weight)):
        offset, total = bias[i], _f(0)
        for j in range(len(row)):
            row[j] = weight[i, j] * gain[j]
            offset += weight[i, j] * shift[j]
        scale = weight_step(row)
        for j in range(len(row)):
            level = np.rint(row[j] / scale)
            rounded[i, j] = np.int32(level)
            total += level
        terms[0, i], terms[1, i], terms[2, i] = scale, total * scale, offset


@kernel
def _average(rows: Array, members: Array, bounds: Array, out: Array) -> None:
    for i in range(len(out)):
        share = _f(1) / _f(bounds[i + 1] - bounds[i])
        for member in members[bounds[i] : bounds[i + 1]]:
            for j in range(out.shape[1]):
                out[i, j] += rows[member, j] * share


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
    offset = _f(SHIFT) - middle * steps
    for j in range(len(row)):
        codes[j] = np.int32(np.rint(row[j] * steps + offset))


@kernel
def _value(sums: Array, step: Any, middle: Any, terms: Array, j: int) -> Any:
    return _f(sums[j]) * step * terms[0, j] + middle * terms[1, j] + terms[2, j]


@kernel
def _attend_rows(
    sums: Array, ranges: Array, terms: Array, bounds: Array, qkv: Array, codes: Array, new_ranges: Array
) -> None:
    """A sequence at a time goes into `qkv`, where it stays in cache, with each head's rows together."""
    heads, width = len(qkv) // 3, sums.shape[1] // len(qkv)
    row, context = np.empty(sums.shape[1], np.float32), np.empty((qkv.shape[1], heads * width), np.float32)
    for sequence in range(len(bounds) - 1):
        first, length = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        for i in range(length):
            row_sums, step, middle = sums[first + i], ranges[first + i, 0], ranges[first + i, 1]
            for j in range(len(row_sums)):
                row[j] = _value(row_sums, step, middle, terms, j)
            parts = row.reshape(len(qkv), width)
            for part in range(len(qkv)):
                for d in range(width):
                    qkv[part, i, d] = parts[part, d]
        attend(qkv.reshape(3, heads, -1, qkv.shape[2]), length, width, context)
        for i in range(length):
            _quantise(context[i], codes[first + i], new_ranges[first + i])


@kernel
def _add_rows(
    sums: Array,
    ranges: Array,
    spikes: Array,
    panels: Array,
    terms: Array,
    residual: Array,
    gain: Array,
    shift: Array,
    eps: float,
    codes: Array,
    new_ranges: Array,
) -> None:
    for i in range(len(sums)):
        row, row_sums, step, middle = residual[i], sums[i], ranges[i, 0], ranges[i, 1]
        for j in range(len(row)):
            row[j] += _value(row_sums, step, middle, terms, j)
        for spike in range(_SPIKES):
            column, value = int(spikes[i, spike, 0]), spikes[i, spike, 1]
            if not value:
                break
            for panel, first in enumerate(range(0, len(row), panels.shape[2])):
                fours, outputs, scales = panels[panel, column // 4], row[first:], terms[0, first:]
                for j in range(min(len(fours), len(outputs))):
                    weight = np.int8(fours[j] >> (8 * (column % 4)))
                    outputs[j] += value * _f(weight) * scales[j]
        _norm(row, gain, shift, eps, codes[i], new_ranges[i])


@kernel
def _gelu_rows(sums: Array, ranges: Array, terms: Array, codes: Array, new_ranges: Array, spikes: Array) -> None:
    row = np.empty(sums.shape[1], np.float32)
    for i in range(len(sums)):
        row_sums, step, middle, high = sums[i], ranges[i, 0], ranges[i, 1], False
        for j in range(len(row)):
            x = _value(row_sums, step, middle, terms, j)
            # The normal tail as a cubic's eighth power, fitted to keep GELU within 0.0002 with no division.
            a = min(abs(x), _f(4.5))
            tail = _f(0.9161384) + a * (_f(-0.08640798) + a * (_f(-0.04077923) + a * _f(0.005404341)))
            tail *= tail
            tail *= tail
            high |= x > _f(_CEILING)
            row[j] = max(x, _f(0)) - a * tail * tail
        if high:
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
    for i in range(len(x)):
        _norm(x[i], gain, shift, eps, codes[i], ranges[i])


@kernel
def _norm(row: Array, gain: Array, shift: Array, eps: float, codes: Array, span: Array) -> None:
    width, total, squares = len(row), _f(0), _f(0)
    for j in range(width):
        total += row[j]
    mean = total / _f(width)
    for j in range(width):
        squares += (row[j] - mean) * (row[j] - mean)
    scale = _f(1) / np.sqrt(squares / _f(width) + _f(eps))
    for j in range(width):
        row[j] = (row[j] - mean) * scale
    _quantise(row, codes, span)
    for j in range(width):
        row[j] = row[j] * gain[j] + shift[j]
