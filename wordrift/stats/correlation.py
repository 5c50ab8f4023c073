"""Correlations with bootstrap intervals."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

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

    def coefficient(*sides: Array, axis: int) -> Array:
        """0 for a resample that does not vary, where SciPy's own would make the whole interval NaN."""
        values = rankdata(sides, axis=axis) if ranks else np.array(sides)
        first, second = unit(values - values.mean(axis, keepdims=True))
        products: Array = (first * second).sum(axis)
        return products

    return _estimate(pair, coefficient, min(_RESAMPLES, max(200, 4_000_000 // pair.shape[1])))


def mean(values: Sequence[float]) -> Estimate:
    # SciPy resamples no fewer than two values, and one value twice has the same mean and interval.
    return _estimate(np.array([[*values] * 2 if len(values) == 1 else values], float), np.mean, _RESAMPLES)


def _estimate(samples: Array, statistic: Callable[..., Any], resamples: int) -> Estimate:
    from scipy.stats import bootstrap

    result = bootstrap(samples, statistic, paired=True, n_resamples=resamples, method="percentile", rng=0)
    numbers = statistic(*samples, axis=-1), *result.confidence_interval
    return Estimate(*(round(float(number), 4) for number in numbers))
