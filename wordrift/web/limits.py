"""How much work one request may ask for."""

from typing import Any

from wordrift.errors import QueryError
from wordrift.index import Index
from wordrift.query.clusters.methods import CLUSTERERS
from wordrift.query.options import shared_of
from wordrift.questions import QUESTIONS
from wordrift.questions.common import MOST_ROWS

MOST_ITEMS = 100  # in a parameter that is repeated
MOST_AFFINITY_USAGES = 5000  # its memory grows with the square


def ask(name: str, arguments: dict[str, Any], index: Index) -> Any:
    """Ask a question or make an edit, unless that is too much work."""
    check_work(name, arguments, index)
    if arguments.get("limit", 0) is not None:
        return QUESTIONS[name].ask(index, arguments)
    # With no limit the caller expects everything, so a list that was cut short would mislead.
    listing = QUESTIONS[name].ask(index, arguments | {"limit": MOST_ROWS})
    if (count := listing.total - arguments.get("offset", 0)) > MOST_ROWS:
        raise QueryError(f"The answer has {count:,} rows, and a request gets {MOST_ROWS:,}. Use limit and offset.")
    return listing


def check_work(name: str, arguments: dict[str, Any], index: Index) -> None:
    clusterer = CLUSTERERS.get(arguments["method"]) if "k" in arguments and "method" in arguments else None
    if clusterer and clusterer.is_quadratic:
        _check_affinity(index, arguments)
    if name == "search" and arguments["offset"] + arguments["limit"] > MOST_ROWS:
        raise QueryError(f"A search reaches the nearest {MOST_ROWS:,} usages at most. Lower the offset or the limit.")


def _check_affinity(index: Index, arguments: dict[str, Any]) -> None:
    # A ranking takes in the most frequent word of all.
    words = [arguments["word"]] if "word" in arguments else arguments.get("words") or [index.words(limit=1)[0].word]
    for word in words:
        try:
            count = index.usages(word, limit=0, **shared_of(arguments)).total
        except QueryError:
            continue  # the question itself says what is wrong
        if count > MOST_AFFINITY_USAGES:
            raise QueryError(
                f'"{word}" has {count:,} usages, and the service runs affinity propagation on '
                f"{MOST_AFFINITY_USAGES:,} at most. Choose another method, or use the command line."
            )
