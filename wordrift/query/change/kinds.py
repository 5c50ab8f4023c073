"""What kind of change a word went through. Meaning is what is left when nothing plainer explains it."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from wordrift.compute.arrays import Array
from wordrift.errors import QueryError
from wordrift.query.change.comparison import Comparison
from wordrift.query.options import KINDS
from wordrift.query.scope import Scope
from wordrift.query.word_classes import is_function_word
from wordrift.stats import excess
from wordrift.store.reading.usages import Usages

_OTHER_NAMES = {"pos": "part-of-speech", "fixed-phrase": "phrase", "function-word": "function", "content": "meaning"}

_NOUNS_CAPITALISED = ("de", "lb")
_WORD = re.compile(r"\w[\w'’-]*")
_USAGES, _USAGES_IF_SLIGHT = 100, 25  # a side
_MIN_SHIFT = 0.3  # of the usages, into a class or out of it, for the class to be a suspect
_MIN_LEFT = 3  # usages a side


def kind_named(name: str) -> str:
    key = re.sub(r"[\s_]+", "-", name.strip().lower())
    if (kind := _OTHER_NAMES.get(key, key)) not in KINDS:
        raise QueryError(f'There is no kind "{name}". Choose from {", ".join(KINDS)}.')
    return kind


def kind_of(word: str, comparison: Comparison) -> str:
    """A word with no sure change has nothing to explain, and goes by what sort of word it is."""
    scope, sample = comparison.setting.scope, comparison.sample
    if is_function_word(scope, word):
        return "function"
    if any(map(str.isdigit, word)):
        return "number"
    if word.isascii() and (len(word) < 3 or "." in word):
        return "abbreviation"
    size = _USAGES if comparison.is_sure and not comparison.is_slight else _USAGES_IF_SLIGHT
    sides = [places[:: -(-len(places) // size)] for places in comparison.sides]
    places = np.concatenate(sides)
    usages, is_later = sample.usages[places], np.arange(len(places)) >= len(sides[0])
    directions, units = sample.directions[places], sample.units[places]

    def excess_among(kept: Array) -> float:
        parts = kept & ~is_later, kept & is_later
        if min(part.sum() for part in parts) < _MIN_LEFT:
            return 0.0
        return excess.size(*(excess.Side(directions[part], units[part]) for part in parts)).excess

    def explains(marked: Array) -> bool:
        """Whether these usages moved from one side to the other, and the rest show under half of the change."""
        shift = abs(marked[is_later].mean() - marked[~is_later].mean())
        return bool(shift >= _MIN_SHIFT and 2 * excess_among(~marked) < excess_among(np.ones(len(marked), bool)))

    names = _names(scope, usages)
    if names.mean() > 0.7 or (comparison.is_sure and explains(names)):
        return "name"
    if not comparison.is_sure:
        return "meaning"
    return "phrase" if any(map(explains, _phrases(scope, usages, is_later))) else "meaning"


def _names(scope: Scope, usages: Usages) -> Array:
    if scope.language in _NOUNS_CAPITALISED:
        return np.zeros(len(usages), bool)
    capitals = np.array([form[0].isupper() for form in usages.forms])
    inner = usages.starts > 1
    # A capital that opens a sentence tells only if the word has one elsewhere too.
    return capitals if 2 * capitals[inner].sum() > inner.sum() else capitals & inner


def _phrases(scope: Scope, usages: Usages, is_later: Array) -> Iterator[Array]:
    """For the commonest content word on the left of either side's usages, and on their right, which have it."""
    lefts, rights = [], []
    for text, start, end in zip(usages.sentences, usages.starts.tolist(), usages.ends.tolist(), strict=True):
        lefts.append(text[max(0, start - 30) : start].rstrip().rpartition(" ")[2].lower())
        rights.append(match[0].lower() if (match := _WORD.match(text[end : end + 30].lstrip())) else "")
    split = int((~is_later).sum())
    for neighbours in (lefts, rights):
        for own in (neighbours[:split], neighbours[split:]):
            for word, count in Counter(own).most_common(3):
                if count >= _MIN_SHIFT * len(own) and _WORD.fullmatch(word) and not is_function_word(scope, word):
                    yield np.array(neighbours) == word
