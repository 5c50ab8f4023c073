"""On macOS, FAISS and scikit-learn each bring their own OpenMP, and the two crash once either starts threads."""

import sys
from contextlib import AbstractContextManager, nullcontext


def safe_openmp() -> AbstractContextManager[object]:
    """Enter it after importing the library, in the thread that calls it."""
    if sys.platform != "darwin":
        return nullcontext()
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1, "openmp")
    return limit
