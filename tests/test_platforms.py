"""What other systems do differently, imitated here."""

import sys

import numpy as np
import pytest
import threadpoolctl
from samples import speeches

from wordrift.compute.compiled import kernel
from wordrift.errors import StoreError
from wordrift.stats.clustering.groupings import kmeans
from wordrift.store import vectors
from wordrift.store.writing import transaction


def test_on_macos_neither_openmp_starts_threads(monkeypatch):
    from sklearn.cluster import KMeans

    libraries, seen = threadpoolctl.ThreadpoolController().select(user_api="openmp"), []

    def note_threads(*_):
        seen.append({library["num_threads"] for library in libraries.info()})
        return np.arange(4)

    monkeypatch.setattr(KMeans, "fit_predict", note_threads)
    monkeypatch.setattr(vectors, "_centroids", note_threads)
    monkeypatch.setattr(threadpoolctl, "threadpool_limits", lambda limit, _: libraries.limit(limits=limit))
    with libraries.limit(limits=2), monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        kmeans(np.eye(4), 2, 0)
        vectors.centroids(np.eye(4), 2)
    assert seen == [{1}, {1}]


def test_a_kernel_compiles_where_nothing_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert kernel(lambda number: number + 1)(1) == 2


def test_unfinished_work_resumes_without_its_lock_file_as_on_windows(quick_build, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("no space")

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(transaction.Writer, "finish", fail)
        quick_build(speeches(2), tmp_path / "i")
    (tmp_path / "i" / "writer.lock").unlink(missing_ok=True)
    assert quick_build(speeches(2), tmp_path / "i").outcome.resumed == 2
