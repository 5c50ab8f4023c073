"""The concreteness of every usage of an index, from its stored vectors. It is worked out once and cached."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from wordrift.compute.arrays import Array, Floats
from wordrift.compute.vector_codes import decode
from wordrift.query.concreteness.norms.combined import Norms
from wordrift.query.concreteness.probe import blend, context_values, word_values
from wordrift.query.concreteness.probe_evidence import index_probe, vocabulary_norms
from wordrift.query.scope import Scope
from wordrift.query.usage_set import UsageSet
from wordrift.store.cache import cached

FEW_RATED_WORDS = 300
_CHUNK = 1 << 13


def stored_scores(scope: Scope, norms: Norms) -> Callable[[UsageSet], Floats]:
    """A function from usages to their scores. A phrase scores the mean of its words."""

    @cache
    def of_segment(number: int) -> Array:
        key = (scope.snapshot.manifest, number, norms.key)
        return cached("concreteness", key, partial(_score_segment, scope, norms, number))["scores"]

    def scores(usages: UsageSet) -> Floats:
        each = UsageSet(scope.snapshot, usages.members.ravel()).gather("usages", of_segment)
        means: Floats = each.astype(np.float32).reshape(usages.members.shape).mean(1)
        return means

    return scores


def coverage(scope: Scope, norms: Norms) -> tuple[float, list[str]]:
    """The share of the index's usages whose word is rated, and a note if too few words are."""
    rated = ~np.isnan(vocabulary_norms(scope, norms))
    counts = scope.state.vocabulary.counts
    is_thin = 0 < rated.sum() < FEW_RATED_WORDS
    notes = [f"Only {rated.sum()} words of the index are rated, so scores of stored usages are rough."] * int(is_thin)
    return round(float(counts[rated].sum() / max(counts.sum(), 1)), 4), notes


def _score_segment(scope: Scope, norms: Norms, number: int) -> dict[str, Array]:
    segment, probe = scope.snapshot.segments[number], index_probe(scope, norms)
    probed = np.empty(len(segment.codes), np.float32)
    for start in range(0, len(probed), _CHUNK):
        codes = segment.codes[start : start + _CHUNK].view(scope.snapshot.settings.code)
        probed[start : start + _CHUNK] = probe(decode(codes))
    ratings = vocabulary_norms(scope, norms)[scope.state.vocabulary.numbers_in(number)]
    values = word_values(probed, np.repeat(ratings, np.diff(segment.word_rows)))
    sentences = segment.numbers("usages", "sentence")
    order = np.argsort(sentences.astype(np.int64) << 32 | segment.numbers("usages", "start"))
    scores = np.empty(len(order), np.float16)
    scores[order] = blend(values[order], context_values(values[order], sentences[order]), norms.mean)
    return {"scores": scores}
