"""Scoring the target words of sentences, by any method, with the reasons."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Floats, starts_of
from wordrift.corpus.model import Span
from wordrift.corpus.text.marked import Marked
from wordrift.corpus.text.words import word_key, word_spans
from wordrift.errors import ModelError, QueryError
from wordrift.query.concreteness.capisco import systems
from wordrift.query.concreteness.items import Item
from wordrift.query.concreteness.norms.combined import Norms, load_norms
from wordrift.query.concreteness.norms.files import HIGHEST, LOWEST
from wordrift.query.concreteness.probe import blend, context_values, word_values
from wordrift.query.concreteness.probe_evidence import index_probe, list_probe
from wordrift.query.options import CONCRETENESS_METHODS, Files
from wordrift.query.reader import Reader
from wordrift.query.results import Listing, Result
from wordrift.query.substitutes import checked_source, for_sentences
from wordrift.training.objectives import rate_sentences

_SHOWN_SUBSTITUTES = 8


@dataclass(frozen=True)
class Method:
    name: str
    norms: Norms | None  # a regressor needs none
    source: str
    vectors: Path | None
    regressor: Path | None

    @classmethod
    def of(
        cls,
        language: str,
        name: str | None = None,
        norms: Files = (),
        source: str | None = None,
        vectors: str | os.PathLike[str] | None = None,
        regressor: str | os.PathLike[str] | None = None,
    ) -> "Method":
        name = name or ("transformer" if regressor else "default")
        if name not in CONCRETENESS_METHODS:
            raise QueryError(f'There is no method "{name}". Choose from {", ".join(CONCRETENESS_METHODS)}.')
        if (name == "transformer") != (regressor is not None):
            raise QueryError(
                "--method transformer and --regressor go together. "
                "`wordrift finetune --objective concreteness` trains a regressor."
            )
        if vectors and name not in ("norms", "centroids"):
            raise QueryError(f"The method {name} uses no --vectors; norms and centroids do.")
        loaded = load_norms(norms, language) if norms or not regressor else None
        folder, file = (Path(path) if path else None for path in (regressor, vectors))
        return cls(name, loaded, checked_source(source or "mask"), file, folder)


@dataclass
class RatedSubstitute:
    word: str
    concreteness: float | None  # its norm, or for centroids its score


@dataclass
class SentenceConcreteness(Result):
    target: str
    score: float
    method: str
    sentence: str
    start: int
    end: int
    norm: float | None  # the target's
    words: int
    rated_words: int  # those of the sentence that the norms cover
    probe: float | None = None  # the default's reading of the target's vector
    context: float | None = None  # and of the words around it
    rating: float | None = None  # the one that an items file gives
    substitutes: list[RatedSubstitute] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Words(NamedTuple):
    """A sentence's words, of which the target is one even if it is a phrase."""

    spans: list[Span]
    keys: list[str]
    place: int
    norms: Floats


def score_sentence(reader: Reader, sentence: Marked, method: Method) -> SentenceConcreteness:
    item = Item(sentence.text, sentence.span, sentence.form)
    scored = score_items(reader, [item], method)
    result = replace(scored[0], notes=scored.notes)
    if not result.substitutes and method.norms:
        try:
            words = [word for word, _ in for_sentences(reader, [sentence], method.source)[0][:_SHOWN_SUBSTITUTES]]
            result.substitutes = [RatedSubstitute(word, _rounded(method.norms.rating(word))) for word in words]
        except ModelError as error:  # the score stands without them
            result.notes.append(str(error))
    return result


def score_items(reader: Reader, items: Sequence[Item], method: Method) -> Listing[SentenceConcreteness]:
    words = [_words(item, reader.language, method.norms) for item in items]
    results = Listing(
        (
            SentenceConcreteness(
                item.target,
                0.0,
                method.name,
                item.text,
                *item.span,
                _rounded(own.norms[own.place]),
                len(own.spans),
                int(np.isfinite(own.norms).sum()),
                rating=item.rating,
            )
            for item, own in zip(items, words, strict=True)
        ),
        notes=method.norms.notes if method.norms else (),
    )
    if moved := sum(item.moved for item in items):
        results.notes.append(
            f"In {moved:,} items INDEX misses the target or TEXT lacks it, so the nearest form was scored."
        )
    for result, score in zip(results, _scores(reader, items, words, method, results), strict=True):
        result.score = round(float(np.clip(score, LOWEST, HIGHEST)), 4)
    return results


def _scores(
    reader: Reader, items: Sequence[Item], words: list[_Words], method: Method, results: Listing[SentenceConcreteness]
) -> Floats:
    """Also adds each method's own reasons to `results`."""
    if method.regressor or not (norms := method.norms):
        return reader.worker.run(rate_sentences, Path(str(method.regressor)), [i.text for i in items])
    if method.name in ("default", "stored"):
        scores, probed, contexts = _by_probe(reader, items, words, norms, method.name)
        for result, own, context in zip(results, probed, contexts, strict=True):
            result.probe, result.context = _rounded(own), _rounded(context)
        return scores
    norms.need_own(f"The method {method.name}")
    if method.name in ("target-norm", "sentence-norm"):
        chosen = [own.norms[own.place : own.place + 1] if method.name == "target-norm" else own.norms for own in words]
        return np.array([np.nanmean(ratings) if np.isfinite(ratings).any() else norms.mean for ratings in chosen])
    static = systems.static_vectors(reader, method.vectors)
    if method.name == "centroids":
        sentences = [Marked(item.text, item.span) for item in items]
        scores, fillers, notes = systems.by_centroids(reader, sentences, norms, static, method.source)
        for result, rated in zip(results, fillers, strict=True):
            result.substitutes = [RatedSubstitute(word, _rounded(s)) for word, s in rated[:_SHOWN_SUBSTITUTES]]
        results.notes += notes
        return scores
    filled = systems.with_neighbours([own.keys for own in words], [own.norms for own in words], norms, static)
    # The root brings the product back to the scale, and keeps its order.
    return np.sqrt([ratings[own.place] * ratings.mean() for ratings, own in zip(filled, words, strict=True)])


def _by_probe(
    reader: Reader, items: Sequence[Item], words: list[_Words], norms: Norms, name: str
) -> tuple[Floats, Floats, Floats]:
    if name == "default":
        # The projection drops dimensions that tell of concreteness, and a new sentence can do without it.
        reader = replace(reader, spec=replace(reader.spec, recipe="default", tuning=None))
        probe = list_probe(reader, norms)
    elif reader.scope is None:
        raise QueryError("The method stored needs an --index.")
    else:
        probe = index_probe(reader.scope, norms)
    texts = [(item.text, own.spans) for item, own in zip(items, words, strict=True)]
    probed = np.concatenate([probe(reader.embed(texts[at : at + 1000])) for at in range(0, len(texts), 1000)])
    sizes = np.array([len(own.spans) for own in words])
    values = word_values(probed, np.concatenate([own.norms for own in words]))
    contexts = context_values(values, np.repeat(np.arange(len(words)), sizes))
    targets = starts_of(sizes)[:-1] + np.array([own.place for own in words], np.int64)
    return blend(values, contexts, norms.mean)[targets], probed[targets], contexts[targets]


def _words(item: Item, language: str, norms: Norms | None) -> _Words:
    start, end = item.span
    spans = sorted(
        [item.span, *(span for span in word_spans(item.text, language) if span[1] <= start or span[0] >= end)]
    )
    keys, place = [word_key(item.text[a:b]) for a, b in spans], spans.index(item.span)
    if norms is None:
        return _Words(spans, keys, place, np.full(len(keys), np.nan))
    ratings = norms.ratings(keys)
    ratings[place] = norms.rating(keys[place], word_key(item.target)) or np.nan
    return _Words(spans, keys, place, ratings)


def _rounded(value: float | np.floating | None) -> float | None:
    return None if value is None or np.isnan(value) else round(float(np.clip(value, LOWEST, HIGHEST)), 2)
