"""How strongly two words go together."""

import numpy as np

from wordrift.compute.arrays import Array, Floats

_FALL = 4


def log_dice(together: Array, first: Array | int, second: Array) -> Floats:
    """Rychlý's logDice. It is 14 for words that always come together, and does not depend on the corpus's size."""
    scores: Floats = 14 + np.log2(2 * together / (first + second))
    return scores


def is_missed(together: Array, usages: int, together_there: Array, usages_there: int) -> Array:
    """Whether collocates are all but absent from other usages of the word, where they were due at least once."""
    expected = together * (usages_there / usages)
    missed: Array = (expected >= 1) & (together_there * _FALL <= expected)
    return missed
