"""The concreteness of every usage of an index, from its stored vectors. It is worked out once and cached."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wordrift.compute.arrays import Array, Floats
from wordrift.query.concreteness.norms.combined import Norms
from wordrift.query.concreteness.probe import blend, context_values, word_values
from wordrift.query.concreteness.probe_evidence import index_probe, vocabulary_norms
from wordrift.query.scope import Scope
from wordrift.store.reading.derived import Block, derived_values
from wordrift.store.reading.usages import Usages

FEW_RATED_WORDS = 300


def stored_scores(scope: Scope, norms: Norms) -> Callable[[Usages], Floats]:
    """A function from usages to their scores. A phrase scores the mean of its words."""
    return derived_values(scope.snapshot, "concreteness", norms.key, partial(_score_block, scope, norms))


def coverage(scope: Scope, norms: Norms) -> tuple[float, list[str]]:
    """The share of the index's usages whose word is rated, and a note if too few words are."""
    rated = ~np.isnan(vocabulary_norms(scope, norms))
    counts = scope.vocabulary.counts
    notes = []
    if 0 < rated.sum() < FEW_RATED_WORDS:
        notes.append(f"Only {rated.sum()} words of the index are rated, so scores of stored usages are rough.")
    return round(float(counts[rated].sum() / max(counts.sum(), 1)), 4), notes


def _score_block(scope: Scope, norms: Norms, block: Block) -> Array:
    probe = index_probe(scope, norms)
    probed = np.concatenate([np.empty(0, np.float32)] + [probe(vectors) for vectors in block.vectors])
    values = word_values(probed, vocabulary_norms(scope, norms)[block.words])
    order = np.argsort(block.sentences.astype(np.int64) << 32 | block.starts)  # as they are read
    scores = np.empty(len(order), np.float16)
    scores[order] = blend(values[order], context_values(values[order], block.sentences[order]), norms.mean)
    return scores
