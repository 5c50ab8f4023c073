"""Usages inside names and fixed phrases, which can look like a new meaning ("Vector Security")."""

import re
from collections import Counter

from wordrift.corpus.text.lemmas import NOUNS_CAPITALISED
from wordrift.corpus.text.words import word_key
from wordrift.query.grammar.tags import TAGS, tags_of
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

_WORD = re.compile(r"\w[\w'’-]*")
# A neighbour makes a fixed phrase if it stands by this share of the usages, this much oftener than by chance.
_PHRASE_SHARE, _PHRASE_LIFT, _PHRASE_COUNT = 0.1, 200, 5


def flags(scope: Scope, hits: UsageRanges, usages: Usages) -> list[str | None]:
    """ "name", "phrase" or None for each of `usages`. Fixed phrases are learnt from `hits`, which no filter has cut."""
    sample = _neighbours(plain_sample(scope, hits, 400))
    fixed = _fixed(scope, [each[0] for each in sample]), _fixed(scope, [each[2] for each in sample])
    capitals_tell = scope.language not in NOUNS_CAPITALISED

    def is_name(form: str, right: str, is_first: bool, tag: str) -> bool:
        capital, next_capital = (word[:1].isupper() and word != "I" for word in (form, right))
        if tag != "X":  # the "United" of "United States" keeps its own tag
            return tag == "PROPN" or (tag in ("ADJ", "NOUN", "VERB") and capitals_tell and capital and next_capital)
        # Where all nouns have a capital, or at the start of a sentence, it takes a second one to tell.
        signs = capitals_tell, next_capital, not is_first
        return capital and sum(signs) >= 2

    def flag(left: str, form: str, right: str, is_first: bool, tag: int) -> str | None:
        if is_name(form, right, is_first, TAGS[tag]):
            return "name"
        return "phrase" if word_key(left) in fixed[0] or word_key(right) in fixed[1] else None

    return [flag(*each, tag) for each, tag in zip(_neighbours(usages), tags_of(usages).tolist(), strict=True)]


def _neighbours(usages: Usages) -> list[tuple[str, str, str, bool]]:
    """The word before, the form, the word after, and whether the form opens its sentence or a quotation."""
    found = []
    for text, start, end in zip(usages.sentences, usages.starts.tolist(), usages.ends.tolist(), strict=True):
        before, after = text[max(0, start - 40) : start], text[end : end + 40]
        left = before.split()[-1] if before.strip() else ""
        right = _WORD.match(after.lstrip())
        is_first = not _WORD.search(before) or left[-1] in '.!?:"“‘«'
        found.append((left if _WORD.fullmatch(left) else "", text[start:end], right[0] if right else "", is_first))
    return found


def _fixed(scope: Scope, neighbours: list[str]) -> set[str]:
    fixed = set()
    for word, count in Counter(map(word_key, filter(None, neighbours))).most_common(10):
        share, chance = count / len(neighbours), scope.vocabulary.count(word) / scope.snapshot.rows
        if count >= _PHRASE_COUNT and share >= max(_PHRASE_SHARE, _PHRASE_LIFT * chance):
            fixed.add(word)
    return fixed
