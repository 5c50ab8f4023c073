"""How concrete a use is."""

from typing import TYPE_CHECKING, Annotated, Unpack

from wordrift.query.options import CONCRETENESS_METHODS, SOURCES, File, Option, Options
from wordrift.questions.common import Norms, method_option
from wordrift.questions.declare import Topic, question

if TYPE_CHECKING:
    from wordrift.query.concreteness.sentences import SentenceConcreteness
    from wordrift.query.concreteness.words import WordConcreteness
    from wordrift.query.results import Listing


class ConcretenessQuestions(Topic):
    """Rate concreteness"""

    @question("concreteness", lane="model", figure=True)
    def concreteness(
        self,
        query: str | None = None,
        *,
        items: Annotated[File | None, Option("Score each row of a CONcreTEXT-format table.", "FILE")] = None,
        norms: Norms = (),
        method: Annotated[str | None, method_option(CONCRETENESS_METHODS)] = None,
        source: Annotated[str | None, Option("Where substitutes come from.", choices=SOURCES, unset="mask")] = None,
        vectors: Annotated[File | None, Option("A fastText .vec file, for the methods norms and centroids.")] = None,
        regressor: Annotated[File | None, Option("A folder from `finetune`, for the method transformer.")] = None,
        **options: Unpack[Options],
    ) -> "WordConcreteness | SentenceConcreteness | Listing[SentenceConcreteness]":
        """Rate `query` from 1 (abstract) to 7 (concrete): a word, or "the [plane] landed"."""
        from wordrift.query.concreteness.answer import concreteness

        choices = {"name": method, "norms": norms, "source": source, "vectors": vectors, "regressor": regressor}
        return concreteness(self.scope(**options), query, items, **choices)
