"""Evaluating substitutes and concreteness, and training a regressor. Neither needs an index."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from wordrift.building import Place
from wordrift.encoder.spec import Spec
from wordrift.encoder.workers import Worker
from wordrift.errors import QueryError
from wordrift.evaluation.concreteness import ConcretenessScores, against_gold, check_gold, folds_by_lemma
from wordrift.evaluation.substitutes import SubstituteScores, read_instances, score_substitutes
from wordrift.index import Index
from wordrift.indexer.request import Request
from wordrift.indexer.settings import new_settings
from wordrift.query.concreteness.capisco.examples import Example, norm_examples, rated_examples
from wordrift.query.concreteness.items import Item, read_items
from wordrift.query.concreteness.norms.combined import load_norms
from wordrift.query.concreteness.sentences import Method, score_items
from wordrift.query.options import Files
from wordrift.query.reader import Reader
from wordrift.training import objectives

FOLDS = 5


def evaluate_substitutes(
    data: Place,
    *,
    index: Place | None = None,
    language: str | None = None,
    model: Place | None = None,
    source: str | None = None,
) -> SubstituteScores:
    with _reader(index, language, model) as reader:
        return score_substitutes(reader, read_instances(Path(data), reader.language), source)


def evaluate_concreteness(
    data: Place,
    *,
    index: Place | None = None,
    language: str | None = None,
    model: Place | None = None,
    norms: Files = (),
    method: str | None = None,
    folds: int = FOLDS,
    seed: int = 0,
    **choices: Any,
) -> ConcretenessScores:
    """The method "transformer" with no `regressor` is trained on the data, and cross-validated by lemma."""
    with _reader(index, language, model) as reader:
        items = read_items(Path(data), reader.language)
        check_gold(items, str(data))
        if method == "transformer" and not choices.get("regressor"):
            scores = _cross_validated(reader, items, norms, folds, seed)
            return against_gold(items, scores, method, [f"Cross-validated by lemma, in {folds} folds."])
        chosen = Method.of(reader.language, method, norms, **choices)
        results = score_items(reader, items, chosen)
        return against_gold(items, [result.score for result in results], chosen.name, results.notes)


def finetune_concreteness(
    data: Sequence[Place],
    out: Place,
    *,
    index: Place | None = None,
    language: str | None = None,
    model: Place | None = None,
    norms: Files = (),
    seed: int = 0,
    **options: Any,
) -> objectives.Report:
    """`data` is files of rated items. An `index` adds its sentences for the words of the `norms`."""
    with _reader(index, language, model) as reader:
        items = [item for path in data for item in read_items(Path(path), reader.language)]
        examples = _from_index(reader, norms)
        examples += [example for group in rated_examples(reader, items, seed) for example in group]
        return _train(reader, examples, Path(out), seed=seed, **options)


@contextmanager
def _reader(index: Place | None, language: str | None, model: Place | None) -> Iterator[Reader]:
    """The index's model and language, unless others are named."""
    if index is None:
        settings, _ = new_settings(Request(language=language, model=None if model is None else str(model)))
        with closing(Worker()) as worker:
            yield Reader(worker, Spec(settings.model, settings.revision), settings.language)
        return
    with Index(index) as opened:
        reader = Reader.of(opened.scope())
        if model is not None:
            raise QueryError("An index has its own model. Give --index or --model, not both.")
        if language is not None and language.lower()[:2] != reader.language[:2]:
            raise QueryError(f'{index} is in the language "{reader.language}", not "{language}". Leave out --index.')
        yield reader


def _from_index(reader: Reader, norms: Files) -> list[Example]:
    return [] if reader.scope is None else norm_examples(reader.scope, load_norms(norms, reader.language))


def _train(reader: Reader, examples: list[Example], out: Path, **options: Any) -> objectives.Report:
    options |= {"objective": "concreteness", "model": reader.spec.model, "language": reader.language}
    return reader.worker.run(objectives.finetune, examples, out, **options)


def _cross_validated(reader: Reader, items: list[Item], norms: Files, count: int, seed: int) -> list[float]:
    if count < 2:
        raise QueryError("--folds must be 2 or more.")
    folds, scores = folds_by_lemma(items, count), [0.0] * len(items)
    shared, groups = _from_index(reader, norms), rated_examples(reader, items, seed)
    for fold in range(count):
        held = [number for number, own in enumerate(folds) if own == fold]
        # One sentence may be rated for two targets.
        unseen = {items[number].text for number in held}
        rated = [example for group in groups if group[0][0] not in unseen for example in group]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            _train(reader, shared + rated, folder := Path(scratch) / "regressor", seed=seed)
            results = score_items(reader, [items[n] for n in held], Method.of(reader.language, regressor=folder))
        for number, result in zip(held, results, strict=True):
            scores[number] = result.score
    return scores
