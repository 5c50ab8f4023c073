"""The rated sentences that CAPISCO's Transformer system trains on."""

from collections.abc import Sequence

import numpy as np

from wordrift.corpus.text.marked import Marked
from wordrift.errors import CorpusError
from wordrift.query.concreteness.items import Item
from wordrift.query.concreteness.norms.combined import Norms
from wordrift.query.concreteness.norms.files import HIGHEST, LOWEST
from wordrift.query.lookup import find_key
from wordrift.query.reader import Reader
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.query.substitutes import for_sentences

Example = tuple[str, float]

_SUBSTITUTES = 3
_JITTER = 0.2
_SENTENCES = 3
_BANDS = ((0.0, 0.15), (0.425, 0.575), (0.85, 1.0))  # quantiles of the ratings
_BAND_WORDS = 30


def rated_examples(reader: Reader, items: Sequence[Item], seed: int) -> list[list[Example]]:
    """For each item, its own sentence and that sentence with each of its best substitutes."""
    ratings = [item.rating for item in items if item.rating is not None]
    if len(ratings) < len(items) or not all(LOWEST <= rating <= HIGHEST for rating in ratings):
        raise CorpusError("Training needs a rating from 1 to 7 for every item, in a column MEAN.")
    chance = np.random.default_rng(seed)
    found = for_sentences(reader, [Marked(item.text, item.span) for item in items], "mask")
    groups = []
    for (text, (start, end), *_), rating, substitutes in zip(items, ratings, found, strict=True):
        moved = np.clip(rating + chance.uniform(-_JITTER, _JITTER, _SUBSTITUTES), LOWEST, HIGHEST).tolist()
        changed = [text[:start] + word + text[end:] for word, _ in substitutes]
        groups.append([(text, rating), *zip(changed, moved, strict=False)])
    return groups


def norm_examples(scope: Scope, norms: Norms) -> list[Example]:
    """Sentences of the index for the very abstract, middling and very concrete words that raters most agreed on."""
    norms.need_own("Training with an index")
    edges = np.quantile([norm.rating for norm in norms.own.values()], _BANDS)
    present = [word for word in sorted(norms.own) if scope.vocabulary.count(word) >= _SENTENCES]
    present.sort(key=lambda word: np.inf if (deviation := norms.own[word].deviation) is None else deviation)
    examples = []
    for low, high in edges:
        for word in [word for word in present if low <= norms.own[word].rating <= high][:_BAND_WORDS]:
            if (hits := find_key(scope, word)).total:
                sentences = plain_sample(scope, hits, 50).sentences[:_SENTENCES]
                examples += [(sentence, norms.own[word].rating) for sentence in sentences]
    return examples
