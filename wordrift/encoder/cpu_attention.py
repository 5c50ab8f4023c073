"""Attention over packed sentences on the CPU. torch's kernel is built for long sequences and crawls here."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from wordrift.arrays import Array
from wordrift.compiled import kernel

_f = np.float32
_ROWS, _LANES = 8, 16


@intrinsic  # type: ignore[untyped-decorator]
def _tile(_: Any, a: Any, b: Any, out: Any, row: Any, column: Any, depth: Any) -> Any:
    """out[row:+8, column:+16] = a[row:+8, :depth] @ b[:depth, column:+16], summed in vector registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector, index = ir.VectorType(ir.FloatType(), _LANES), ir.VectorType(ir.IntType(32), _LANES)
        row, column, depth = arguments[3:]

        def address(which: int, i: Any, j: Any) -> Any:
            array = context.make_array(signature.args[which])(context, builder, arguments[which])
            return cgutils.get_item_pointer(context, builder, signature.args[which], array, [i, j])

        rows = [builder.add(row, row.type(i)) for i in range(_ROWS)]
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, depth) as loop:
            right = builder.load(builder.bitcast(address(1, loop.index, column), vector.as_pointer()), align=4)
            for i, total in zip(rows, sums, strict=True):
                left = builder.insert_element(vector(None), builder.load(address(0, i, loop.index)), row.type(0))
                term = builder.fmul(builder.shuffle_vector(left, left, index(None)), right, flags=["fast"])
                builder.store(builder.fadd(builder.load(total), term, flags=["fast"]), total)
        for i, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), builder.bitcast(address(2, i, column), vector.as_pointer()), align=4)

    return numba.void(a, b, out, numba.intp, numba.intp, numba.intp), generate


@kernel
def _multiply(a: Array, b: Array, out: Array, rows: int, depth: int, columns: int) -> None:
    for row in range(0, rows, _ROWS):
        for column in range(0, columns, _LANES):
            _tile(a, b, out, row, column, depth)


@kernel
def attend(qkv: Array, bounds: Array, out: Array) -> None:
    """qkv is [pieces, 3, heads, width] and out [pieces, heads, width]; `bounds` part the sequences."""
    heads, width = qkv.shape[2], qkv.shape[3]
    wide, scale = -(-width // _LANES) * _LANES, _f(width**-0.5)
    for sequence in range(len(bounds) - 1):
        first, length = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        # Tiles overshoot, so the buffers are padded. Scores are [key, query]: a softmax runs down a lane.
        long = -(-length // _LANES) * _LANES
        queries, keys = np.zeros((wide, long), _f), np.zeros((long, wide), _f)
        values, context = np.zeros((long, wide), _f), np.empty((long, wide), _f)
        scores, top, total = np.empty((long, long), _f), np.empty(long, _f), np.empty(long, _f)
        for head in range(heads):
            for i in range(length):
                for d in range(width):
                    keys[i, d] = qkv[first + i, 1, head, d] * scale
                for d in range(width):
                    values[i, d] = qkv[first + i, 2, head, d]
                for d in range(width):
                    queries[d, i] = qkv[first + i, 0, head, d]
            _multiply(keys, queries, scores, length, width, length)
            top[:] = -1e30
            total[:] = 0
            for key in range(length):
                for i in range(long):
                    top[i] = max(top[i], scores[key, i])
            for key in range(length):
                for i in range(long):
                    scores[key, i] = _exp(scores[key, i] - top[i])
                    total[i] += scores[key, i]
            _multiply(scores.T, values, context, length, length, width)
            for i in range(length):
                share = _f(1) / total[i]
                for d in range(width):
                    out[first + i, head, d] = context[i, d] * share


@kernel
def _exp(x: Any) -> Any:
    """For x <= 0, to five digits: a short series for e^(x/32), squared five times. Unlike exp, it vectorises."""
    y = max(x, _f(-24)) * _f(1 / 32)
    y = _f(1) + y * (_f(1) + y * (_f(1 / 2) + y * (_f(1 / 6) + y * (_f(1 / 24) + y * _f(1 / 120)))))
    for _ in range(5):
        y *= y
    return y
