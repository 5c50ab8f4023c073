"""Whole sentences with the stored codes of their words, for training a model to copy them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, spread, starts_of
from wordrift.store.snapshot import Snapshot


class Embedded(NamedTuple):
    texts: list[str]
    spans: list[list[tuple[int, int]]]
    codes: Array  # a row for each span, in order


def embedded_sentences(snapshot: Snapshot, share: float, batch: int, seed: int) -> Iterator[Embedded]:
    """About that share of an index's sentences, so many at a time. A segment gives a repeated one once."""
    generator = np.random.default_rng(seed)
    for segment in snapshot.segments:
        sentence_of, starts = segment.numbers("usages", "sentence"), segment.numbers("usages", "start")
        ends = starts + segment.numbers("forms", "length")[segment.numbers("usages", "form")]
        in_text_order = np.lexsort([starts, sentence_of])
        sizes = segment.numbers("sentences", "words").astype(np.int64)
        firsts, texts = starts_of(sizes), segment.strings("sentences", "text")
        distinct = np.sort(np.unique(segment.numbers("sentences", "digest"), return_index=True)[1])
        chosen = distinct[generator.random(len(distinct)) < share]
        for first in range(0, len(chosen), batch):
            sentences = chosen[first : first + batch]
            rows = in_text_order[spread(firsts[sentences], sizes[sentences])]
            spans = zip(starts[rows].tolist(), ends[rows].tolist(), strict=True)
            grouped = [[next(spans) for _ in range(size)] for size in sizes[sentences]]
            yield Embedded(
                [texts[sentence] for sentence in sentences], grouped, segment.codes(rows).view(snapshot.settings.code)
            )
