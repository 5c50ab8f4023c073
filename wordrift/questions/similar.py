"""Usages and words that are like a given one."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from wordrift.errors import QueryError
from wordrift.query.options import SOURCES, Option, Options
from wordrift.questions.common import TOP, Offset, Period
from wordrift.questions.declare import Topic, question

if TYPE_CHECKING:
    from wordrift.query.lexis.replacements import Replacement, Similarity
    from wordrift.query.results import Listing
    from wordrift.query.substitutes import Substitute
    from wordrift.store.reading.usages import Usage

_SOURCE = Option(
    "Neighbours in the index, the model's mask, or both.",
    choices=SOURCES,
    unset="index for a word, both for a sentence",
)
_FLOOR = Option("Leave out usages less alike than this.", low=-1, high=1, unset="none, but by date the index's own")
_HOW_MANY = replace(TOP, help="How many to give; with --over-time, for each period.")


class SimilarityQuestions(Topic):
    """Find what is similar"""

    @question("search", lane="model")
    def search(
        self,
        query: str | None = None,
        *,
        usage: Annotated[str | None, Option("Start from an indexed usage.", "ID")] = None,
        cluster: Annotated[int | None, Option("Start from this cluster of the word.")] = None,
        words: Annotated[Literal["any", "same", "other"], Option("Keep to the same word, or to others.")] = "any",
        sort: Annotated[Literal["similarity", "date"], Option("Nearest or earliest first.")] = "similarity",
        min_similarity: Annotated[float | None, _FLOOR] = None,
        exact: Annotated[bool, Option("Compare with every usage, however large the index.")] = False,
        limit: Annotated[int, TOP] = 20,
        offset: Offset = 0,
        **options: Unpack[Options],
    ) -> "Listing[Usage]":
        """Find usages by meaning: `query` is "the [plane] landed", or a word."""
        from wordrift.query.search import search

        return search(
            self.scope(**options),
            query,
            usage=usage,
            cluster=cluster,
            words=words,
            sort=sort,
            min_similarity=min_similarity,
            exact=exact,
            limit=limit,
            offset=offset,
        )

    @question("substitutes", lane="model", figure=True)
    def substitutes(
        self,
        query: str,
        *,
        cluster: Annotated[int | None, Option("Keep to this cluster of the word.")] = None,
        period: Period = None,
        over_time: Annotated[bool, Option("Give the words that carried this meaning in each period.")] = False,
        versus: Annotated[str | None, Option("Give its similarity to this word in each period.", "WORD")] = None,
        source: Annotated[str | None, _SOURCE] = None,
        limit: Annotated[int | None, _HOW_MANY] = 10,
        offset: Offset = 0,
        **options: Unpack[Options],
    ) -> "Listing[Substitute] | Listing[Replacement] | Listing[Similarity]":
        """List words that could stand in for `query`, or that took its place over time.

        `query` is a word, or "the [plane] landed". With --over-time, --period chooses the meaning to follow.
        """
        from wordrift.query.lexis.replacements import replacements, similarity
        from wordrift.query.results import page
        from wordrift.query.substitutes import substitutes

        scope = self.scope(**options)
        if (over_time or versus is not None) and source not in (None, "index"):
            raise QueryError(f"--over-time and --versus read the index, and cannot take --source {source}.")
        if over_time and versus is not None:
            raise QueryError("Give --over-time or --versus, not both.")
        if versus is not None:
            return similarity(scope, query, versus, cluster, period)
        if over_time:
            return replacements(scope, query, cluster, period, page(limit, offset))
        return substitutes(scope, query, cluster, period, source, limit, offset)
