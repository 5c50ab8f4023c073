"""Loops that Numba compiles. They release the GIL, and are cached on disk after their first use."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    compiled: F = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function)
    return compiled
