"""How much work one request may ask for."""

from typing import Any

from wordrift.errors import QueryError
from wordrift.index import Index
from wordrift.query.scope import Options

MOST_ROWS = 20_000
MOST_ITEMS = 100  # in a parameter that is repeated
MOST_CLUSTERS = 50
MOST_AFFINITY_USAGES = 5000  # its memory grows with the square


def ask(method: str, arguments: dict[str, Any], index: Index) -> Any:
    """Call a method of the index, unless that is too much work."""
    check_work(method, arguments, index)
    if arguments.get("limit", 0) is not None:
        return getattr(index, method)(**arguments)
    # With no limit the caller expects everything, so a list that was cut short would mislead.
    listing = getattr(index, method)(**arguments | {"limit": MOST_ROWS})
    if (count := listing.total - arguments["offset"]) > MOST_ROWS:
        raise QueryError(f"The answer has {count:,} rows, and a request gets {MOST_ROWS:,}. Use limit and offset.")
    return listing


def check_work(method: str, arguments: dict[str, Any], index: Index) -> None:
    if method != "concreteness" and (arguments.get("method") or "").endswith("affinity"):
        _check_affinity(index, arguments)
    if method == "search" and arguments["offset"] + arguments["limit"] > MOST_ROWS:
        raise QueryError(f"A search reaches the nearest {MOST_ROWS:,} usages at most. Lower the offset or the limit.")


def _check_affinity(index: Index, arguments: dict[str, Any]) -> None:
    options: Any = {name: value for name, value in arguments.items() if name in Options.__annotations__}
    # A ranking takes in the most frequent word of all.
    words = [arguments["word"]] if "word" in arguments else arguments.get("words") or [index.words(limit=1)[0].word]
    for word in words:
        try:
            count = index.usages(word, limit=0, **options).total
        except QueryError:
            continue  # the question itself says what is wrong
        if count > MOST_AFFINITY_USAGES:
            raise QueryError(
                f'"{word}" has {count:,} usages, and the service runs affinity propagation on '
                f"{MOST_AFFINITY_USAGES:,} at most. Choose another method, or use the command line."
            )
