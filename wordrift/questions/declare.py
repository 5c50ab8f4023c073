"""A question is a method of `Index`. Its command and its route are derived from its signature and docstring."""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, Union, Unpack, cast, get_args, get_origin

from wordrift.query.options import DEFAULTS, Option, Options, shared_of

if TYPE_CHECKING:
    from wordrift.query.edits.shown import Shown
    from wordrift.query.scope import Scope

F = TypeVar("F", bound=Callable[..., Any])
# The service's queues, from questions that take milliseconds to those that take minutes.
Lane = Literal["quick", "sample", "model", "drift", "slow"]
REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    name: str
    option: Option
    default: Any  # or REQUIRED
    kind: Any  # of one value: str, int, float, bool or a Literal
    is_argument: bool  # given by position
    is_repeated: bool
    is_optional: bool  # may be None
    is_file: bool

    @classmethod
    def of(cls, name: str, hint: Any, default: Any, is_argument: bool = False) -> "Parameter":
        hint, option = get_args(hint) if get_origin(hint) is Annotated else (hint, Option())
        kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        origins = [get_origin(kind) for kind in kinds]
        kind = get_args(hint)[0] if origins[0] is Sequence else kinds[0]
        if get_origin(kind) is Literal:
            option = replace(option, choices=get_args(kind))
        return cls(
            name,
            option,
            default,
            kind,
            is_argument,
            is_repeated=Sequence in origins,
            is_optional=NoneType in kinds,
            is_file=os.PathLike in origins,
        )

    @property
    def help(self) -> str | None:
        """With the default, where there is one to show."""
        shown = self.option.unset if self.default is None else self.default
        if self.option.help is None or self.kind is bool or shown in (None, (), REQUIRED):
            return self.option.help
        return f"{self.option.help} [default: {shown}]"


SHARED_PARAMETERS = [Parameter.of(name, hint, DEFAULTS[name]) for name, hint in Options.__annotations__.items()]


@dataclass(frozen=True)
class Question:
    name: str  # of the command, and in the address
    method: Callable[..., Any]
    lane: Lane | None  # None if it is not served
    has_figure: bool = False
    has_command: bool = True
    is_edit: bool = False

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in _parameters(self.method)}

    @property
    def description(self) -> str:
        return inspect.getdoc(self.method) or ""

    def ask(self, index: "Topic", arguments: Mapping[str, Any]) -> Any:
        named = dict(arguments)
        starred = named.pop(self._starred) if self._starred else ()
        return getattr(index, self.method.__name__)(*starred, **named)

    @cached_property
    def _starred(self) -> str | None:
        return inspect.getfullargspec(self.method).varargs


class Topic:
    """Some of `Index`'s methods. A subclass's docstring heads its commands in `--help`."""

    shown: "Shown"

    def scope(self, **options: Unpack[Options]) -> "Scope":
        raise NotImplementedError


def questions_of(topic: type) -> list[Question]:
    return [method.question for method in vars(topic).values() if hasattr(method, "question")]


def question(name: str, *, lane: Lane | None, figure: bool = False) -> Callable[[F], F]:
    """Also the command `wordrift NAME` and, if it has a lane, the route `GET /api/NAME`."""
    return lambda method: _declared(method, Question(name, method, lane, has_figure=figure))


def edit(name: str, *, command: bool = True) -> Callable[[F], F]:
    """Also the command `wordrift NAME` and the route `POST /api/NAME`."""
    return lambda method: _declared(method, Question(name, method, "sample", has_command=command, is_edit=True))


def checked(method: F) -> F:
    """Refuse values outside the limits that the method's options declare."""
    options = {each.name: each.option for each in _parameters(method) if each.name not in DEFAULTS}

    @wraps(method)
    def check_and_run(*arguments: Any, **named: Any) -> Any:
        for name, value in named.items():
            if name in options:
                options[name].check(name, value)
        return method(*arguments, **named)

    return cast(F, check_and_run)


def _declared(method: F, declaration: Question) -> F:
    wrapped = checked(_noting_the_question(method) if declaration.has_figure else method)
    vars(wrapped)["question"] = declaration
    return wrapped


def _noting_the_question(method: F) -> F:
    names = [each.name for each in _parameters(method) if each.is_argument]

    @wraps(method)
    def run(topic: Topic, *arguments: Any, **named: Any) -> Any:
        from wordrift.query.results import Asked, Result

        asked = Asked(topic.scope(**shared_of(named)), dict(zip(names, arguments, strict=False)) | named)
        answer = method(topic, *arguments, **named)
        holds_answers = isinstance(answer, list) and answer and isinstance(answer[0], Result)
        for each in [answer, *answer] if holds_answers else [answer]:
            each.asked = asked
        return answer

    return cast(F, run)


def _parameters(method: Callable[..., Any]) -> Iterator[Parameter]:
    _self, *declared = inspect.signature(method).parameters.values()
    for each in declared:
        if each.kind is each.VAR_KEYWORD:
            yield from SHARED_PARAMETERS
        else:
            parameter = Parameter.of(each.name, each.annotation, each.default, each.kind is not each.KEYWORD_ONLY)
            yield replace(parameter, is_repeated=True) if each.kind is each.VAR_POSITIONAL else parameter
