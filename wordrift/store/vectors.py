"""FAISS indices over stored codes."""

import threading
from functools import cache
from typing import Any

import faiss
import numpy as np

from wordrift.arrays import Array, Floats, Ints, unit
from wordrift.codes import CODE_RANGE, decode
from wordrift.store.manifest import Settings

_GPU_QUERIES = 1024
_thread = threading.local()


@cache
def gpu_count() -> int:
    return int(faiss.get_num_gpus())


def empty_index(settings: Settings) -> Any:
    kinds = faiss.ScalarQuantizer
    kind = kinds.QT_8bit_uniform if settings.code == "uint8" else kinds.QT_fp16
    index = faiss.IndexScalarQuantizer(settings.dimensions, kind, faiss.METRIC_INNER_PRODUCT)
    if settings.code == "uint8":  # the range is fixed, so there is nothing to train
        faiss.copy_array_to_vector(np.array([-CODE_RANGE, 2 * CODE_RANGE], np.float32), index.sq.trained)
        index.is_trained = True
    return index


def nearest(codes: Array, queries: Floats, count: int, settings: Settings) -> tuple[Floats, Ints]:
    """For each unit query, the similarities and numbers of its nearest codes, best first."""
    count = min(count, len(codes))
    if settings.code == "uint8" and len(queries) < 4:
        index = empty_index(settings)
        index.add_sa_codes(codes)
        found: tuple[Floats, Ints] = index.search(queries, count)
    else:  # decoding pays for itself over several queries, and float16 codes have no unit length
        found = knn(queries, unit(decode(codes.view(settings.code))), count)
    return found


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
