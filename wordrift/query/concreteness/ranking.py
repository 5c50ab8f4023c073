"""Which words grew more concrete or more abstract."""

from dataclasses import dataclass

import numpy as np

from wordrift.errors import TooFewUsagesError
from wordrift.query.change.drift import check_least, significant
from wordrift.query.change.rank import DISCOVERY, candidate_hits, candidates
from wordrift.query.concreteness.norms.combined import Files, load_norms
from wordrift.query.concreteness.stored import coverage, stored_scores
from wordrift.query.concreteness.words import mean_variance
from wordrift.query.results import Listing, page
from wordrift.query.scope import Scope
from wordrift.query.word_classes import is_function_word, is_word
from wordrift.stats.evidence import false_discovery_rates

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


def rank_by_concreteness(scope: Scope, files: Files, least: int, limit: int | None, offset: int) -> Listing[Shift]:
    """As `rank` orders drift: words with q < 0.05 by the size of their shift, then the rest by evidence."""
    from scipy.special import stdtr

    check_least(least)
    wanted, norms = page(limit, offset), load_norms(files, scope.language)
    score, rows = stored_scores(scope, norms), []
    for word in candidates(scope, least):
        if is_function_word(scope, word) or not all(map(is_word, word.split())):
            continue
        hits = candidate_hits(scope, word)
        counts = hits.counts(len(scope.labels))
        if len(periods := np.flatnonzero(counts >= least).tolist()) < 2:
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
    if not rows:
        raise TooFewUsagesError(
            f"No word has {least} usages in each of two periods. Try other --periods or a lower --min-count."
        )
    for row, q in zip(rows, false_discovery_rates(np.array([row.p for row in rows])).tolist(), strict=True):
        row.p, row.q = significant(row.p), significant(q)
    rows.sort(key=lambda row: (0 if row.q < DISCOVERY else row.p, -abs(row.score), row.word))
    for place, row in enumerate(rows, 1):
        row.rank = place
    usual = f"The median word shifted by {np.median([row.score for row in rows]):+.2f}."
    notes = [*scope.timeline.notes, *norms.notes, *coverage(scope, norms)[1], usual]
    return Listing(rows[wanted], total=len(rows), notes=notes)
