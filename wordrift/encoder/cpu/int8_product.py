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
    dot: str | None  # unsigned by signed bytes; without VNNI there is none


def _best_instructions() -> Instructions | None:
    has = processor_features()
    if "avx512vnni" in has:
        return Instructions(16, 6, 4, "avx512.vpdpbusd.512")
    if "avxvnni" in has:
        return Instructions(8, 6, 2, "avx512.vpdpbusd.256")
    if "avx512bw" in has:
        return Instructions(16, 4, 4, None)
    return Instructions(8, 4, 2, None) if "avx2" in has else None


INSTRUCTIONS = _best_instructions()
_LANES, _ROWS, _VECTORS, _DOT = INSTRUCTIONS or (8, 4, 2, None)
_COLUMNS = _LANES * _VECTORS
# torch reaches Intel's matrix unit, which outruns any vector code.
_THROUGH_TORCH = INSTRUCTIONS is None or "amx-int8" in processor_features()
SHIFT = 0 if _THROUGH_TORCH else 128  # makes the left side unsigned
# Without a dot product, four products are first added in 16 bits, which `weight_step` keeps from overflowing.
_NARROW_SUMS = not _DOT and not _THROUGH_TORCH
_STEPS = 2 if _NARROW_SUMS else 1  # that a tile takes at once, of four inputs each
_NARROW_INSTRUCTIONS = {
    8: ("avx2.pmadd.ub.sw", "avx2.pmadd.wd"),
    16: ("avx512.pmaddubs.w.512", "avx512.pmaddw.d.512"),
}
_scratch = threading.local()


class Matrix(NamedTuple):
    panels: Array  # int32 [panel, input // 4, column], four inputs' weights in each
    starts: Array  # what each output's sum starts from, to undo the shift
    outputs: int
    plain: Any  # int8 [input, output], if torch is to multiply


@kernel
def weight_step(weights: Array) -> Any:
    """The finest step to which one output's float32 weights may be rounded."""
    # Floats order as these integers do, and integer extremes vectorise where float ones do not.
    bits, largest = weights.view(np.int32), np.int32(0)
    for j in range(len(bits)):
        largest = max(largest, np.int32(bits[j] & 0x7FFFFFFF))
    step = max(np.int32(largest).view(np.float32), np.float32(1e-12)) / np.float32(127)
    if _NARROW_SUMS:
        # Inputs reach 255, so the weights of one sign that share a sum may total 128: 126 before rounding.
        for first in range(0, len(weights), 8):
            for pair in (first, first + 2):
                size = total = np.float32(0)
                for j in (pair, pair + 1, pair + 4, pair + 5):
                    weight = weights[j] if j < len(weights) else np.float32(0)
                    size, total = size + abs(weight), total + weight
                step = max(step, (size + abs(total)) * np.float32(0.5 / 126))
    return step


def pack(weights: Array) -> Matrix:
    """From int8 [output, input], rounded to each output's `weight_step`."""
    outputs, inputs = weights.shape
    shape = (_round_up(outputs, _COLUMNS) // _COLUMNS, _round_up(inputs, 4 * _STEPS) // 4, _COLUMNS)
    padded = np.zeros((shape[0] * _COLUMNS, 4 * shape[1]), np.int8)
    padded[:outputs, :inputs] = weights
    panels = _aligned(padded.size // 4).reshape(shape)
    panels[:] = padded.view(np.int32).reshape(len(panels), _COLUMNS, -1).transpose(0, 2, 1)
    plain = np.ascontiguousarray(padded[:outputs].T) if _THROUGH_TORCH else None
    return Matrix(panels, -SHIFT * padded.sum(1, dtype=np.int32), outputs, plain)


def empty_codes(rows: int, inputs: int) -> Array:
    """Room for a left side, whose values go in with SHIFT added. What lies past a row's end meets only zeros."""
    return np.empty((rows, _round_up(inputs, 4 * _STEPS)), np.int8)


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


def _round_up(size: int, multiple: int) -> int:
    return (size + multiple - 1) // multiple * multiple


def _aligned(size: int) -> Array:
    """A vector that straddles two cache lines takes two loads."""
    space = np.zeros(size + 16, np.int32)
    skipped = (-space.ctypes.data % 64) // space.itemsize
    return space[skipped : skipped + size]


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
        with code.loop(code.over(depth, _STEPS)) as turn:
            steps = [code.plus(code.times(turn, _STEPS), step) for step in range(_STEPS)]
            code.prefetch(panels, panel, 0, code.plus(ahead, code.times(steps[0], share)))
            weights = [[code.load(panels, panel, step, offset) for step in steps] for offset in offsets]
            for i, totals in zip(rows, tile, strict=True):
                inputs = [code.broadcast(left, i, step) for step in steps]
                for total, column in zip(totals, weights, strict=True):
                    code.builder.store(_add_products(code, code.builder.load(total), inputs, column), total)
        for i, totals in zip(rows, tile, strict=True):
            for column, total in zip(columns, totals, strict=True):
                code.store(code.builder.load(total), sums, i, column)

    return numba.void(left, panels, starts, sums, numba.intp, numba.intp), generate


def _add_products(code: Emitter, total: Any, inputs: list[Any], weights: list[Any]) -> Any:
    """Each list holds a vector for each step."""
    if _DOT:
        return code.call(f"llvm.x86.{_DOT}", total.type, total, *inputs, *weights)
    builder, (multiply_pairs, widen_pairs) = code.builder, _NARROW_INSTRUCTIONS[_LANES]
    octets, shorts = ir.VectorType(ir.IntType(8), 4 * _LANES), ir.VectorType(ir.IntType(16), 2 * _LANES)
    first, second = (
        code.call(f"llvm.x86.{multiply_pairs}", shorts, builder.bitcast(left, octets), builder.bitcast(right, octets))
        for left, right in zip(inputs, weights, strict=True)
    )
    ones = shorts([1] * shorts.count)
    return builder.add(total, code.call(f"llvm.x86.{widen_pairs}", total.type, builder.add(first, second), ones))
