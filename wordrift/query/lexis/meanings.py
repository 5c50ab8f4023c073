"""Which usages a question means by a word, one of its clusters, or the word in one period."""

import re
from dataclasses import replace

import numpy as np

from wordrift.errors import TooFewUsagesError, counted
from wordrift.query.clusters.membership import cluster_usages
from wordrift.query.lookup import coverage_notes, find, find_some
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

_SAMPLE = 500


def hits_meant(scope: Scope, word: str, cluster: int | None, period: str | None) -> UsageRanges:
    """Those within the filters, which may be none."""
    hits = find(scope, word) if cluster is None else UsageRanges.of(cluster_usages(scope, word, cluster))
    return hits if period is None else hits.where(np.equal(hits.periods, scope.period_number(period)))


def some_hits_meant(scope: Scope, word: str, cluster: int | None, period: str | None) -> UsageRanges:
    if cluster is None:
        return find_some(scope, word, period)
    if not (hits := hits_meant(scope, word, cluster, period)).total:
        raise TooFewUsagesError(f'Cluster {cluster} of "{word}" has no usage within these periods and filters.')
    return hits


def usages_meant(scope: Scope, word: str, cluster: int | None, period: str | None) -> tuple[Usages, list[str]]:
    """A sample in random order, and notes. Where the word is not used, it means what it does elsewhere."""
    if (hits := hits_meant(scope, word, cluster, period)).total:
        return plain_sample(scope, hits, _SAMPLE), coverage_notes(scope, word)
    whole = replace(scope, periods=None, where=())
    hits = some_hits_meant(whole, word, cluster, None)
    named = f'"{word}"' if cluster is None else f'Cluster {cluster} of "{word}"'
    place = period or "these periods and filters"
    note = (
        f"{named} has no usage in {place}, so its meaning is taken from its {counted(hits.total, 'usage')} elsewhere."
    )
    return plain_sample(whole, hits, _SAMPLE), [note, *coverage_notes(whole, word)]


def own_forms(query: str, usages: Usages) -> set[str]:
    """The words that are no substitutes for these usages, being the query itself."""
    return {*usages.forms, *re.findall(r"[^,\s]+", query)}
