"""Worker jobs that fill masks. Importing this is free of torch; calling it may not be."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from wordrift.compute.arrays import Floats
from wordrift.corpus.model import Sentence
from wordrift.encoder.spec import Spec, resolve

if TYPE_CHECKING:
    from wordrift.encoder.masking.filler import Filler


@lru_cache(maxsize=1)
def _filler(model: str, revision: str | None) -> "Filler":
    from wordrift.encoder.masking.filler import Filler

    return Filler(resolve(model, revision))


def fill_masks(spec: Spec, sentences: Sequence[Sentence], count: int, hinted: bool) -> list[list[tuple[str, float]]]:
    return _filler(spec.model, spec.revision).fill(sentences, count, hinted)


def static_vectors(spec: Spec, words: Sequence[str]) -> Floats:
    return _filler(spec.model, spec.revision).static_vectors(words)
