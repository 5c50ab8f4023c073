"""Telling a corrected text from a new one, where no id says which it is."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

OPENING = 2000  # the characters of a document that are compared
_SAME_WORDS, _SAME_LETTERS = 0.8, 0.85  # the share that two versions of a text have in common
_FEW_WORDS = 30  # up to here a typo weighs too much as a whole word, so letters are compared
_COMMON = 20  # a word that more texts hold says nothing about which is which
_WORD = re.compile(r"[^\W\u2e80-\ud7ff]+|\w")  # a Chinese, Japanese or Korean character counts as one


class Text(NamedTuple):
    group: Hashable  # only texts of one group can be versions of each other
    words: tuple[str, ...]

    @classmethod
    def of(cls, group: Hashable, text: str) -> "Text":
        return cls(group, tuple(_WORD.findall(text[:OPENING].lower())))


def alike_pairs(new: Sequence[Text], old: Sequence[Text]) -> Iterator[tuple[int, int]]:
    """The places of a new and an old text that are nearly the same. No text is in two pairs."""
    groups = {text.group for text in new}
    holders: defaultdict[tuple[Hashable, str], list[int]] = defaultdict(list)
    for place, text in enumerate(old):
        for word in set(text.words) if text.group in groups else ():
            holders[text.group, word].append(place)
    candidates = []
    for place, text in enumerate(new):
        found = (holders.get((text.group, word), []) for word in dict.fromkeys(text.words))
        votes = Counter(other for places in found if len(places) <= _COMMON for other in places)
        candidates += [(_likeness(text.words, old[other].words), place, other) for other, _ in votes.most_common(3)]
    paired_new, paired_old = set(), set()
    for likeness, place, other in sorted(candidates, reverse=True):
        if likeness and place not in paired_new and other not in paired_old:
            paired_new.add(place)
            paired_old.add(other)
            yield place, other


def redated_pairs(new: Sequence[Text], old: Sequence[Text]) -> list[tuple[int, int]]:
    """The places of a new and an old text with the same words, which no other text has, whatever their groups."""
    new_places, old_places = _places_of_unique(new), _places_of_unique(old)
    return [(place, old_places[words]) for words, place in new_places.items() if words in old_places]


def _places_of_unique(texts: Sequence[Text]) -> dict[tuple[str, ...], int]:
    counts = Counter(text.words for text in texts)
    return {text.words: place for place, text in enumerate(texts) if text.words and counts[text.words] == 1}


def _likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """The share that two lists of words have in common, or 0 if that is too little."""
    if 2 * len(set(one) & set(other)) < len(set(one)):
        return 0
    needed = _SAME_WORDS
    if len(one) <= _FEW_WORDS:
        one, other, needed = " ".join(one), " ".join(other), _SAME_LETTERS
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= needed and matcher.ratio() >= needed else 0
