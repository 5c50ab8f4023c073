"""Which words came and went, and which keep company."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from wordrift.query.options import Option, Options
from wordrift.questions.common import TOP, Offset, Period, Top
from wordrift.questions.declare import Topic, question

if TYPE_CHECKING:
    from wordrift.query.lexis.collocates import Collocate
    from wordrift.query.lexis.trends import Trend
    from wordrift.query.results import Listing

_DIVIDING = Option("Compare the time from this period on, or this group, with all the rest.", "LABEL")
_EACH = replace(TOP, help="How many to give for each period or cluster.", served=500)


class LexisQuestions(Topic):
    """Count words"""

    @question("trends", lane="slow", figure=True)
    def trends(
        self,
        *,
        trend: Annotated[Literal["new", "rising", "falling", "lost"] | None, Option("Keep to one kind.")] = None,
        period: Annotated[str | None, _DIVIDING] = None,
        min_count: Annotated[int, Option("Usages that a word needs in all.", low=1, high=100_000)] = 5,
        max_q: Annotated[float, Option("The highest q to list.", low=0, high=1)] = 0.05,
        shuffle_dates: Annotated[bool, Option("Run the control: deal the dates out at random.")] = False,
        limit: Top = None,
        offset: Offset = 0,
        **options: Unpack[Options],
    ) -> "Listing[Trend]":
        """List the words that are new, rising, falling or lost, or a group's key words.

        The test is by document, so one text's obsession is no trend. For key words, give --periods by:COLUMN.
        """
        from wordrift.query.lexis.trends import trends

        scope = replace(self.scope(**options), shuffle_dates=shuffle_dates)
        return trends(scope, trend=trend, period=period, min_count=min_count, max_q=max_q, limit=limit, offset=offset)

    @question("collocates", lane="sample", figure=True)
    def collocates(
        self,
        word: str,
        *,
        window: Annotated[int, Option("Words on a side, within the sentence.", low=1, high=50)] = 5,
        side: Annotated[Literal["both", "left", "right"], Option("Where to look.")] = "both",
        period: Period = None,
        cluster: Annotated[int | None, Option("Keep to this cluster of the word.")] = None,
        by_cluster: Annotated[bool, Option("Give a list for each cluster, and not for each period.")] = False,
        changes: Annotated[bool, Option("Give only those lost and gained between two periods.")] = False,
        min_count: Annotated[int, Option("Times that a collocate must stand there.", low=1, high=100_000)] = 3,
        limit: Annotated[int, _EACH] = 10,
        offset: Offset = 0,
        **options: Unpack[Options],
    ) -> "Listing[Collocate]":
        """List the words that stand near `word` in each period or cluster, by logDice."""
        from wordrift.query.lexis.collocates import collocates

        return collocates(
            self.scope(**options),
            word,
            window=window,
            side=side,
            period=period,
            cluster=cluster,
            by_cluster=by_cluster,
            changes=changes,
            min_count=min_count,
            limit=limit,
            offset=offset,
        )
