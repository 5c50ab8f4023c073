"""FAISS indices over stored codes."""

from functools import cache
from typing import Any

import faiss
import numpy as np

from wordrift.arrays import Array, Floats, Ints, unit
from wordrift.codes import CODE_RANGE, decode
from wordrift.store.manifest import Settings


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
    index = faiss.IndexFlatIP(vectors.shape[1])
    if len(queries) >= 1024 and count <= 1024 and gpu_count():
        index = faiss.index_cpu_to_all_gpus(index)
    index.add(vectors)
    found: tuple[Floats, Ints] = index.search(queries, count)
    return found


def centroids(vectors: Floats, count: int) -> Floats:
    means = faiss.Kmeans(
        vectors.shape[1],
        count,
        niter=6,
        spherical=True,
        min_points_per_centroid=1,
        gpu=gpu_count() > 0,
    )
    means.train(vectors)
    found: Floats = means.centroids
    return found
