"""Errors that a user can act on. Every interface shows their message and no traceback."""


def counted(number: float, noun: str) -> str:
    """For messages: "1 usage", "1,200 usages"."""
    return f"{number:,} {noun}{'s' * int(number != 1)}"


class WordriftError(Exception):
    """The message names the cause and, where there is one, the option that fixes it."""


class CorpusError(WordriftError):
    """Input that cannot be read, is ambiguous, or is past a limit."""


class ModelError(WordriftError):
    """A model that cannot be found, loaded or run."""


class StoreError(WordriftError):
    """An index that is missing, damaged, busy, or does not fit the request."""


class QueryError(WordriftError):
    """A question that the index cannot answer as asked."""


class StaleEditError(QueryError):
    """An edit of clusters that have changed since the user saw them."""


class UnknownWordError(QueryError):
    pass


class TooFewUsagesError(QueryError):
    pass
