"""Usages and words that are like a given one."""

from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from wordrift.query.options import SOURCES, Option, Options
from wordrift.questions.common import TOP, Offset, Period, Top
from wordrift.questions.declare import Topic, question

if TYPE_CHECKING:
    from wordrift.query.results import Listing
    from wordrift.query.substitutes import Substitute
    from wordrift.store.reading.usages import Usage

_SOURCE = Option(
    "Neighbours in the index, the model's mask, or both.",
    choices=SOURCES,
    unset="index for a word, both for a sentence",
)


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
        sort: Annotated[Literal["similarity", "date"], Option("Order of the nearest usages.")] = "similarity",
        exact: Annotated[bool, Option("Compare with every usage, however large the index.")] = False,
        limit: Annotated[int, TOP] = 20,
        offset: Offset = 0,
        **options: Unpack[Options],
    ) -> "Listing[Usage]":
        """Find usages by meaning: `query` is "the [plane] landed", or a word."""
        from wordrift.query.search import search

        return search(self.scope(**options), query, usage, cluster, words, sort, exact, limit, offset)

    @question("substitutes", lane="model")
    def substitutes(
        self,
        query: str,
        *,
        cluster: Annotated[int | None, Option("Keep to this cluster of the word.")] = None,
        period: Period = None,
        source: Annotated[str | None, _SOURCE] = None,
        limit: Top = 10,
        offset: Offset = 0,
        **options: Unpack[Options],
    ) -> "Listing[Substitute]":
        """List words that could stand in for `query`: a word, or "the [plane] landed"."""
        from wordrift.query.substitutes import substitutes

        return substitutes(self.scope(**options), query, cluster, period, source, limit, offset)
