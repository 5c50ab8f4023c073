"""Whether a word's rate differs between two sets of documents, for a whole vocabulary at once.

The statistic is the word's count on one side, less what its overall rate would give. Its variance and skewness come
from how the word scatters over documents, so a word that one text repeats has little evidence, whatever its count.
"""

import math

import numpy as np

from wordrift.compute.arrays import Array, Floats, Ints

MIN_DOCUMENTS = 3  # on each side
# Time is cut where about these shares of the words have passed: from 3% to 97%, closer together at the ends.
_CUT_SHARES = 1 / (1 + np.exp(-np.linspace(-3.5, 3.5, 15)))


class Scatter:
    """For each word, sums over all documents of its residual: its count there, less its rate times their length."""

    def __init__(self, totals: Array, lengths: Array) -> None:
        self.totals, self.lengths = totals, lengths.astype(np.float64)
        self._rates = totals / self.lengths.sum()
        self.documents = np.zeros(len(totals), np.int64)
        # As if no document had the word. `add` corrects that for those that do.
        self.squares = self._rates**2 * (self.lengths**2).sum()
        self.cubes = self._rates**3 * (self.lengths**3).sum()

    def add(self, documents: Array, words: Array, counts: Array) -> None:
        """Each pair of a document and a word may come only once."""
        expected = self._rates.take(words) * self.lengths.take(documents)
        residuals = np.abs(counts - expected)
        squared, expected_squared = residuals * residuals, expected * expected
        np.add.at(self.documents, words, 1)
        np.add.at(self.squares, words, squared - expected_squared)
        np.add.at(self.cubes, words, squared * residuals - expected_squared * expected)


def cuts(words: Array) -> Ints:
    """The periods before which to cut time, given each period's words. Each one tried costs evidence."""
    filled = np.flatnonzero(words)
    if len(filled) - 1 <= len(_CUT_SHARES):
        return filled[1:]
    passed = np.cumsum(words[filled])[:-1] / words.sum()
    chosen: Ints = filled[1:][np.unique(np.abs(passed - _CUT_SHARES[:, None]).argmin(1))]
    return chosen


def log_likelihood(totals: Array, counts: Array, share: float) -> Floats:
    """G² of words with `counts` of their `totals` in a `share` of the text. It peaks at the cut where a rate steps."""
    sides = (counts, share), (totals - counts, 1 - share)
    scores: Floats = 2 * np.sum([own * np.log(np.maximum(own, 1) / (totals * part)) for own, part in sides], 0)
    return scores


def log_p(scatter: Scatter, words: Array, counts: Array, inside: Array) -> Floats:
    """Two-sided, for `words` with these `counts` in the documents that are `inside`, against all the others."""
    lengths, totals, documents = scatter.lengths, scatter.totals[words], scatter.documents[words]
    squares = np.maximum(scatter.squares[words], 1e-9)
    share = lengths[inside].sum() / lengths.sum()
    # If the smaller side has the longer documents, their whims weigh more than a shuffle would show.
    spread = max(share * (1 - share), ((lengths * (inside - share)) ** 2).sum() / (lengths**2).sum())
    z = np.abs(counts - share * totals) / np.sqrt(spread * squares)
    skewness = scatter.cubes[words] / (squares * np.sqrt(squares)) * abs(1 - 2 * share) / (share * (1 - share)) ** 0.5
    logs = _log_tails(z, skewness)
    # For a word on one side only, the chance is known better: that all its documents fell there.
    for side, side_share, is_all in ((inside, share, counts == totals), (~inside, 1 - share, counts == 0)):
        drawn = np.arange(side.sum())
        # Each in turn, from those left. A side with long documents is that much the likelier.
        chances = (len(drawn) - drawn) / (len(side) - drawn) * max(1, side_share / side.mean())
        logs[is_all] = math.log(2) + np.cumsum(np.log(chances))[documents[is_all] - 1]
    return logs.clip(lowest_log_p(inside), 0)


def lowest_log_p(inside: Array) -> float:
    """That of the one most extreme way to deal the documents out."""
    size, count = len(inside), int(inside.sum())
    return math.lgamma(count + 1) + math.lgamma(size - count + 1) - math.lgamma(size + 1)


def log_ratio(before: Array, words_before: Array, after: Array, words_after: Array) -> Floats:
    """Hardie's Log Ratio: how many times the rate doubled. A count of 0 is taken as half a usage."""
    ratios: Floats = np.log2(np.maximum(after, 0.5) / words_after * words_before / np.maximum(before, 0.5))
    return ratios


def _log_tails(z: Floats, skewness: Floats) -> Floats:
    """A little over twice the upper tail of a gamma curve, in closed form, so that it never underflows."""
    slant = np.maximum(skewness, 1e-3) / 2
    exponent = np.maximum(z * slant - np.log1p(z * slant), 0) / slant**2  # z * z / 2, without skew
    logs: Floats = -exponent - np.log(math.sqrt(math.pi) / 2 * (np.sqrt(exponent) + np.sqrt(exponent + 4 / math.pi)))
    return logs
