"""The jobs that workers run: documents in, a sorted run on disk out."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain, count
from operator import itemgetter
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordrift.compute.arrays import Array, starts_of
from wordrift.corpus.model import Document, Sentence
from wordrift.corpus.text.lemmas import lemma_of, noun_lemma_of
from wordrift.corpus.text.sentences import split
from wordrift.corpus.text.words import word_key, word_spans
from wordrift.encoder.jobs import encoder_for
from wordrift.encoder.pieces import Splitter
from wordrift.encoder.projection import fit_projection
from wordrift.encoder.spec import Spec, resolve
from wordrift.indexer.incoming.spool import part_digest, unpack
from wordrift.store.keys import digest
from wordrift.store.manifest import SegmentEntry, Settings
from wordrift.store.writing.runs import write_run
from wordrift.store.writing.tables import FORMS, PARTS, SENTENCES, USAGES, Tables

FITTING_VECTORS = 20_000
_PER_WORD_TYPE = 10


def embed_shard(spec: Spec, settings: Settings, shard: list[bytes], runs: Path) -> SegmentEntry:
    encoder = encoder_for(spec)
    documents, groups, counts = _sentences(shard, settings)
    codes, pieces = encoder.codes(list(chain.from_iterable(groups)))
    return write_run(runs, tabulate(documents, groups, counts, pieces), codes, encoder.precision)


def survey_shard(spec: Spec, settings: Settings, shard: list[bytes], runs: Path) -> SegmentEntry:
    """A run that has the counts for an audit, but neither text nor usages. Loads no weights."""
    documents, groups, counts = _sentences(shard, settings)
    sentences = list(chain.from_iterable(groups))
    found = _splitter(spec).split([s.model_text for s in sentences], [s.model_spans for s in sentences])
    tables = tabulate(documents, groups, counts, found.word_stop - found.word_first)
    blank = tables.sentences.set_column(2, "text", pa.repeat(pa.scalar("", pa.large_string()), len(sentences)))
    return write_run(runs, tables._replace(sentences=blank, usages=USAGES.empty_table()), np.empty((0, 0)), "")


def fit_shard(spec: Spec, language: str, shard: list[bytes]) -> dict[str, Array] | None:
    """A projection fitted on a sample of the corpus, or None if it has too few words for one."""
    sentences = [sentence for packed in shard for sentence in split(unpack(packed), language)]
    random.Random(0).shuffle(sentences)
    seen: Counter[str] = Counter()
    chosen, total = [], 0
    for sentence in sentences:
        spans = []
        for start, end in sentence.model_spans:
            seen[word := sentence.model_text[start:end].lower()] += 1
            if seen[word] <= _PER_WORD_TYPE:
                spans.append((start, end))
        if spans:
            chosen.append(sentence._replace(model_spans=spans))
        if (total := total + len(spans)) >= FITTING_VECTORS:
            mean, matrix = fit_projection(encoder_for(spec).vectors(chosen))
            return {"mean": mean, "matrix": matrix}
    return None


@cache
def _splitter(spec: Spec) -> Splitter:
    return Splitter(resolve(spec.model, spec.revision, weights=False).folder)


def _sentences(shard: list[bytes], settings: Settings) -> tuple[list[Document], list[list[Sentence]], list[int]]:
    """The documents, the sentences of each that are to be embedded, and the words in each."""
    documents = [unpack(packed) for packed in shard]
    groups, counts = [], []
    for document in documents:
        sentences = split(document, settings.language)
        counts.append(sum(len(sentence.spans) for sentence in sentences))
        wanted = _wanted(settings.words, settings.language) if settings.words else None
        group, follows = [], False
        for sentence in sentences:
            keep = wanted is None or wanted(sentence)
            if keep:
                group.append(sentence if follows else sentence._replace(after_gap=True))
            follows = keep
        groups.append(group)
    return documents, groups, counts


@lru_cache(maxsize=1)
def _wanted(entries: tuple[str, ...], language: str) -> Callable[[Sentence], bool]:
    """Whether a sentence holds a listed word or phrase, in any inflection, so that --lemma works."""
    phrases = [{word_key(entry[a:b]) for a, b in word_spans(entry, language)} for entry in entries]
    single = {word for phrase in phrases if len(phrase) == 1 for word in phrase}
    longer = [phrase for phrase in phrases if len(phrase) > 1]

    def holds(sentence: Sentence) -> bool:
        words = {word_key(sentence.text[start:end]) for start, end in sentence.spans}
        words |= {lemma(word, language) for word in words for lemma in (lemma_of, noun_lemma_of)}
        words |= {word_key(lemma) for _, _, lemma, _ in sentence.tokens or () if lemma}
        return not single.isdisjoint(words) or any(phrase <= words for phrase in longer)

    return holds


def tabulate(
    documents: Sequence[Document], groups: Sequence[Sequence[Sentence]], counts: Sequence[int], pieces: Array
) -> Tables:
    """Unsorted rows, with a usage for each span in order."""
    parts = [
        (d.id, digest(d.id), d.offset, part_digest(d), *d.date, list(d.metadata.items()), words)
        for d, words in zip(documents, counts, strict=True)
    ]
    sentences = list(chain.from_iterable(groups))
    sizes = np.fromiter((len(sentence.spans) for sentence in sentences), np.int64)
    # The usual untagged form is its own key, which saves a tuple for each word.
    written: list[str | tuple[str, str, str]] = []
    for sentence in sentences:
        text = sentence.text
        if sentence.tokens is None:
            written += [text[start:end] for start, end in sentence.spans]
        else:
            pairs = zip(sentence.spans, sentence.tokens, strict=True)
            written += [(text[a:b], _lemma_key(lemma), pos or "") for (a, b), (_, _, lemma, pos) in pairs]
    numbers: defaultdict[str | tuple[str, str, str], int] = defaultdict(count().__next__)
    form_numbers = np.fromiter(map(numbers.__getitem__, written), np.uint32, len(written))
    forms = [(form, "", "") if isinstance(form, str) else form for form in numbers]
    sentence_columns = [
        np.repeat(np.arange(len(groups)), [len(group) for group in groups]),
        [document.offset + s.offset for document, group in zip(documents, groups, strict=True) for s in group],
        [sentence.text for sentence in sentences],
        [digest(" ".join(sentence.model_text.lower().split())) for sentence in sentences],
        sizes,
        np.diff(starts_of(pieces)[starts_of(sizes)]),
    ]
    usage_columns = [
        np.repeat(np.arange(len(sentences)), sizes),
        np.fromiter(map(itemgetter(0), chain.from_iterable(s.spans for s in sentences)), np.uint32, len(written)),
        form_numbers,
    ]
    return Tables(
        _from_rows(parts, PARTS),
        pa.table(sentence_columns, schema=SENTENCES),
        _from_rows([(word_key(form[0]), *form) for form in forms], FORMS),
        pa.table(usage_columns, schema=USAGES),
    )


@lru_cache(maxsize=1 << 16)
def _lemma_key(lemma: str | None) -> str:
    return word_key(lemma or "")


def _from_rows(rows: Sequence[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()
