"""A request's parameters, read off the signature of the `Index` method that answers it."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

from wordrift.api.index import Index
from wordrift.query import search
from wordrift.query.scope import Options, Scope
from wordrift.web.limits import MOST_CLUSTERS, MOST_ITEMS, MOST_ROWS

Help = Mapping[str, str]
FILES = ("norms", "items")  # no request names a file

_Text = Annotated[str, StringConstraints(max_length=5000)]
_BOUNDS: dict[str, dict[str, int]] = {
    "limit": {"ge": 0, "le": MOST_ROWS},
    "offset": {"ge": 0, "le": 10**12},
    "k": {"ge": 1, "le": MOST_CLUSTERS},
}
_WIRE_TYPES: dict[Any, Any] = {
    str: _Text,
    str | None: _Text | None,
    Sequence[str]: Annotated[list[_Text], Field(max_length=MOST_ITEMS)],
    Sequence[int]: Annotated[list[int], Field(max_length=MOST_ITEMS)],
}


def parameters(method: str, helps: Help, **extra: Any) -> type[BaseModel]:
    """A model whose `model_dump()` gives the method's arguments, and the `extra` fields."""
    declared: dict[str, tuple[Any, Any]] = {}
    hints = _hints(method)
    for name, parameter in list(inspect.signature(getattr(Index, method)).parameters.items())[1:]:
        if parameter.kind is parameter.VAR_KEYWORD:
            shared = get_type_hints(Options) | {"where": Sequence[str]}
            declared |= {option: (kind, getattr(Scope, option)) for option, kind in shared.items()}
        elif parameter.kind is parameter.VAR_POSITIONAL:
            declared[name] = Sequence[str], ...
        elif name not in FILES:
            declared[name] = hints[name], ... if parameter.default is parameter.empty else parameter.default
    fields: dict[str, Any] = {}
    for name, (kind, default) in declared.items():
        more: dict[str, Any] = dict(_BOUNDS.get(name, {}))
        if (method, name) == ("drifts", "words"):
            more["alias"] = "word"  # given once for each word
        default = list(default) if isinstance(default, tuple) else default
        fields[name] = _WIRE_TYPES.get(kind, kind), Field(default, description=helps.get(name), **more)
    model: type[BaseModel] = create_model(
        method.title().replace("_", ""), __config__=ConfigDict(extra="forbid"), **fields, **extra
    )
    return model


def answer_type(method: str) -> Any:
    """The type of the method's JSON."""
    returned = _hints(method)["return"]
    origin = getattr(returned, "__origin__", None)
    return list[get_args(returned)[0]] if isinstance(origin, type) and issubclass(origin, list) else returned  # type: ignore[misc]


def _hints(method: str) -> dict[str, Any]:
    # `Index` imports these late, to keep the command line quick.
    return get_type_hints(getattr(Index, method), localns=vars(search))
