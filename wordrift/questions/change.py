"""How much a word changed, and which words did."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack, cast

from wordrift.errors import QueryError
from wordrift.query.options import KINDS, MIN_COUNT, SCREENS, Option, Options
from wordrift.questions.common import DriftMethod, K, MinCount, Norms, Offset, Top
from wordrift.questions.declare import Topic, question

if TYPE_CHECKING:
    from wordrift.query.change.drift import Drift
    from wordrift.query.change.rank import Ranked
    from wordrift.query.change.summary import Summary
    from wordrift.query.concreteness.ranking import Shift
    from wordrift.query.results import Listing

Brief = Annotated[bool, Option("Leave out the interval, the series and the percentile.")]
Kinds = Annotated[
    str | Sequence[str], Option(f"Keep to one kind of change: {', '.join(KINDS)}. May be repeated.", "KIND")
]
Sort = Annotated[
    Literal["rank", "word", "score", "q", "usages_earlier", "usages_later"], Option("The column to sort by.")
]
_KEEP = 0.1


class ChangeQuestions(Topic):
    """Measure change"""

    @question("drift", lane="drift", figure=True)
    def drifts(
        self,
        words: Annotated[Sequence[str], Option(metavar="WORD...", alias="word")],
        *,
        method: DriftMethod = None,
        k: K = None,
        min_count: MinCount = MIN_COUNT,
        brief: Brief = False,
        **options: Unpack[Options],
    ) -> "Listing[Drift]":
        """Measure how much `words` changed, and when.

        Among several, one that cannot be scored gets a reason and no score.
        """
        from wordrift.query.change.drift import drifts
        from wordrift.query.change.measuring.methods import drift_method

        listed = [words] if isinstance(words, str) else words
        return drifts(self.scope(**options), listed, drift_method(method, k), min_count, brief)

    def drift(
        self,
        word: str,
        *,
        method: DriftMethod = None,
        k: K = None,
        min_count: MinCount = MIN_COUNT,
        brief: Brief = False,
        **options: Unpack[Options],
    ) -> "Drift":
        """How much one word changed, with its interval, p-value and series."""
        return self.drifts([word], method=method, k=k, min_count=min_count, brief=brief, **options)[0]

    @question("summary", lane="drift")
    def summary(
        self,
        word: str,
        *,
        method: DriftMethod = None,
        k: K = None,
        min_count: MinCount = MIN_COUNT,
        **options: Unpack[Options],
    ) -> "Summary":
        """Say in one sentence whether `word` changed, when, from what to what, and how sure that is."""
        from wordrift.query.change.measuring.methods import drift_method
        from wordrift.query.change.summary import summary

        return summary(self.scope(**options), word, drift_method(method, k), min_count)

    @question("rank", lane="slow", figure=True)
    def rank(
        self,
        *,
        limit: Top = None,
        offset: Offset = 0,
        kind: Kinds = (),
        sort: Sort = "rank",
        descending: Annotated[bool, Option("Sort from high to low.")] = False,
        method: DriftMethod = None,
        k: K = None,
        min_count: MinCount = MIN_COUNT,
        screen: Annotated[str | None, Option("Screen with this measure first.", choices=SCREENS)] = None,
        keep: Annotated[float, Option("Fraction of the vocabulary that a screen keeps.")] = _KEEP,
        shuffle_dates: Annotated[bool, Option("Run the control: deal the dates out at random.")] = False,
        by: Annotated[Literal["drift", "concreteness"], Option("Which change to rank by.")] = "drift",
        norms: Norms = (),
        **options: Unpack[Options],
    ) -> "Listing[Ranked] | Listing[Shift]":
        """Rank the whole vocabulary by change.

        First come the words with q < 0.05, by the size of their change, with changes of meaning ahead of the
        other kinds. The rest follow, by evidence.
        """
        from wordrift.query.change.discoveries import resorted
        from wordrift.query.results import Listing, page

        scope, wanted = replace(self.scope(**options), shuffle_dates=shuffle_dates), page(limit, offset)
        kinds: Any = [kind] if isinstance(kind, str) else kind or ()
        if by == "concreteness":
            from wordrift.query.concreteness.ranking import rank_by_concreteness

            for_drift = {"method": method, "k": k, "screen": screen, "keep": None if keep == _KEEP else keep}
            for_drift["kind"] = kinds or None
            if given := [name for name, value in for_drift.items() if value is not None]:
                raise QueryError(f"--{given[0]} goes with --by=drift.")
            whole = rank_by_concreteness(scope, norms, min_count, slice(None))
            return Listing(resorted(whole, sort, descending)[wanted], total=whole.total, notes=whole.notes)
        from wordrift.present.counting import progress_bar
        from wordrift.query.change.measuring.methods import drift_method
        from wordrift.query.change.rank import rank

        if norms:
            raise QueryError("--norms goes with --by=concreteness.")
        measure = drift_method(method, k)
        with progress_bar() as progress:
            listed: dict[str, Any] = {"kinds": kinds, "sort": sort, "descending": descending, "wanted": wanted}
            return rank(scope, measure, min_count, screen=screen, keep=keep, progress=progress, **listed)

    def rank_by_concreteness(self, **options: Any) -> "Listing[Shift]":
        """The words that grew more concrete or more abstract: `rank(by="concreteness")`."""
        return cast("Listing[Shift]", self.rank(by="concreteness", **options))
