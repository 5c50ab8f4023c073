"""Attention over packed sentences on the CPU. torch's kernel is built for long sequences and crawls here."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from wordrift.compute.arrays import Array
from wordrift.compute.compiled import Emitter, kernel, processor_features

_f = np.float32
_ROWS, _LANES = 8, 16 if "avx512f" in processor_features() else 8


@intrinsic  # type: ignore[untyped-decorator]
def _tile(_: Any, a: Any, b: Any, out: Any, row: Any, column: Any, depth: Any) -> Any:
    """A vector's width of out[row:+8, column:] = a[row:+8, :depth] @ b[:depth, column:], summed in registers."""

    def generate(*how: Any) -> None:
        code = Emitter(ir.FloatType(), _LANES, *how)
        (a, b, out, row, column, depth), builder = code.arguments, code.builder
        rows = [code.plus(row, i) for i in range(_ROWS)]
        sums = [code.variable(code.vector(None)) for _ in rows]
        with code.loop(depth) as step:
            right = code.load(b, step, column)
            for i, total in zip(rows, sums, strict=True):
                term = builder.fmul(code.broadcast(a, i, step), right, flags=["fast"])
                builder.store(builder.fadd(builder.load(total), term, flags=["fast"]), total)
        for i, total in zip(rows, sums, strict=True):
            code.store(builder.load(total), out, i, column)

    return numba.void(a, b, out, numba.intp, numba.intp, numba.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _transpose(_: Any, a: Any, out: Any, row: Any, column: Any) -> Any:
    """The square of a vector's width at a[row, column] goes, transposed, to out[column, 0]."""

    def generate(*how: Any) -> None:
        code, half = Emitter(ir.FloatType(), _LANES, *how), _LANES // 2
        a, out, row, column = code.arguments
        rows = [code.load(a, code.plus(row, i), column) for i in range(_LANES)]
        zipped = [i // 2 + i % 2 * _LANES for i in range(2 * _LANES)]
        for _ in range(half.bit_length()):
            pairs = zip(rows[:half], rows[half:], strict=True)
            rows = [code.shuffle(x, y, lanes) for x, y in pairs for lanes in (zipped[:_LANES], zipped[_LANES:])]
        for i, values in enumerate(rows):
            code.store(values, out, code.plus(column, i), 0)

    return numba.void(a, out, numba.intp, numba.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _exponentiate(_: Any, scores: Any, total: Any, keys: Any, scale: Any) -> Any:
    """Each score becomes exp(scale * (score - its column's top)), and `total` gets the columns' sums."""

    def generate(*how: Any) -> None:
        code = Emitter(ir.FloatType(), _LANES, *how)
        (scores, total, keys, scale), builder, fast = code.arguments, code.builder, ["fast"]

        def larger(a: Any, b: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", a, b), a, b)

        def constant(value: float) -> Any:
            return code.vector([value] * _LANES)

        top, sums = code.variable(code.load(scores, 0, 0)), code.variable(constant(0))
        with code.loop(keys) as key:
            builder.store(larger(builder.load(top), code.load(scores, key, 0)), top)
        # To five digits: a short series for e^(x/32), squared five times.
        factor = builder.fmul(code.repeat(scale), constant(1 / 32))
        with code.loop(keys) as key:
            x = builder.fmul(builder.fsub(code.load(scores, key, 0), builder.load(top)), factor)
            x, y = larger(x, constant(-24 / 32)), constant(1 / 120)
            for term in (1 / 24, 1 / 6, 1 / 2, 1, 1):
                y = builder.fadd(builder.fmul(x, y, flags=fast), constant(term), flags=fast)
            for _ in range(5):
                y = builder.fmul(y, y)
            code.store(y, scores, key, 0)
            builder.store(builder.fadd(builder.load(sums), y), sums)
        code.store(builder.load(sums), total, 0)

    return numba.void(scores, total, numba.intp, numba.float32), generate


@kernel
def padded(size: int) -> int:
    """Tiles overshoot, up to a whole number of vectors."""
    return (size + _LANES - 1) // _LANES * _LANES


@kernel
def attend(qkv: Array, length: int, width: int, out: Array) -> None:
    """One sequence, from [3, head, padded piece, padded width] to [piece, head * width]."""
    wide, scale = padded(width), _f(width**-0.5)
    # A vector of queries at a time, so that their scores stay in the nearest cache however long the sequence.
    # Scores are [key, query]: a softmax runs down a lane, and what overshoots stays in its own.
    queries, context = np.empty((wide, _LANES), _f), np.empty((_LANES, wide), _f)
    scores, total = np.empty((padded(length), _LANES), _f), np.empty(_LANES, _f)
    for head in range(qkv.shape[1]):
        for first in range(0, length, _LANES):
            count = min(_LANES, length - first)
            for d in range(0, width, _LANES):
                _transpose(qkv[0, head], queries, first, d)
            for key in range(0, length, _ROWS):
                _tile(qkv[1, head], queries, scores, key, 0, width)
            _exponentiate(scores, total, length, scale)
            for d in range(0, width, _LANES):
                for i in range(0, count, _ROWS):
                    _tile(scores.T, qkv[2, head], context, i, d, length)
            for i in range(count):
                share, row = _f(1) / total[i], out[first + i, head * width :]
                for d in range(width):
                    row[d] = context[i, d] * share
