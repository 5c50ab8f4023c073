"""Copies of tagged sentences in which another word stands for the tagged one, and takes its sense.

An encoder leans on a word's identity, so it misses a wholly new use. These examples make it read the context.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from wordrift.training.annotations.model import Tagged, Usage

SENTENCE_SHARE = 0.35
# A sentence needs this many nouns and verbs for each that is replaced, or too little context is left.
WORDS_A_REPLACEMENT = 3


def replaced_copies(tagged: Sequence[Tagged], seed: int) -> list[Tagged]:
    generator = random.Random(seed)
    sentences: dict[str, list[Tagged]] = defaultdict(list)
    forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for item in tagged:
        if item.usage.pos in ("n", "v") and item.usage.lemma not in ("be", "have"):
            sentences[item.usage.text].append(item)
            forms[_inflection(item.usage)][item.usage.form] += 1
    pools = {
        inflection: [form for form, count in counts.items() for _ in range(int(count**0.5))]
        for inflection, counts in forms.items()
    }
    copies = []
    for text, items in sentences.items():
        if generator.random() >= SENTENCE_SHARE:
            continue
        chosen = generator.sample(items, len(items) // WORDS_A_REPLACEMENT)
        copy, done, placed = "", 0, []
        for usage, sense in sorted(chosen):
            if usage.start >= done:  # a sentence that occurs twice has each usage twice
                copy += text[done : usage.start]
                form = generator.choice(pools[_inflection(usage)])
                placed.append(Tagged(usage._replace(start=len(copy), end=len(copy) + len(form)), sense))
                copy, done = copy + form, usage.end
        copy += text[done:]
        copies += [Tagged(usage._replace(text=copy), sense) for usage, sense in placed]
    return copies


def _inflection(usage: Usage) -> tuple[str, str]:
    """Part of speech and, roughly, the English ending: none, -s, -ing or past."""
    if usage.form == usage.lemma:
        return usage.pos, ""
    return usage.pos, usage.form[-1] if usage.form[-1] in "sg" else "d"
