"""The mean direction of each word of an index: quick enough to label every cluster, with no model and no search."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordrift.compute.arrays import Array, Floats, inverse, ramps, unit
from wordrift.corpus.text.words import word_key
from wordrift.query.function_words import is_function_word
from wordrift.query.scope import Scope, State
from wordrift.query.substitutes.inflections import is_word, related
from wordrift.query.usage_set import UsageSet
from wordrift.store.cache import cached
from wordrift.store.segment import Strings

_MOST_WORDS = 20_000
_USAGES = 32
_LABELS = 5
_CHUNK = 1000  # words


class Centres(NamedTuple):
    words: Sequence[str]
    lemmas: Sequence[str]
    vectors: Floats


def evenly_spread(state: State, words: Array, most: int) -> tuple[UsageSet, Array]:
    """Up to about `most` usages of each word, by its number, from all dates; and each usage's place in `words`."""
    vocabulary, snapshot = state.vocabulary, state.snapshot
    places, rows, owners = inverse(words, len(vocabulary.words)), [], []
    for number, segment in enumerate(snapshot.segments):
        numbers = vocabulary.numbers_in(number)
        own = np.flatnonzero(places[numbers] >= 0)
        counts = np.diff(segment.word_rows)[own]
        sizes = np.minimum(counts, -(-most * counts // vocabulary.counts[numbers[own]]))
        steps = ((ramps(sizes) + 0.5) * np.repeat(counts / sizes, sizes)).astype(np.int64)
        rows.append(snapshot.bases[number] + np.repeat(segment.word_rows[own], sizes) + steps)
        owners.append(np.repeat(places[numbers[own]], sizes))
    return UsageSet(snapshot, np.concatenate(rows)), np.concatenate(owners)


def centres_of(state: State) -> Centres:
    def build() -> dict[str, Array]:
        vocabulary = state.vocabulary
        common = np.argsort(-vocabulary.counts, kind="stable")[:_MOST_WORDS].tolist()
        chosen = np.array([number for number in common if is_word(vocabulary.words[number])], np.int64)
        sums = np.zeros((len(chosen), state.snapshot.settings.dimensions), np.float32)
        for start in range(0, len(chosen), _CHUNK):
            usages, owners = evenly_spread(state, chosen[start : start + _CHUNK], _USAGES)
            order = np.argsort(owners, kind="stable")
            firsts = np.flatnonzero(np.diff(owners[order], prepend=-1))
            sums[start : start + _CHUNK] = np.add.reduceat(state.directions(usages[order].vectors()), firsts)
        # One usage says little about a word, so a rare word's vector is shortened.
        counts = vocabulary.counts[chosen][:, None]
        words = [vocabulary.words[number] for number in chosen.tolist()]
        texts = Strings.pack([*words, *map(vocabulary.guess, words)])
        return texts | {"vectors": (unit(sums) * (counts / (counts + 0.5))).astype(np.float32)}

    arrays = cached("word-centres", state.snapshot.manifest, build)
    offsets, count = arrays["offsets"], len(arrays["vectors"])
    return Centres(
        Strings(offsets[: count + 1], arrays["data"]), Strings(offsets[count:], arrays["data"]), arrays["vectors"]
    )


def nearest_words(scope: Scope, query: str, groups: Sequence[UsageSet]) -> list[list[str]]:
    """For each group of a word's usages, the other words whose centres are nearest to its own."""
    centres = centres_of(scope.state)
    means = np.stack([scope.directions(group[:100]).mean(0) for group in groups])
    forms = {word_key(form) for group in groups for form in group[:20].strings("forms", "form")}
    own = forms | {word_key(word) for word in re.split(r"[,\s]+", query) if word}
    is_content = not all(is_function_word(scope, word) for word in own)
    found = []
    for cosines in means @ centres.vectors.T:
        near = np.argpartition(-cosines, 60)[:60] if len(cosines) > 60 else np.arange(len(cosines))
        pairs = [(centres.words[n], centres.lemmas[n]) for n in near[np.argsort(-cosines[near])].tolist()]
        taken, chosen = own | {lemma for word, lemma in pairs if word in own}, list[str]()
        for word, lemma in pairs:
            if len(chosen) == _LABELS:
                break
            if lemma in taken or related(word, own) or (is_content and is_function_word(scope, word)):
                continue
            taken.add(lemma)
            chosen.append(word)
        found.append(chosen)
    return found
