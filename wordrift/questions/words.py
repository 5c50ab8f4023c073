"""The corpus, its words and their usages."""

from typing import TYPE_CHECKING, Annotated, Any, Unpack

from wordrift.query.options import Options
from wordrift.questions.common import LIMIT, Limit, Offset, Period
from wordrift.questions.declare import Topic, checked, question

if TYPE_CHECKING:
    from wordrift.compute.arrays import Floats
    from wordrift.query.audit import Info
    from wordrift.query.concordance import Frequency, WordCount
    from wordrift.query.results import Listing
    from wordrift.store.reading.usages import Usage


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
        self, word: str, *, period: Period = None, limit: Limit = None, offset: Offset = 0, **options: Unpack[Options]
    ) -> "Listing[Usage]":
        """List every usage of `word` in its sentence, by date.

        Here and elsewhere, `word` may be a phrase ("civil service") or a set of spellings (shew,show).
        """
        from wordrift.query.concordance import usages

        return usages(self.scope(**options), word, period, limit, offset)

    @checked
    def vectors(self, word: str, *, limit: Limit = None, **options: Unpack[Options]) -> "Floats":
        """A row for each of `usages`, in the same order."""
        from wordrift.query.concordance import vectors

        return vectors(self.scope(**options), word, limit)

    @question("frequency", lane="quick", figure=True)
    def frequency(self, word: str, **options: Unpack[Options]) -> "Listing[Frequency]":
        """Count `word` in each period, and per million words."""
        from wordrift.query.concordance import frequency

        return frequency(self.scope(**options), word)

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
