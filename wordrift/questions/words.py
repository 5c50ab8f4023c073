"""The corpus, its words and their usages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from wordrift.errors import QueryError
from wordrift.query.options import Option, Options
from wordrift.questions.common import LIMIT, Limit, Offset, Period
from wordrift.questions.declare import Topic, checked, question

if TYPE_CHECKING:
    from wordrift.compute.arrays import Floats
    from wordrift.query.audit import Info
    from wordrift.query.concordance import Frequency, UsageInContext, WordCount
    from wordrift.query.results import Listing
    from wordrift.store.reading.usages import Usage

_SORT = Option("From the earliest or the latest, by the words on the left or right, or at random.")


class WordQuestions(Topic):
    """Look words up"""

    @question("info", lane="quick", figure=True)
    def info(self, **options: Unpack[Options]) -> "Info":
        """Show what an index holds in each period, and any imbalance that could pass for change."""
        from wordrift.query.audit import info

        scope = self.scope(**options)
        return info(scope.snapshot, scope.timeline)

    @question("words", lane="quick")
    def words(self, prefix: str = "", *, limit: Annotated[int, LIMIT] = 20) -> "Listing[WordCount]":
        """List the most frequent words that start with `prefix`."""
        from wordrift.query.concordance import words

        return words(self.scope(), prefix, limit)

    @question("usages", lane="quick")
    def usages(
        self,
        word: str | None = None,
        *,
        usage: Annotated[str | None, Option("Open this usage in its document, in place of a word.", "ID")] = None,
        period: Period = None,
        sort: Annotated[Literal["date", "newest", "left", "right", "random"], _SORT] = "date",
        context: Annotated[int | None, Option("Add so many sentences on each side.", "N", low=0, served=20)] = None,
        limit: Limit = None,
        offset: Offset = 0,
        **options: Unpack[Options],
    ) -> "Listing[Usage] | Listing[UsageInContext]":
        """List every usage of `word` in its sentence, or open one in its document.

        Here and elsewhere, `word` may be a phrase ("civil service"), a set of spellings (shew,show) or a
        wildcard (plant*).
        """
        from wordrift.query.concordance import in_document, usages
        from wordrift.query.results import page

        if word is not None and usage is None:
            return usages(self.scope(**options), word, period, sort, context, page(limit, offset))
        if usage is not None and word is None:
            return in_document(self.scope(**options), usage, context)
        raise QueryError("Give either a word or a --usage id.")

    @checked
    def vectors(self, word: str, *, limit: Limit = None, **options: Unpack[Options]) -> "Floats":
        """A row for each of `usages`, in the same order."""
        from wordrift.query.concordance import vectors

        return vectors(self.scope(**options), word, limit)

    @question("frequency", lane="quick", figure=True)
    def frequency(
        self,
        word: Annotated[str | Sequence[str], Option(metavar="WORD...")],
        *,
        cluster: Annotated[int | None, Option("Count only this cluster, as `clusters` numbers it.")] = None,
        **options: Unpack[Options],
    ) -> "Listing[Frequency]":
        """Count one `word` or several in each period, and per million words."""
        from wordrift.query.concordance import frequencies

        words = [word] if isinstance(word, str) else list(dict.fromkeys(word))
        if cluster is None:
            return frequencies(self.scope(**options), words)
        if len(words) != 1:
            raise QueryError("--cluster goes with one word.")
        from wordrift.query.clusters.listings import cluster_frequency

        return cluster_frequency(self.scope(**options), words[0], cluster)

    @question("outliers", lane="sample")
    def outliers(
        self, word: str, *, limit: Limit = 20, offset: Offset = 0, **options: Unpack[Options]
    ) -> "Listing[Usage]":
        """Show the usages of `word` that are least like any other."""
        from wordrift.query.concordance import outliers

        return outliers(self.scope(**options), word, limit, offset)

    @question("sql", lane=None)
    def sql(self, query: str) -> "Listing[dict[str, Any]]":
        """Run SQL over the views `occurrences`, `excluded` and `documents`."""
        from wordrift.query.results import Listing
        from wordrift.store.reading.sql import run_sql

        scope = self.scope()
        rows, notes = run_sql(scope.snapshot, scope.excluded_rows, query)
        return Listing(rows, notes=notes)
