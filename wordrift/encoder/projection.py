"""Fits the map from a model's hidden states to stored vectors."""

import numpy as np
from numpy.typing import NDArray


def fit_projection(
    vectors: NDArray[np.floating], dimensions: int = 128
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """`(vectors - mean) @ matrix` standardises, then keeps the leading principal components, unwhitened.

    The matrix has `min(dimensions, vectors.shape[1])` columns.
    """
    mean = vectors.mean(axis=0, dtype=np.float64)
    centred = vectors - mean
    covariance = centred.T @ centred / len(vectors)
    deviation = np.sqrt(np.diag(covariance))
    deviation[deviation < 1e-6] = 1.0
    _, axes = np.linalg.eigh(covariance / np.outer(deviation, deviation))
    axes = axes[:, ::-1][:, :dimensions]
    # An axis's sign is arbitrary and differs between LAPACK builds.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return mean.astype(np.float32), np.ascontiguousarray(axes / deviation[:, None], dtype=np.float32)
