"""FAISS indices over stored codes."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import faiss
import numpy as np

from wordrift.compute import nvidia
from wordrift.compute.arrays import Array, Floats, Ints, unit
from wordrift.compute.openmp import safe_openmp
from wordrift.compute.vector_codes import CODE_RANGE, decode
from wordrift.store.manifest import Settings

T = TypeVar("T")

_GPU_PAIRS = 1 << 23  # fewer similarities are quicker to compute than to send
_GPU_SECONDS = 60  # a job takes a few, with the start of its process
_gpu_failed = threading.Event()
_thread = threading.local()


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
    with safe_openmp():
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
    is_gpu_work = len(queries) * len(vectors) >= _GPU_PAIRS and count <= 1024
    return _anywhere(_knn, is_gpu_work, queries, vectors, count)


def centroids(vectors: Floats, count: int) -> Floats:
    return _anywhere(_centroids, len(vectors) * count >= _GPU_PAIRS, vectors, count)


def _knn(index: Any, queries: Floats, vectors: Floats, count: int) -> tuple[Floats, Ints]:
    index.add(vectors)
    found: tuple[Floats, Ints] = index.search(queries, count)
    return found


def _centroids(index: Any, vectors: Floats, count: int) -> Floats:
    means = faiss.Clustering(vectors.shape[1], count)
    means.niter, means.spherical, means.min_points_per_centroid = 6, True, 1
    means.train(vectors, index)
    found: Floats = faiss.vector_to_array(means.centroids).reshape(count, -1)
    return found


def _anywhere(job: Callable[..., T], is_gpu_work: bool, vectors: Floats, *args: Any) -> T:
    """FAISS aborts on an old card and on any CUDA error, so only another process gives it a GPU."""
    if is_gpu_work and nvidia.driver().cards and not _gpu_failed.is_set():
        try:
            result: T = _gpu_process().submit(_on_gpu, job, vectors, *args).result(_GPU_SECONDS)
            return result
        except Exception:
            _gpu_failed.set()
            _gpu_process().shutdown(wait=False, kill_workers=True)
    with safe_openmp():
        return job(faiss.IndexFlatIP(vectors.shape[1]), vectors, *args)


@cache
def _gpu_process() -> Any:
    import loky

    return loky.ProcessPoolExecutor(1, timeout=10, initializer=_silence)  # an idle one ends, and frees the card


def _silence() -> None:
    """FAISS's last words would read as the failure of a command that goes on."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _on_gpu(job: Callable[..., T], vectors: Floats, *args: Any) -> T:
    index, sample = faiss.GpuIndexFlatIP(_gpu_resources(), vectors.shape[1]), vectors[:32]
    if not np.allclose(_knn(index, sample, sample, 1)[0][:, 0], (sample @ sample.T).max(1), rtol=0.01, atol=0.01):
        raise RuntimeError("The GPU's similarities differ from the CPU's.")
    index.reset()
    return job(index, vectors, *args)


@cache
def _gpu_resources() -> Any:
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(256 << 20)  # it would take 1.5 GB
    return resources
