"""Exact products of int8 matrices, in the processor's own dot-product instructions.

torch's product lays the weights out anew on every call, and is a plain loop on most laptops. Here they are laid out
once, in panels of a few vectors' width, and a tile of sums stays in registers while a panel streams past.
"""

import threading
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from wordrift.compute.arrays import Array
from wordrift.compute.compiled import Emitter, kernel, processor_features


class Instructions(NamedTuple):
    lanes: int  # sums in a vector, each of which takes four products a step
    rows: int  # of a tile
    vectors: int  # across a tile
    dot: str | None  # unsigned by signed bytes; AVX2 has none


def _best_instructions() -> Instructions | None:
    has = processor_features()
    if "avx512vnni" in has:
        return Instructions(16, 6, 4, "avx512.vpdpbusd.512")
    if "avxvnni" in has:
        return Instructions(8, 6, 2, "avx512.vpdpbusd.256")
    # With AVX-512 but no dot product, float32 is the faster.
    return Instructions(8, 4, 2, None) if "avx2" in has and "avx512f" not in has else None


INSTRUCTIONS = _best_instructions()
_LANES, _ROWS, _VECTORS, _DOT = INSTRUCTIONS or (8, 4, 2, None)
_COLUMNS = _LANES * _VECTORS
# torch reaches Intel's matrix unit, which outruns any vector code.
_THROUGH_TORCH = INSTRUCTIONS is None or "amx-int8" in processor_features()
SHIFT = 128 if _DOT and not _THROUGH_TORCH else 0  # makes the left side unsigned
_scratch = threading.local()


class Matrix(NamedTuple):
    panels: Array  # int32 [panel, input // 4, column], four inputs' weights in each
    starts: Array  # what each output's sum starts from, to undo the shift
    outputs: int
    plain: Any  # int8 [input, output], if torch is to multiply


def pack(weights: Array) -> Matrix:
    """From int8 [output, input]."""
    outputs, inputs = weights.shape
    shape = (-(-outputs // _COLUMNS), -(-inputs // 4), _COLUMNS)
    padded = np.zeros((shape[0] * _COLUMNS, 4 * shape[1]), np.int8)
    padded[:outputs, :inputs] = weights
    panels = _aligned(padded.size // 4).reshape(shape)
    panels[:] = padded.view(np.int32).reshape(len(panels), _COLUMNS, -1).transpose(0, 2, 1)
    plain = np.ascontiguousarray(padded[:outputs].T) if _THROUGH_TORCH else None
    return Matrix(panels, -SHIFT * padded.sum(1, dtype=np.int32), outputs, plain)


def empty_codes(rows: int, inputs: int) -> Array:
    """Room for a left side, whose values go in with SHIFT added. What lies past a row's end meets only zeros."""
    return np.empty((rows, -(-inputs // 4) * 4), np.int8)


def multiply(codes: Array, matrix: Matrix) -> Array:
    """[row, input] to int32 [row, output], which lives in this thread's scratch space until its next product."""
    if matrix.plain is not None:
        import torch

        sums = room("sums", len(codes), matrix.outputs)
        torch._int_mm(torch.from_numpy(codes), torch.from_numpy(matrix.plain), out=torch.from_numpy(sums))
        return sums
    sums = room("sums", len(codes), len(matrix.starts))
    _multiply(codes.view(np.int32), matrix.panels, matrix.starts, sums)
    return np.ascontiguousarray(sums[:, : matrix.outputs])


def keep_to_one_core() -> None:
    if _THROUGH_TORCH:
        import torch

        torch.set_num_threads(1)


def room(name: str, rows: int, columns: int) -> Array:
    if len(getattr(_scratch, name, ())) < rows * columns:
        setattr(_scratch, name, _aligned(rows * columns))
    space: Array = getattr(_scratch, name)[: rows * columns]
    return space.reshape(rows, columns)


def _aligned(size: int) -> Array:
    """A vector that straddles two cache lines takes two loads."""
    space = np.zeros(size + 16, np.int32)
    return space[-space.ctypes.data % 64 // 4 :][:size]


@kernel
def _multiply(left: Array, panels: Array, starts: Array, sums: Array) -> None:
    for panel in range(len(panels)):
        for row in range(0, len(left), _ROWS):
            _tile(left, panels, starts, sums, row, panel)


@intrinsic  # type: ignore[untyped-decorator]
def _tile(_: Any, left: Any, panels: Any, starts: Any, sums: Any, row: Any, panel: Any) -> Any:
    def generate(*how: Any) -> None:
        code = Emitter(ir.IntType(32), _LANES, *how)
        left, panels, starts, sums, row, panel = code.arguments
        # A tile that passes the last row does that row again.
        rows = [code.least(code.plus(row, i), code.plus(code.size(left, 0), -1)) for i in range(_ROWS)]
        offsets = range(0, _COLUMNS, _LANES)
        columns = [code.plus(code.times(panel, _COLUMNS), offset) for offset in offsets]
        tile = [[code.variable(code.load(starts, column)) for column in columns] for _ in rows]
        # While a panel is in use, each of its first 16 tiles fetches a sixteenth of the next from memory.
        share, depth = _COLUMNS // 16, code.size(left, 1)
        ahead = code.times(code.plus(code.times(code.over(row, _ROWS), share), _COLUMNS), depth)
        with code.loop(depth) as step:
            code.prefetch(panels, panel, 0, code.plus(ahead, code.times(step, share)))
            weights = [code.load(panels, panel, step, offset) for offset in offsets]
            for i, totals in zip(rows, tile, strict=True):
                four = code.broadcast(left, i, step)
                for total, weight in zip(totals, weights, strict=True):
                    code.builder.store(_add_products(code, code.builder.load(total), four, weight), total)
        for i, totals in zip(rows, tile, strict=True):
            for column, total in zip(columns, totals, strict=True):
                code.store(code.builder.load(total), sums, i, column)

    return numba.void(left, panels, starts, sums, numba.intp, numba.intp), generate


def _add_products(code: Emitter, total: Any, left: Any, right: Any) -> Any:
    if _DOT:
        return code.call(f"llvm.x86.{_DOT}", total.type, total, left, right)
    # With the left side's signs moved to the right, a pair of products fits in 16 bits.
    octets, pairs = ir.VectorType(ir.IntType(8), 32), ir.VectorType(ir.IntType(16), 16)
    left, right = code.builder.bitcast(left, octets), code.builder.bitcast(right, octets)
    size, signed = (code.call("llvm.x86.avx2.psign.b", octets, side, left) for side in (left, right))
    halves = code.call("llvm.x86.avx2.pmadd.ub.sw", pairs, size, signed)
    return code.builder.add(total, code.call("llvm.x86.avx2.pmadd.wd", total.type, halves, pairs([1] * 16)))
