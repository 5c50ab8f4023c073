"""Search by meaning: from a marked sentence, an indexed usage, or a word's cluster."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from wordrift.compute.arrays import Floats, unit
from wordrift.corpus.text.marked import is_marked, parse_marked, sentence_of
from wordrift.errors import QueryError, UnknownWordError
from wordrift.query.clusters.clustering import cluster_core
from wordrift.query.lookup import find, find_some
from wordrift.query.reader import Reader
from wordrift.query.results import Listing, page
from wordrift.query.sampling import plain_sample
from wordrift.query.scope import Scope
from wordrift.query.tags import tag_test
from wordrift.store.reading.ids import usages_by_id
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usage, Usages


def neighbours(
    scope: Scope,
    vector: Floats,
    count: int,
    *,
    within: UsageRanges | None = None,
    without: UsageRanges | None = None,
    period: int | None = None,
    exact: bool = False,
) -> tuple[Usages, Floats]:
    """The `count` nearest usages in the scope, best first, and their cosines. Fewer only if no more exist.

    `within` keeps to some usages, such as a word's, and `without` leaves some out.
    `period`, a period's number, goes with a search of the whole scope.
    """
    from wordrift.store.reading.neighbours import Sieve, nearest_usages  # FAISS is slow to import

    has_pos = scope.snapshot.kept(tag_test, scope.pos) if scope.pos else None
    sieve = Sieve(scope.timeline.selection, scope.excluded_rows, has_pos, within, without, period)
    return nearest_usages(scope.snapshot, vector, count, sieve, exact)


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
    usage: str | None,
    cluster: int | None,
    words: str,
    sort: str,
    exact: bool,
    limit: int | None,
    offset: int,
) -> Listing[Usage]:
    """Sorted by date, it gives the `limit` nearest, earliest first."""
    wanted = page(scope.snapshot.rows if limit is None else limit, offset)
    _ = scope.timeline  # a bad filter fails before the model starts
    word, vector = starting_point(scope, query, usage, cluster)
    own = UsageRanges.join(scope.snapshot, [])
    if words != "any":
        with suppress(UnknownWordError):
            own = find(scope if words == "same" else replace(scope, lemma=True, pos=None, exclude_names=False), word)
    usages, similarities = neighbours(
        scope,
        vector,
        min(wanted.stop, scope.snapshot.rows),
        within=own if words == "same" else None,
        without=own if words == "other" else None,
        exact=exact,
    )
    usages, similarities = usages[wanted], similarities[wanted]
    order = usages.date_order() if sort == "date" else np.arange(len(usages))
    records = usages[order].records(scope.labels)
    for record, similarity in zip(records, similarities[order].tolist(), strict=True):
        record.similarity = round(similarity, 4)
    return Listing(records)
