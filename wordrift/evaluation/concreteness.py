"""Concreteness against people's ratings of words in sentences, or against literal and figurative pairs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordrift.errors import CorpusError
from wordrift.query.concreteness.items import Item
from wordrift.query.results import Result
from wordrift.stats.correlation import correlation


@dataclass
class ConcretenessScores(Result):
    method: str
    items: int
    scores: list[float]  # in file order
    notes: list[str]
    spearman: float | None = None
    spearman_interval: tuple[float, float] | None = None
    pearson: float | None = None
    pearson_interval: tuple[float, float] | None = None
    pairs: int | None = None  # of a literal and a figurative use of one word
    pair_accuracy: float | None = None  # how often the literal use scores higher; a tie counts half


def check_gold(items: Sequence[Item], name: str) -> None:
    """Before any model starts."""
    if all(item.rating is None for item in items) and not _pairs(items):
        raise CorpusError(
            f"{name} has no ratings (a column MEAN), and no word with both a literal and a figurative use "
            "(a column label, 1 for figurative). To score it, use `wordrift concreteness --items`."
        )


def against_gold(items: Sequence[Item], scores: list[float], method: str, notes: list[str]) -> ConcretenessScores:
    result = ConcretenessScores(method, len(items), scores, notes)
    if rated := [(score, item.rating) for item, score in zip(items, scores, strict=True) if item.rating is not None]:
        ours, theirs = np.array(rated).T
        spearman, pearson = (correlation(ours, theirs, ranks=ranks) for ranks in (True, False))
        result.spearman, result.spearman_interval = spearman.value, (spearman.low, spearman.high)
        result.pearson, result.pearson_interval = pearson.value, (pearson.low, pearson.high)
    if pairs := _pairs(items):
        signs = np.sign([scores[literal] - scores[figurative] for literal, figurative in pairs])
        result.pairs, result.pair_accuracy = len(pairs), round(float(signs.mean() + 1) / 2, 4)
    return result


def folds_by_lemma(items: Sequence[Item], count: int) -> list[int]:
    """Each item's fold. No lemma is in two."""
    lemmas = {lemma: place for place, lemma in enumerate(sorted({item.target.lower() for item in items}))}
    if len(lemmas) < count:
        raise CorpusError(f"{count} folds need as many different targets, and there are {len(lemmas)}.")
    return [lemmas[item.target.lower()] % count for item in items]


def _pairs(items: Sequence[Item]) -> list[tuple[int, int]]:
    figurative = defaultdict(list)
    for number, item in enumerate(items):
        if item.figurative:
            figurative[item.target].append(number)
    return [(n, other) for n, item in enumerate(items) if item.figurative is False for other in figurative[item.target]]
