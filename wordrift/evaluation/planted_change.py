"""How well the ranking finds planted change, and how little it finds where there is none."""

from dataclasses import dataclass, replace
from typing import Any

from wordrift.building import Place, split_reading
from wordrift.corpus.stream import Sources, read
from wordrift.errors import QueryError
from wordrift.evaluation.kept_index import indexed
from wordrift.evaluation.planted_corpus import EARLIER, LATER, plant
from wordrift.query.change.discoveries import DISCOVERY
from wordrift.query.change.measuring.methods import drift_method
from wordrift.query.change.rank import ranking
from wordrift.query.results import Result
from wordrift.query.scope import Scope

TOP = 50


@dataclass
class PlantedScores(Result):
    words_ranked: int
    planted: int
    in_top_50: int
    recall: float
    recall_interval: list[float]
    discovered: int  # planted words with q < 0.05
    false_discoveries: int
    false_words: list[str]
    missed: list[str]
    shuffled_below_5_percent: float  # the share of words with p < 0.05 when the dates are shuffled
    shuffled_discoveries: int
    donors: dict[str, str]
    onsets: dict[str, int]  # the year in which each change began, if the corpus has many decades
    dated_within_a_decade: (
        float | None
    )  # the share of planted words whose turning point is their decade or the next to it


def evaluate_planted(
    corpus: Sources,
    *,
    index: Place | None = None,
    size: int = 600_000,
    targets: int = 30,
    decades: int | None = None,
    seed: int = 0,
    **options: Any,
) -> PlantedScores:
    """Give `size` words of a corpus random dates, plant a foreign use in some nouns, index, and rank."""
    if targets < 1:
        raise QueryError("--targets must be 1 or more.")
    if decades is not None and not 2 <= decades <= 100:
        raise QueryError("--decades must be from 2 to 100.")
    reading, building = split_reading(options)
    documents = read(corpus, reading, lambda _: None)
    planted = plant(documents, building.get("language"), size, targets, seed, decades)
    with indexed(planted.documents, index, building) as opened:
        return score_planted(
            opened.scope(periods="decade" if decades else f"{EARLIER},{LATER}", seed=seed),
            planted.donors,
            planted.onsets if decades else {},
        )


def score_planted(scope: Scope, donors: dict[str, str], onsets: dict[str, int]) -> PlantedScores:
    """A donor lost usages, so it counts neither as found nor as false."""
    from scipy.stats import binomtest

    targets, givers = {word.lower() for word in donors}, {word.lower() for word in donors.values()}
    real, shuffled = (ranking(each, drift_method()).words for each in (scope, replace(scope, shuffle_dates=True)))
    turns = {row.word: int(row.turning_point.removesuffix("s")) for row in real if row.turning_point}
    dated = [word.lower() in turns and abs(turns[word.lower()] - onset) <= 10 for word, onset in onsets.items()]
    found = targets & {row.word for row in real[:TOP]}
    discoveries = {row.word for row in real if row.q < DISCOVERY}
    false = sorted(discoveries - targets - givers)
    return PlantedScores(
        len(real),
        len(targets),
        len(found),
        round(len(found) / len(targets), 4),
        [round(float(end), 4) for end in binomtest(len(found), len(targets)).proportion_ci()],
        len(discoveries & targets),
        len(false),
        false,
        sorted(targets - found),
        round(sum(row.p < 0.05 for row in shuffled) / len(shuffled), 4),
        sum(row.q < DISCOVERY for row in shuffled),
        donors,
        onsets,
        round(sum(dated) / len(dated), 4) if dated else None,
    )
