"""Drawing samples in which no period and no document dominates."""

import numpy as np

from wordrift.compute.arrays import Array

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def scramble(values: Array, seed: int) -> Array:
    """A seeded hash of 64-bit numbers (the finaliser of SplitMix64)."""
    mixed: Array = values + np.uint64((seed + 1) * int(_GOLDEN) % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed


def pair_keys(first: Array, second: Array) -> Array:
    """A 64-bit number for each pair, which two different pairs all but never share."""
    keys: Array = first + second.astype(np.uint64) * _GOLDEN
    return keys


def equal_room(counts: Array, size: int) -> int:
    """How many items each group may give to a sample of this size. What small groups leave goes to the others."""
    counts = np.sort(counts)
    rooms = (size - np.cumsum(counts) + counts) // np.arange(len(counts), 0, -1)
    return max(1, int(rooms[counts > rooms][0])) if (counts > rooms).any() else size
