"""Static word vectors in fastText's text format."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wordrift.compute.arrays import Floats
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.text.words import word_key
from wordrift.errors import CorpusError

_BINARY_MAGIC = (793712314).to_bytes(4, "little")


def read_vectors(path: Path, words: Sequence[str]) -> Floats:
    """A row for each word, of zeros if the file lacks it. A word's first spelling counts, being its commonest."""
    file, wanted = CorpusFile.at(path), set(words)
    if file.first_bytes.startswith(_BINARY_MAGIC):
        raise CorpusError(f"{path} is a binary fastText model. Give --vectors its text form, the .vec file.")
    found: dict[str, Floats] = {}
    width = 0
    for number, line in enumerate(file.lines(), 1):
        word, _, rest = line.partition(" ")
        is_header = number == 1 and len(rest.split()) == 1
        if is_header or (key := word_key(word)) not in wanted or key in found:
            continue
        try:
            found[key] = np.array(rest.split(), np.float32)
        except ValueError:
            raise CorpusError(f"{path}, line {number} is not a word followed by numbers.") from None
        width = width or len(found[key])
        if len(found[key]) != width or not width or not np.isfinite(found[key]).all():
            raise CorpusError(f"{path}, line {number} does not hold {width or 'any'} finite numbers.")
        if len(found) == len(wanted):
            break
    if not found:
        raise CorpusError(f"{path} has a vector for none of the words. Is it a fastText .vec file of this language?")
    absent = np.zeros(width, np.float32)
    return np.stack([found.get(word, absent) for word in words])
