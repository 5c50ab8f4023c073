"""Correlations with bootstrap intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, unit
from wordrift.errors import QueryError

_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def correlation(scores: Sequence[float] | Array, gold: Sequence[float] | Array, *, ranks: bool) -> Estimate:
    """Spearman's if `ranks`, else Pearson's, with a 95% interval from resampling the items."""
    from scipy.stats import rankdata

    pair = np.array([scores, gold], float)
    if pair.shape[1] < 3 or not np.ptp(pair, axis=1).all():
        raise QueryError(
            f"A correlation needs three scored items whose scores and ratings vary; there are {pair.shape[1]}."
        )

    def coefficients(samples: Array) -> Array:
        values = rankdata(samples, axis=-1) if ranks else samples
        centred = unit(values - values.mean(-1, keepdims=True))
        products: Array = (centred[0] * centred[1]).sum(-1)
        return products

    count = min(_RESAMPLES, max(200, 4_000_000 // pair.shape[1]))
    draws = np.random.default_rng(0).integers(pair.shape[1], size=(count, pair.shape[1]))
    return _estimate(float(coefficients(pair)), coefficients(pair[:, draws]))


def mean(values: Sequence[float]) -> Estimate:
    draws = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values)))
    return _estimate(float(np.mean(values)), draws.mean(1))


def _estimate(value: float, resampled: Array) -> Estimate:
    return Estimate(round(value, 4), *np.quantile(resampled, [0.025, 0.975]).round(4).tolist())
