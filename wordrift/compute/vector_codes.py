"""How vectors are stored: the one fact that the encoder and the store share.

A projected vector has unit length and takes a byte a dimension, in FAISS's uniform 8-bit code over
[-CODE_RANGE, CODE_RANGE]. An unprojected one is float16.
"""

import numpy as np

from wordrift.compute.arrays import Array, Floats

CODE_RANGE = 0.75


def decode(codes: Array) -> Floats:
    vectors = codes.astype(np.float32)
    if codes.dtype == np.uint8:
        vectors -= 127
        vectors *= 2 * CODE_RANGE / 255
    return vectors
