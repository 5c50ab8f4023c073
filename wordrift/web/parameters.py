"""A request's parameters, read off the signature of the `Index` method that answers it."""

import inspect
import os
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from types import GenericAlias, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

from wordrift.index import Index
from wordrift.query.concreteness.answer import Concreteness
from wordrift.query.concreteness.norms.combined import Files
from wordrift.query.concreteness.ranking import Shift
from wordrift.query.results import Listing
from wordrift.query.scope import Options, Scope
from wordrift.query.search import Sort, Words
from wordrift.query.substitutes import Substitute
from wordrift.web.limits import MOST_CLUSTERS, MOST_ITEMS, MOST_ROWS

Help = Mapping[str, str]
# `Index` imports these only for type checkers, to keep the command line quick.
_LATE_TYPES = {
    "Concreteness": Concreteness,
    "Files": Files,
    "Shift": Shift,
    "Sort": Sort,
    "Substitute": Substitute,
    "Words": Words,
}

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
    """A model whose `model_dump()` gives the method's arguments, less any file, and the `extra` fields."""
    declared: dict[str, tuple[Any, Any]] = {}
    hints = _hints(method)
    for name, parameter in list(inspect.signature(getattr(Index, method)).parameters.items())[1:]:
        if parameter.kind is parameter.VAR_KEYWORD:
            shared = get_type_hints(Options) | {"where": Sequence[str]}
            declared |= {option: (kind, getattr(Scope, option)) for option, kind in shared.items()}
        elif parameter.kind is parameter.VAR_POSITIONAL:
            declared[name] = Sequence[str], ...
        elif not _names_a_file(hints[name]):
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

    def plain(kind: Any) -> Any:
        return GenericAlias(list, get_args(kind)) if get_origin(kind) is Listing else kind

    returned = _hints(method)["return"]
    return (
        reduce(or_, map(plain, get_args(returned))) if get_origin(returned) in (Union, UnionType) else plain(returned)
    )


def _names_a_file(kind: Any) -> bool:
    return (get_origin(kind) or kind) in (os.PathLike, Path) or any(map(_names_a_file, get_args(kind)))


def _hints(method: str) -> dict[str, Any]:
    return get_type_hints(getattr(Index, method), localns=_LATE_TYPES)
