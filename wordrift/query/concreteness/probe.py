"""The default method, as functions over arrays: a linear probe on usage vectors, the norms, and the words nearby."""

from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats
from wordrift.query.concreteness.norms.files import HIGHEST, LOWEST

PROBE_SHARE = 2 / 3  # of a rated word's value; the rest is its norm
CONTEXT_SHARE = 0.4
REACH = 4  # a neighbour's weight falls by e over this many words
STRETCH = 2.0  # averaging draws scores to the mean, and this undoes it
_PENALTY = 0.1


class Probe(NamedTuple):
    weights: Floats
    bias: Floats

    def __call__(self, vectors: Floats) -> Floats:
        predicted: Floats = vectors @ self.weights + self.bias
        return predicted


def fit_probe(vectors: Floats, ratings: Floats) -> Probe:
    """Ridge regression on standardised dimensions. Fewer rows than dimensions leave it near the mean rating."""
    mean, deviation = vectors.mean(0), vectors.std(0) + 1e-6
    scaled = (vectors - mean) / deviation
    gram = (scaled.T @ scaled).astype(np.float64)
    gram[np.diag_indices_from(gram)] += _PENALTY * len(vectors) + len(gram)
    weights = np.linalg.solve(gram, scaled.T @ (ratings - ratings.mean())) / deviation
    return Probe(weights.astype(np.float32), np.array([ratings.mean() - mean @ weights], np.float32))


def word_values(probed: Floats, norms: Floats) -> Floats:
    """`norms` has NaN for unrated words."""
    return np.where(np.isnan(norms), probed, PROBE_SHARE * probed + (1 - PROBE_SHARE) * norms)


def context_values(values: Floats, sentences: Array) -> Floats:
    """For words in reading order, the mean value of the others in their sentence, the nearest counting most."""
    # A word that stands alone is its own context.
    sums, weights = values * np.float32(1e-3), np.full(len(values), 1e-3, np.float32)
    for distance in range(1, 3 * REACH + 1):
        weight = (sentences[distance:] == sentences[:-distance]) * np.float32(np.exp(-distance / REACH))
        for here, there in ((np.s_[distance:], np.s_[:-distance]), (np.s_[:-distance], np.s_[distance:])):
            sums[here] += weight * values[there]
            weights[here] += weight
    return sums / weights


def blend(values: Floats, contexts: Floats, mean: float) -> Floats:
    mixed = (1 - CONTEXT_SHARE) * values + CONTEXT_SHARE * contexts
    return onto_scale(mean + STRETCH * (mixed - mean))


def onto_scale(scores: Floats) -> Floats:
    """Bends what lies beyond 1 to 7 back within. Clipping would tie the most concrete usages."""
    middle, half = (HIGHEST + LOWEST) / 2, (HIGHEST - LOWEST) / 2
    return middle + half * np.tanh((scores - middle) / half)
