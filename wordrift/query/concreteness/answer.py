"""Which concreteness a query asks for: a sentence's, a file's or a word's."""

from pathlib import Path
from typing import Any

from wordrift.corpus.text.marked import sentence_of
from wordrift.errors import QueryError
from wordrift.query.concreteness.items import read_items
from wordrift.query.concreteness.sentences import Method, SentenceConcreteness, score_items, score_sentence
from wordrift.query.concreteness.words import WordConcreteness, score_word
from wordrift.query.lookup import find_some
from wordrift.query.options import File
from wordrift.query.reader import Reader
from wordrift.query.results import Listing
from wordrift.query.scope import Scope

Concreteness = WordConcreteness | SentenceConcreteness | Listing[SentenceConcreteness]


def concreteness(scope: Scope, query: str | None, items: File | None, **choices: Any) -> Concreteness:
    """Bad input fails before any norms are fetched. `choices` are those of `Method.of`."""
    if (query is None) == (items is None):
        raise QueryError('Give either a word, "a [marked] sentence", or an --items file.')
    if query is None:
        rows = read_items(Path(str(items)), scope.language)
        return score_items(Reader.of(scope), rows, Method.of(scope.language, **choices))
    if sentence := sentence_of(query):
        return score_sentence(Reader.of(scope), sentence, Method.of(scope.language, **choices))
    find_some(scope, query)
    return score_word(scope, query, Method.of(scope.language, **choices))
