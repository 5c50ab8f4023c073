"""FAISS indices over stored codes."""

import sys
import threading
from functools import cache
from typing import Any

import faiss
import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints, unit
from wordrift.compute.vector_codes import CODE_RANGE, decode
from wordrift.store.manifest import Settings

_GPU_QUERIES = 1024
_thread = threading.local()


@cache
def gpu_count() -> int:
    return int(faiss.get_num_gpus())


def empty_index(dimensions: int, code: str) -> Any:
    kinds = faiss.ScalarQuantizer
    kind = kinds.QT_8bit_uniform if code == "uint8" else kinds.QT_fp16
    index = faiss.IndexScalarQuantizer(dimensions, kind, faiss.METRIC_INNER_PRODUCT)
    if code == "uint8":  # the range is fixed, so there is nothing to train
        faiss.copy_array_to_vector(np.array([-CODE_RANGE, 2 * CODE_RANGE], np.float32), index.sq.trained)
        index.is_trained = True
    return index


def file_header(settings: Settings, rows: int) -> bytes:
    """All of a flat index's file but its codes. It ends with their size."""
    index = empty_index(settings.dimensions, settings.code)
    index.ntotal = rows
    return bytes(faiss.serialize_index(index)[:-8]) + (rows * settings.code_size).to_bytes(8, sys.byteorder)


def coded_index(directions: Floats) -> Any:
    index = empty_index(directions.shape[1], "uint8")
    index.add(directions)
    return index


def search_one(index: Any, query: Floats, count: int) -> tuple[Floats, Ints]:
    """On one thread: waking the others takes longer than the search."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        similarities, numbers = index.search(query[None], count)
    finally:
        faiss.omp_set_num_threads(threads)
    return similarities[0], numbers[0]


def nearest(codes: Array, query: Floats, count: int, settings: Settings) -> tuple[Floats, Ints]:
    """The similarities and numbers of the codes nearest to a unit query, best first."""
    if settings.code == "uint8":
        # Making an index costs as much as scanning a thousand codes, so each thread keeps one.
        if getattr(_thread, "scanner", None) is None or _thread.scanner.d != settings.dimensions:
            _thread.scanner = empty_index(settings.dimensions, settings.code)
        index = _thread.scanner
        index.reset()
        index.add_sa_codes(codes)
    else:  # float16 codes have no unit length
        index = faiss.IndexFlatIP(settings.dimensions)
        index.add(unit(decode(codes.view(settings.code))))
    return search_one(index, query, min(count, len(codes)))


def knn(queries: Floats, vectors: Floats, count: int) -> tuple[Floats, Ints]:
    index = _flat_index(vectors.shape[1], len(queries) if count <= 1024 else 0)
    index.add(vectors)
    found: tuple[Floats, Ints] = index.search(queries, count)
    return found


def centroids(vectors: Floats, count: int) -> Floats:
    means = faiss.Clustering(vectors.shape[1], count)
    means.niter, means.spherical, means.min_points_per_centroid = 6, True, 1
    means.train(vectors, _flat_index(vectors.shape[1], len(vectors)))
    found: Floats = faiss.vector_to_array(means.centroids).reshape(count, -1)
    return found


def _flat_index(width: int, queries: int) -> Any:
    if queries < _GPU_QUERIES or not gpu_count():
        return faiss.IndexFlatIP(width)
    # Setting a GPU up costs more than a search, and threads may not share the result.
    if not hasattr(_thread, "resources"):
        _thread.resources = faiss.StandardGpuResources()
    return faiss.GpuIndexFlatIP(_thread.resources, width)
