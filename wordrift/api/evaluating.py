"""Scoring wordrift against gold data."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordrift.building import Place, build, split_reading
from wordrift.corpus.formats.wug import wug_uses
from wordrift.corpus.model import Document
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.stream import Sources, read
from wordrift.errors import QueryError, StoreError
from wordrift.evaluation import wug_index
from wordrift.evaluation.change import ChangeScores, WugGold, against_table, against_wug, read_gold_table
from wordrift.evaluation.planted_change import PlantedScores, score_planted
from wordrift.evaluation.planted_corpus import plant
from wordrift.index import Index
from wordrift.indexer.request import Request
from wordrift.indexer.settings import check_fits
from wordrift.indexer.spool import part_digest
from wordrift.query.change.methods import drift_method
from wordrift.query.options import MIN_COUNT
from wordrift.questions import QUESTIONS
from wordrift.store.manifest import MANIFEST


def evaluate_change(
    data: Place,
    *,
    index: Place | None = None,
    method: str | None = None,
    k: int | None = None,
    periods: str | None = None,
    lemma: bool = False,
    min_count: int = MIN_COUNT,
    seed: int = 0,
    **building: Any,
) -> ChangeScores:
    """`data` is a WUG folder, or a table of words and ratings to look up in `index`."""
    for name, value in {"k": k, "min_count": min_count}.items():
        QUESTIONS["drift"].parameters[name].option.check(name, value)
    measure, path = drift_method(method, k), Path(data)
    if not path.is_dir():
        if index is None:
            raise QueryError("A gold table needs the --index of its corpus.")
        scope = Index(index).scope(periods=periods, lemma=lemma, seed=seed)
        return against_table(scope, read_gold_table(path), measure, min_count)
    uses = list(wug_uses(path))
    gold = WugGold.read(path, uses)
    with _indexed(list(wug_index.documents(uses, building.get("language") or "en")), index, building) as opened:
        return against_wug(opened.scope(periods="by:period", seed=seed), uses, gold, measure)


def evaluate_planted(
    corpus: Sources,
    *,
    index: Place | None = None,
    size: int = 600_000,
    targets: int = 30,
    seed: int = 0,
    **options: Any,
) -> PlantedScores:
    """Give `size` words of a corpus random dates, plant a foreign use in some nouns, index, and rank."""
    if targets < 1:
        raise QueryError("--targets must be 1 or more.")
    reading, building = split_reading(options)
    planted = plant(read(corpus, reading, lambda _: None), building.get("language") or "en", size, targets, seed)
    with _indexed(planted.documents, index, building) as opened:
        return score_planted(opened.scope(seed=seed), planted.donors)


@contextmanager
def _indexed(documents: list[Document], keep: Place | None, building: dict[str, Any]) -> Iterator[Index]:
    """An index that is already at `keep` is used, but only if it holds these very documents."""
    if keep is not None and (Path(keep) / MANIFEST).exists():
        opened = Index(keep)
        snapshot = opened.scope().snapshot
        check_fits(Request(**building), snapshot.settings, snapshot.manifest.files, str(keep), "Use another --index.")
        held = set(opened.scope().documents.digests.tolist())
        if held != {part_digest(part) for part in read(documents, ReadOptions(), lambda _: None)}:
            raise StoreError(f"{keep} is an index of other text. Give --index a new path, or leave it out.")
        yield opened
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        yield build(documents, keep or Path(scratch) / "index", **building)
