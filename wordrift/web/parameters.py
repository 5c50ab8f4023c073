"""A question's request and answer as types, for validation and for OpenAPI."""

import pkgutil
from dataclasses import is_dataclass
from functools import cache, reduce
from importlib import import_module
from operator import or_
from types import GenericAlias, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

from wordrift import query
from wordrift.query.results import Listing
from wordrift.questions.declare import REQUIRED, Parameter, Question
from wordrift.web.limits import MOST_ITEMS

_Text = Annotated[str, StringConstraints(max_length=5000)]


def request_model(question: Question, **extra: Any) -> type[BaseModel]:
    """A model whose `model_dump()` gives the question's arguments, less any file, and the `extra` fields."""
    fields: dict[str, Any] = {name: _field(each) for name, each in question.parameters.items() if not each.is_file}
    name = question.method.__name__.title().replace("_", "")
    model: type[BaseModel] = create_model(name, __config__=ConfigDict(extra="forbid"), **fields, **extra)
    return model


def answer_type(question: Question) -> Any:
    """The type of the question's JSON."""
    returned = get_type_hints(question.method, localns=_result_types())["return"]
    kinds = get_args(returned) if get_origin(returned) in (Union, UnionType) else [returned]
    return reduce(or_, (GenericAlias(list, get_args(kind)) if get_origin(kind) is Listing else kind for kind in kinds))


def _field(parameter: Parameter) -> tuple[Any, Any]:
    option, default = parameter.option, parameter.default
    kind: Any = _Text if parameter.kind is str else parameter.kind
    if parameter.is_repeated:
        kind = Annotated[GenericAlias(list, kind), Field(max_length=MOST_ITEMS)]
    settings: dict[str, Any] = {"description": parameter.help}
    if default is not REQUIRED:
        settings["default"] = list(default) if isinstance(default, tuple) else default
    if option.served is not None:
        settings |= {"ge": option.low, "le": option.served}
    if parameter.is_argument:
        settings["alias"] = option.alias
    return kind | None if parameter.is_optional else kind, Field(**settings)


@cache
def _result_types() -> dict[str, Any]:
    """By name, since the questions' declarations do not import them."""
    modules = (import_module(found.name) for found in pkgutil.walk_packages(query.__path__, f"{query.__name__}."))
    types = {name: value for module in modules for name, value in vars(module).items() if is_dataclass(value)}
    return types | {"Listing": Listing}
