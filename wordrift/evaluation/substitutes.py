"""Substitutes against those that people gave, in the files of SemEval-2007 task 10."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordrift.building import Place, opened_reader
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.text.lemmas import lemma_of
from wordrift.corpus.text.marked import Marked
from wordrift.errors import CorpusError
from wordrift.query.concreteness.items import locate
from wordrift.query.grammar.word_classes import other_words
from wordrift.query.reader import Reader
from wordrift.query.results import Result
from wordrift.query.substitutes import Scored, checked_source, for_sentences, from_mask
from wordrift.stats.correlation import mean


class Instance(NamedTuple):
    sentence: Marked
    lemma: str
    gold: set[str]


@dataclass
class SubstituteScores(Result):
    source: str
    items: int
    precision_at_1: float
    precision_at_1_interval: tuple[float, float]
    precision_at_3: float
    recall_at_10: float
    baseline_precision_at_1: float  # plain mask filling, with the same filters
    ratio: float | None


def evaluate_substitutes(
    data: Place,
    *,
    index: Place | None = None,
    language: str | None = None,
    model: Place | None = None,
    source: str | None = None,
) -> SubstituteScores:
    with opened_reader(index, language, model) as reader:
        return score_substitutes(reader, read_instances(Path(data), reader.language), source)


def read_instances(data: Path, language: str) -> list[Instance]:
    """`data` is a folder with a .preprocessed and a .gold file, or either file."""
    gold = {}
    for source, line in _lines(data, ".gold"):
        if not (entry := re.fullmatch(r"\S.*? (\d+) :::?(.*)", line)):
            raise CorpusError(f'{source} is not like "bright.a 1 :: clever 3;smart 1;".')
        gold[entry[1]] = {word.strip().lower() for word in re.findall(r"([^;]+) \d+", entry[2])}
    instances = []
    for source, line in _lines(data, ".preprocessed"):
        if not (row := re.fullmatch(r"([^\t.]+)[^\t]*\t(\d+)\t(\d+)\t(.+)", line)):
            raise CorpusError(f"{source} is not a word, an id, a position and a sentence, with tabs between.")
        if gold.get(row[2]):
            span, _ = locate(row[4], row[1], int(row[3]), language)
            instances.append(Instance(Marked(row[4], span), row[1], gold[row[2]]))
    if not instances:
        raise CorpusError(f"No sentence in {data} has gold substitutes.")
    return instances


def score_substitutes(reader: Reader, instances: list[Instance], source: str | None) -> SubstituteScores:
    source = checked_source(source or "mask")
    sentences = [instance.sentence for instance in instances]
    hits = _hits(instances, for_sentences(reader, sentences, source), reader.language)
    baseline = _hits(instances, from_mask(reader, sentences, hinted=False), reader.language)[:, 0].mean()
    first = mean(hits[:, 0].astype(float).tolist())
    return SubstituteScores(
        source,
        len(instances),
        first.value,
        (first.low, first.high),
        round(float(hits[:, :3].mean()), 4),
        round(float(np.minimum(hits.sum(1) / [len(instance.gold) for instance in instances], 1).mean()), 4),
        round(float(baseline), 4),
        round(first.value / float(baseline), 2) if baseline else None,
    )


def _hits(instances: list[Instance], rankings: list[Scored], language: str) -> np.ndarray:
    """Whether each of the first ten, or its lemma, is in the gold."""
    hits = np.zeros((len(instances), 10), bool)
    for row, (instance, ranking) in enumerate(zip(instances, rankings, strict=True)):
        for place, (word, _) in enumerate(other_words(ranking, {instance.lemma}, language)[:10]):
            hits[row, place] = word in instance.gold or lemma_of(word, language) in instance.gold
    return hits


def _lines(data: Path, suffix: str) -> list[tuple[str, str]]:
    paths = sorted(data.rglob(f"*{suffix}")) if data.is_dir() else [data.with_suffix(suffix)]
    if len(paths) != 1 or not paths[0].is_file():
        raise CorpusError(f"{data} must come with exactly one {suffix} file.")
    lines = enumerate(CorpusFile.at(paths[0]).lines(), 1)
    return [(f"{paths[0]}, line {number}", line.strip()) for number, line in lines if line.strip()]
