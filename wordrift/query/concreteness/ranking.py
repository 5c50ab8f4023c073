"""Which words grew more concrete or more abstract."""

from dataclasses import dataclass

import numpy as np

from wordrift.query.change.discoveries import candidate_hits, candidates, ranked
from wordrift.query.concreteness.norms.combined import load_norms
from wordrift.query.concreteness.stored import coverage, stored_scores
from wordrift.query.concreteness.words import mean_variance
from wordrift.query.options import Files
from wordrift.query.results import Listing
from wordrift.query.scope import Scope
from wordrift.query.word_classes import is_function_word, is_word

_MOST_USAGES = 1000  # a period


@dataclass
class Shift:
    word: str
    score: float  # the later mean less the earlier
    direction: str  # "concrete" or "abstract"
    earlier: str
    later: str
    concreteness_earlier: float
    concreteness_later: float
    usages_earlier: int
    usages_later: int
    p: float
    q: float = 1.0
    rank: int = 0


def rank_by_concreteness(scope: Scope, files: Files, min_count: int, wanted: slice) -> Listing[Shift]:
    """As `rank` orders drift: words with q < 0.05 by the size of their shift, then the rest by evidence."""
    from scipy.special import stdtr

    norms = load_norms(files, scope.language)
    score, rows = stored_scores(scope, norms), []
    for word in candidates(scope, min_count):
        if is_function_word(scope, word) or not all(map(is_word, word.split())):
            continue
        hits = candidate_hits(scope, word)
        counts = hits.counts(len(scope.labels))
        if len(periods := np.flatnonzero(counts >= min_count).tolist()) < 2:
            continue
        ends = [periods[0], periods[-1]]
        sides = [hits.draw([period], _MOST_USAGES, scope.seed) for period in ends]
        scores = [score(side) for side in sides]
        before, after = (round(float(own.mean()), 4) for own in scores)
        variances, units = zip(*(mean_variance(scope, *pair) for pair in zip(sides, scores, strict=True)), strict=True)
        # The smaller side's degrees of freedom are the cautious choice; one document is no evidence.
        t = abs(after - before) / (sum(variances) + 1e-6) ** 0.5
        p = float(2 * stdtr(min(units) - 1, -t)) if min(units) > 1 else 1.0
        direction = "concrete" if after > before else "abstract"
        names, sizes = [scope.labels[period] for period in ends], counts[ends].tolist()
        rows.append(
            Shift(word, round(after - before, 4), direction, names[0], names[1], before, after, sizes[0], sizes[1], p)
        )
    rows = ranked(rows, min_count, size=lambda row: abs(row.score), strength=lambda row: abs(row.score))
    usual = f"The median word shifted by {np.median([row.score for row in rows]):+.2f}."
    notes = [*scope.timeline.notes, *norms.notes, *coverage(scope, norms)[1], usual]
    return Listing(rows[wanted], total=len(rows), notes=notes)
