"""The words that stand near a word, in each period or each cluster, by logDice."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from wordrift.compute.arrays import lowest
from wordrift.errors import QueryError, TooFewUsagesError, counted
from wordrift.query.clusters.membership import word_model
from wordrift.query.lexis.counts import period_tallies, text_of
from wordrift.query.lexis.meanings import some_hits_meant
from wordrift.query.lookup import coverage_notes, word_list_notes
from wordrift.query.results import Listing, page
from wordrift.query.scope import Scope
from wordrift.stats.collocation import is_missed, log_dice
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.running_text import Tally

Side = Literal["both", "left", "right"]
Change = Literal["lost", "gained"]
_UNEVEN = 3  # times the usages


@dataclass
class Collocate:
    word: str
    period: str | None  # none for a cluster over all periods
    score: float  # logDice
    together: int  # how often it stands in the window
    usages: int  # all of its own in the period
    cluster: int | None = None
    change: Change | None = None
    together_other: int | None = None  # in the other period of a change


class _Group(NamedTuple):
    period: str | None
    cluster: int | None
    hits: UsageRanges
    everywhere: list[Tally]  # all words of its periods, near or not


def collocates(
    scope: Scope,
    word: str,
    *,
    window: int,
    side: Side,
    period: str | None,
    cluster: int | None,
    by_cluster: bool,
    changes: bool,
    min_count: int,
    limit: int | None,
    offset: int,
) -> Listing[Collocate]:
    """`limit` and `offset` cut the list of each period or cluster."""
    if changes and (len(scope.labels) != 2 or period is not None):
        raise QueryError("--changes compares two periods. Name them, as in --periods 1810-1860,1960-2010.")
    if by_cluster and (changes or cluster is not None):
        raise QueryError("--by-cluster gives every cluster over all periods, so it takes no --cluster or --changes.")
    wanted, hits = page(limit, offset), some_hits_meant(scope, word, cluster, period)
    # These options choose the word's usages, and say nothing of its neighbours.
    around = replace(scope, pos=None, case_sensitive=False, exclude_names=False)
    text = text_of(around)
    tallies = period_tallies(around, text)
    groups = (
        _by_cluster(scope, word, hits, tallies, period) if by_cluster else _by_period(scope, hits, tallies, cluster)
    )
    if changes and len(groups) < 2:
        raise TooFewUsagesError(f'"{word}" has no usage in one of the two periods, so there is nothing to compare.')
    near = [text.around(group.hits, window * (side != "right"), window * (side != "left")) for group in groups]
    own, rows, total = text.entries_of(hits), [], 0
    for number, (group, tally) in enumerate(zip(groups, near, strict=True)):
        tally = tally.where((tally.counts >= min_count) & ~np.isin(tally.entries, own))
        if changes:
            there = near[1 - number].of(tally.entries)
            kept = is_missed(tally.counts, group.hits.total, there, groups[1 - number].hits.total)
            tally, there = tally.where(kept), there[kept]
        usages = np.sum([each.of(tally.entries) for each in group.everywhere], 0)
        scores = log_dice(tally.counts, group.hits.total, usages)
        for place in lowest(-scores, wanted.stop)[wanted].tolist():
            figures = round(float(scores[place]), 4), int(tally.counts[place]), int(usages[place])
            rows.append(Collocate(text.names[tally.entries[place]], group.period, *figures, group.cluster))
            if changes:
                rows[-1].change, rows[-1].together_other = "gained" if number else "lost", int(there[place])
        total += len(scores)
    notes = coverage_notes(scope, word) + scope.timeline.notes
    notes += word_list_notes(scope, "a collocate's own usages are too few and its logDice too high")
    if changes:
        few, many = sorted(groups, key=lambda group: group.hits.total)
        if few.hits.total * _UNEVEN < many.hits.total:
            notes.append(
                f'{few.period} has {counted(few.hits.total, "usage")} of "{word}" against {many.hits.total:,}, '
                "so a collocate may be missing there by chance."
            )
    elif not total and min_count > 1:
        notes.append(
            f'No word stands near "{word}" {min_count} times in a period. Try wider --periods or --min-count 1.'
        )
    return Listing(rows, total=total, notes=notes)


def _by_period(scope: Scope, hits: UsageRanges, tallies: list[Tally], cluster: int | None) -> list[_Group]:
    numbers = np.flatnonzero(hits.counts(len(tallies))).tolist()
    return [_Group(scope.labels[n], cluster, hits.where(hits.periods == n), [tallies[n]]) for n in numbers]


def _by_cluster(scope: Scope, word: str, hits: UsageRanges, tallies: list[Tally], period: str | None) -> list[_Group]:
    usages = hits.where(hits.periods >= 0).all()
    clusters = word_model(scope, word).place(usages).clusters
    everywhere = tallies if period is None else [tallies[scope.period_number(period)]]
    numbers = np.unique(clusters).tolist()
    return [_Group(period, number, UsageRanges.of(usages[clusters == number]), everywhere) for number in numbers]
