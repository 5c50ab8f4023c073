"""Numbers the usages that the senses objective trains on, and sets some sentences aside."""

import random
from collections import Counter

import torch
from torch import Tensor

from wordrift.corpus.text.lemmas import lemma_of
from wordrift.corpus.text.words import word_spans
from wordrift.training.annotations.model import Annotations, Usage
from wordrift.training.contexts import Contexts
from wordrift.training.loop import held_out_count
from wordrift.training.senses.replacement import replaced_copies

USAGES_A_WORD = 10
MOST_BYSTANDERS = 50_000


class Examples:
    """In `usages` the tagged come first, their replaced copies last among them; then those of the pairs;
    then bystanders, a sample of the other words in the same sentences.
    """

    def __init__(self, annotations: Annotations, language: str, seed: int) -> None:
        paired = list(dict.fromkeys(usage for pair in annotations.pairs for usage in pair[:2]))
        annotated = [usage for usage, _ in annotations.tagged] + paired
        texts = list(dict.fromkeys(usage.text for usage in annotated))
        random.Random(seed).shuffle(texts)
        self.held_out = set(texts[: held_out_count(len(texts), most=300)])

        trained = [item for item in annotations.tagged if item.usage.text not in self.held_out]
        self.tagged = annotations.tagged + replaced_copies(trained, seed)
        self.originals = len(annotations.tagged)
        number = {usage: n for n, usage in enumerate(paired, len(self.tagged))}
        self.pairs = [(number[first], number[second]) for first, second, _ in annotations.pairs]
        self.usages = [usage for usage, _ in self.tagged] + paired
        self.first_bystander = len(self.usages)
        self.usages += _bystanders(texts, language)

    def units(self, contexts: Contexts, *, held_out: bool) -> list[tuple[int, ...]]:
        """The contexts that must share a batch: a tagged one alone, or the two of a pair."""
        groups = [*((number,) for number in range(len(self.tagged))), *self.pairs]
        chosen = (g for g in groups if any(self.usages[n].text in self.held_out for n in g) == held_out)
        return list(dict.fromkeys(tuple(int(contexts.of_usage[n]) for n in group) for group in chosen))

    def evidence(self) -> Tensor:
        """The tagged usages that may shape a prototype."""
        numbers = [n for n in range(self.originals) if self.usages[n].text not in self.held_out]
        return torch.tensor(numbers, dtype=torch.long)


def _bystanders(texts: list[str], language: str) -> list[Usage]:
    seen: Counter[str] = Counter()
    usages: list[Usage] = []
    for text in texts:
        for start, end in word_spans(text, language):
            form = text[start:end].lower()
            seen[form] += 1
            if seen[form] <= USAGES_A_WORD:
                usages.append(Usage(text, start, end, lemma_of(form, language)))
        if len(usages) >= MOST_BYSTANDERS:
            break
    return usages
