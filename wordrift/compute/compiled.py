"""Loops that Numba compiles. They release the GIL, and are cached on disk after their first use.

Numba renews a cached loop only when its own file changes, so touch the callers' files after changing what they call.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import cgutils, codegen

F = TypeVar("F", bound=Callable[..., Any])
_INT32 = ir.IntType(32)


def kernel(function: F) -> F:
    options = {"nogil": True, "fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: F
    try:
        compiled = numba.njit(function, cache=True, **options)
    except RuntimeError:  # neither the package nor the home folder can be written, so each process compiles
        compiled = numba.njit(function, **options)
    return compiled


@cache
def processor_features() -> set[str]:
    """By LLVM's names, those that Numba compiles for."""
    chosen = numba.config.CPU_FEATURES
    features = codegen.get_host_cpu_features() if chosen is None else chosen
    return {feature[1:] for feature in features.split(",") if feature.startswith("+")}


class Emitter:
    """Writes vector code for a Numba intrinsic, where Numba's own loops would not keep a tile in registers.

    Arrays go by their place among `arguments`. Nothing checks bounds.
    """

    def __init__(self, element: Any, lanes: int, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.builder, self.vector = builder, ir.VectorType(element, lanes)
        self._context, self._types, self._index = context, signature.args, context.get_value_type(numba.intp)
        self._arrays = {
            place: context.make_array(kind)(context, builder, values[place])
            for place, kind in enumerate(signature.args)
            if isinstance(kind, numba.types.Array)
        }
        self.arguments = [place if place in self._arrays else value for place, value in enumerate(values)]

    def size(self, array: int, axis: int) -> Any:
        return self.builder.extract_value(self._arrays[array].shape, axis)

    def plus(self, a: Any, b: Any) -> Any:
        return self.builder.add(a, self._number(b))

    def times(self, a: Any, b: Any) -> Any:
        return self.builder.mul(a, self._number(b))

    def over(self, a: Any, b: Any) -> Any:
        return self.builder.udiv(a, self._number(b))

    def least(self, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.icmp_signed("<", a, b), a, b)

    def variable(self, value: Any) -> Any:
        return cgutils.alloca_once_value(self.builder, value)

    @contextmanager
    def loop(self, count: Any) -> Iterator[Any]:
        with cgutils.for_range(self.builder, count) as loop:
            yield loop.index

    def load(self, array: int, *at: Any) -> Any:
        return self.builder.load(self.builder.bitcast(self._address(array, at), self.vector.as_pointer()), align=4)

    def store(self, value: Any, array: int, *at: Any) -> None:
        self.builder.store(value, self.builder.bitcast(self._address(array, at), self.vector.as_pointer()), align=4)

    def broadcast(self, array: int, *at: Any) -> Any:
        return self.repeat(self.builder.load(self._address(array, at)))

    def repeat(self, value: Any) -> Any:
        first = self.builder.insert_element(self.vector(None), value, _INT32(0))
        return self.shuffle(first, first, [0] * self.vector.count)

    def shuffle(self, a: Any, b: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(_INT32, len(lanes))(lanes))

    def prefetch(self, array: int, *at: Any) -> None:
        """Into the second-level cache. The address may lie past the array."""
        self.call("llvm.prefetch.p0", ir.VoidType(), self._address(array, at), _INT32(0), _INT32(2), _INT32(1))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)

    def _number(self, value: Any) -> Any:
        return self._index(value) if isinstance(value, int) else value

    def _address(self, array: int, at: tuple[Any, ...]) -> Any:
        indices = list(map(self._number, at))
        return cgutils.get_item_pointer(self._context, self.builder, self._types[array], self._arrays[array], indices)
