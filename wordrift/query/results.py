"""What every answer can do: become JSON, a table or a picture."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import msgspec

if TYPE_CHECKING:
    import pandas

    from wordrift.query.scope import Scope

T = TypeVar("T")
_NESTED = dict, list, tuple


class Asked(NamedTuple):
    """The question behind an answer, from which its figure takes a caption and a time axis."""

    scope: "Scope"
    arguments: dict[str, Any]


class Result:
    asked: Asked | None = None
    draw: ClassVar[Callable[[Any], Any]]  # set by `wordrift.index`, since figures are drawn in a layer above

    def to_json(self) -> Any:
        """Plain lists and dicts, as `--format json` and the HTTP API give them."""
        return msgspec.to_builtins(self)

    def rows(self) -> list[dict[str, Any]]:
        """The answer as one flat table."""
        return [flat(self.to_json())]

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.rows())

    def plot(self) -> Any:
        """An Altair chart."""
        return Result.draw(self)

    def __getstate__(self) -> dict[str, Any]:
        """An open index cannot be pickled or copied."""
        return vars(self) | {"asked": None}

    def _repr_html_(self) -> str:
        return str(self.to_pandas().to_html(max_rows=60, index=False, classes="tex2jax_ignore mathjax_ignore"))


class Listing(list[T], Result, Generic[T]):
    """A list of records. `total` counts those that `limit` and `offset` cut too."""

    def __init__(self, items: Iterable[T] = (), *, total: int | None = None, notes: Iterable[str] = ()) -> None:
        super().__init__(items)
        self.total = len(self) if total is None else total
        self.notes = list(notes)

    def to_json(self) -> Any:
        return msgspec.to_builtins(list(self))

    def rows(self) -> list[dict[str, Any]]:
        return [flat(record) for record in self.to_json()]


def rows_of(result: Any) -> list[dict[str, Any]]:
    """Also of a dataclass that is no `Result`, such as what an indexing or a training reports."""
    return result.rows() if isinstance(result, Result) else [flat(msgspec.to_builtins(result))]


def flat(record: dict[str, Any]) -> dict[str, Any]:
    """Dicts become dotted columns and lists of words one cell. Nested tables are left to JSON."""
    cells: dict[str, Any] = {}
    for name, value in record.items():
        if not isinstance(value, _NESTED):
            cells[name] = value
        elif isinstance(value, dict):
            for inner, cell in flat(value).items():
                cells[f"{name}.{inner}"] = cell
        elif all(isinstance(item, str) for item in value):
            cells[name] = "; ".join(value)
    return cells


def page(limit: int | None, offset: int) -> slice:
    return slice(offset, None if limit is None else offset + limit)


def per_million(usages: int, words: int) -> float | None:
    return round(usages / words * 1e6, 2) if words else None
