"""Search by meaning: from a marked sentence, an indexed usage, or a word's cluster."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from wordrift.compute.arrays import Floats, unit
from wordrift.corpus.text.marked import is_marked, parse_marked, sentence_of
from wordrift.corpus.text.words import word_key
from wordrift.errors import QueryError, UnknownWordError
from wordrift.query.clusters.membership import cluster_core
from wordrift.query.grammar.tags import tag_test
from wordrift.query.lexis.likeness import floors
from wordrift.query.lookup import find, find_some
from wordrift.query.reader import Reader
from wordrift.query.results import Listing, page
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.store.reading.ids import usages_by_id
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usage, Usages

_Finder = Callable[[int], tuple[Usages, Floats]]  # so many of the nearest usages, and their cosines
_ROUNDS = 1000, 5000, 20_000


def neighbours(
    scope: Scope,
    vector: Floats,
    count: int,
    *,
    within: UsageRanges | None = None,
    without: UsageRanges | None = None,
    period: int | None = None,
    exact: bool = False,
    leads: Sequence[str] = (),
) -> tuple[Usages, Floats]:
    """The `count` nearest usages in the scope, best first, and their cosines. Fewer only if no more exist.

    `within` keeps to some usages, such as a word's, and `without` leaves some out.
    `period`, a period's number, goes with a search of the whole scope. `leads` are words that are likely to be near.
    """
    from wordrift.store.reading.neighbours import Sieve, nearest_usages  # FAISS is slow to import

    has_pos = scope.snapshot.kept(tag_test, scope.pos) if scope.pos else None
    sieve = Sieve(scope.timeline.selection, scope.excluded_rows, has_pos, within, without, period)
    return nearest_usages(scope.snapshot, vector, count, sieve, exact, leads)


def starting_point(scope: Scope, query: str | None, usage: str | None, cluster: int | None) -> tuple[str, Floats]:
    """The word that a question starts from, and its vector. Only a marked sentence needs the model."""
    if (query is None) == (usage is None):
        raise QueryError('Give either a query, such as "the [plane] landed", or a --usage id.')
    if cluster is not None and (query is None or is_marked(query)):
        raise QueryError("--cluster goes with a word, not with a sentence or a usage.")
    if query is None:
        found = usages_by_id(scope.snapshot, [str(usage)])
        return found.records()[0].form, found.vectors()[0]
    if sentence := sentence_of(query):
        return sentence.form, Reader.of(scope).embed_marked([sentence])[0]
    try:
        if cluster is None:
            whole = replace(scope, periods=None, where=())  # so that "internet" finds its like in 1850
            usages = plain_sample(whole, find_some(whole, query), 500)
        else:
            usages = cluster_core(scope, query, cluster)
    except QueryError:
        if " " in query.strip() and cluster is None:
            parse_marked(query)  # more likely a sentence that lacks its brackets than a phrase
        raise
    return query, unit(usages.vectors()).mean(0)


def search(
    scope: Scope,
    query: str | None,
    *,
    usage: str | None,
    cluster: int | None,
    words: str,
    sort: str,
    min_similarity: float | None,
    exact: bool,
    limit: int | None,
    offset: int,
) -> Listing[Usage]:
    """Sorted by date, it gives the earliest of all usages that are alike, and not only of the nearest."""
    wanted = page(scope.snapshot.rows if limit is None else limit, offset)
    _ = scope.timeline  # a bad filter fails before the model starts
    word, vector = starting_point(scope, query, usage, cluster)
    nearest = _finder(scope, vector, word, words, exact)
    if sort != "date":
        usages, similarities = nearest(wanted.stop)
        kept = len(usages) if min_similarity is None else np.count_nonzero(similarities >= min_similarity)
        return Listing(_records(scope, usages[:kept][wanted], similarities[:kept][wanted]))
    if min_similarity is None:
        # Of the whole index, so that a filter does not move the floor.
        _, best = _finder(replace(scope, periods=None, where=(), pos=None), vector, word, words, exact)(1)
        min_similarity = round(floors(scope, as_stored=True).below(float(best.max(initial=-1))), 3)
    usages, similarities = _all_above(nearest, min_similarity)
    order = usages.date_order()[wanted]
    notes = [f"Kept to usages with a similarity of {min_similarity} or more. --min-similarity sets another floor."]
    if len(usages) == _ROUNDS[-1]:
        notes.append(f"These are the earliest of the nearest {len(usages):,}. Narrow --periods to find earlier ones.")
    return Listing(_records(scope, usages[order], similarities[order]), total=len(usages), notes=notes)


def _finder(scope: Scope, vector: Floats, word: str, words: str, exact: bool) -> _Finder:
    own = UsageRanges.join(scope.snapshot, [])
    if words != "any":
        with suppress(UnknownWordError):
            own = find(scope if words == "same" else replace(scope, lemma=True, pos=None, exclude_names=False), word)
    within, without = own if words == "same" else None, own if words == "other" else None
    rows, leads = scope.snapshot.rows, [word_key(word)] if words == "any" else []
    return lambda count: neighbours(
        scope, vector, min(count, rows), within=within, without=without, exact=exact, leads=leads
    )


def _all_above(nearest: _Finder, floor: float) -> tuple[Usages, Floats]:
    for count in _ROUNDS:
        usages, similarities = nearest(count)
        if (kept := np.count_nonzero(similarities >= floor)) < count:
            break
    return usages[:kept], similarities[:kept]


def _records(scope: Scope, usages: Usages, similarities: Floats) -> list[Usage]:
    records = usages.records(scope.labels)
    for record, similarity in zip(records, similarities.tolist(), strict=True):
        record.similarity = round(similarity, 4)
    return records
