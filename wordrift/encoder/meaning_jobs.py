"""Worker jobs for substitutes and concreteness. Importing this is free of torch; calling it may not be."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from wordrift.arrays import Floats
from wordrift.corpus.model import Sentence
from wordrift.encoder.spec import Spec, resolve

if TYPE_CHECKING:
    from wordrift.encoder.masking import Filler


@lru_cache(maxsize=1)
def _filler(model: str, revision: str | None) -> "Filler":
    from wordrift.encoder.masking import Filler

    return Filler(resolve(model, revision))


def fill_masks(spec: Spec, sentences: Sequence[Sentence], count: int, hinted: bool) -> list[list[tuple[str, float]]]:
    return _filler(spec.model, spec.revision).fill(sentences, count, hinted)


def static_vectors(spec: Spec, words: Sequence[str]) -> Floats:
    return _filler(spec.model, spec.revision).static_vectors(words)


def rate_sentences(folder: Path, sentences: Sequence[str]) -> Floats:
    from wordrift.encoder.training.concreteness import rate

    return rate(folder, sentences)
