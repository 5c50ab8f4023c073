"""CAPISCO's Transformer system: the rated sentences that it trains on, and its training."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordrift.corpus.text.marked import Marked
from wordrift.errors import CorpusError
from wordrift.query.concreteness.items import Item, read_items
from wordrift.query.concreteness.norms.combined import Norms, load_norms
from wordrift.query.concreteness.norms.files import HIGHEST, LOWEST
from wordrift.query.lookup import find_key
from wordrift.query.options import File, Files
from wordrift.query.reader import Reader
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.query.substitutes import for_sentences
from wordrift.training import objectives

Example = tuple[str, float]

_SUBSTITUTES = 3
_JITTER = 0.2
_SENTENCES = 3
_BANDS = ((0.0, 0.15), (0.425, 0.575), (0.85, 1.0))  # quantiles of the ratings
_BAND_WORDS = 30


def train_on_files(
    reader: Reader, files: Sequence[File], out: Path, *, norms: Files = (), seed: int = 0, **options: Any
) -> objectives.Report:
    """The files hold rated items. If the reader has an index, that adds its sentences for the words of the norms."""
    items = [item for path in files for item in read_items(Path(path), reader.language)]
    examples = index_examples(reader, norms)
    examples += [example for group in rated_examples(reader, items, seed) for example in group]
    return train(reader, examples, out, seed=seed, **options)


def train(reader: Reader, examples: list[Example], out: Path, **options: Any) -> objectives.Report:
    options |= {"objective": "concreteness", "model": reader.spec.model, "language": reader.language}
    return reader.worker.run(objectives.finetune, examples, out, **options)


def index_examples(reader: Reader, norms: Files) -> list[Example]:
    return [] if reader.scope is None else norm_examples(reader.scope, load_norms(norms, reader.language))


def rated_examples(reader: Reader, items: Sequence[Item], seed: int) -> list[list[Example]]:
    """For each item, its own sentence and that sentence with each of its best substitutes."""
    ratings = [item.rating for item in items if item.rating is not None]
    if len(ratings) < len(items) or not all(LOWEST <= rating <= HIGHEST for rating in ratings):
        raise CorpusError("Training needs a rating from 1 to 7 for every item, in a column MEAN.")
    generator = np.random.default_rng(seed)
    found = for_sentences(reader, [Marked(item.text, item.span) for item in items], "mask")
    groups = []
    for (text, (start, end), *_), rating, substitutes in zip(items, ratings, found, strict=True):
        moved = np.clip(rating + generator.uniform(-_JITTER, _JITTER, _SUBSTITUTES), LOWEST, HIGHEST).tolist()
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
