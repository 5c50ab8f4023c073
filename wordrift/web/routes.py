"""The routes: a question or an edit for each method of `Index`."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from operator import methodcaller
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from wordrift.errors import QueryError
from wordrift.index import Index
from wordrift.query.method_names import CLUSTERERS, METHODS
from wordrift.web.edits import edit_seen
from wordrift.web.lanes import Job, Lane, ProcessLane
from wordrift.web.limits import MOST_ITEMS, ask
from wordrift.web.parameters import Help, answer_type, parameters
from wordrift.web.replies import Render, as_csv, as_json, reply, with_panels

# The name on the command line and in the address, the method, and its lane.
QUESTIONS = {
    "info": ("info", "quick"),
    "words": ("words", "quick"),
    "usages": ("usages", "quick"),
    "frequency": ("frequency", "quick"),
    "excluded": ("excluded", "quick"),
    "drift": ("drifts", "drift"),
    "rank": ("rank", "slow"),
    "clusters": ("clusters", "sample"),
    "examples": ("examples", "sample"),
    "outliers": ("outliers", "sample"),
    "map": ("usage_map", "sample"),
    "search": ("search", "model"),
    "substitutes": ("substitutes", "model"),
    "concreteness": ("concreteness", "model"),
}
FIGURES = ("info", "frequency", "drift", "rank", "clusters", "map", "concreteness")
EDITS = ("name_cluster", "merge_clusters", "reset_clusters", "exclude", "restore")
_BY_CONCRETENESS, _BY_DRIFT_ONLY = "rank_by_concreteness", ("method", "k", "screen", "keep")
_FEW_WORDS = 5
_BY_NUMBER = ("name_cluster", "merge_clusters")
_SEEN = "The id of a typical usage of each cluster. If one has left its cluster, the edit is refused with 409."


@dataclass
class Problem:
    detail: str


@dataclass
class About:
    name: str
    methods: tuple[str, ...]
    clusterers: tuple[str, ...]
    has_norms: bool
    edited_words: list[str]


_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "Refused, or not answerable as asked. `detail` says why."},
    422: {"model": Problem, "description": "A parameter is wrong, or asks for too much."},
}
_PAGE_HEADERS = {
    "X-Total-Count": {"description": "A list's length without limit and offset.", "schema": {"type": "integer"}},
    "X-Notes": {"description": "Caveats on the answer, as a JSON list of strings.", "schema": {"type": "string"}},
}


class Routes:
    def __init__(self, index: Index, norms: tuple[str, ...], seconds: float, helps: Mapping[str, Help]) -> None:
        self._index, self._norms, self._helps = index, norms, helps
        self._lanes = {
            "quick": Lane(index, 4),
            "sample": Lane(index, 3),
            "model": Lane(index, 3),  # these may wait for the encoder, which belongs to this process
            "drift": ProcessLane(index, min(8, max(4, os.cpu_count() or 1)), seconds),
            "slow": ProcessLane(index, 2, seconds),
        }
        self.router = APIRouter(responses=_PROBLEMS)
        self.router.get("/api/about", tags=["questions"])(self.about)
        for name in QUESTIONS:
            self._add_question(name)
        for name in FIGURES:
            self._add_figure(name)
        for method in EDITS:
            self._add_edit(method)

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.close()

    def about(self) -> About:
        """What this service offers."""
        edited = sorted(self._index.edits().clusters)
        return About(self._index.path.name, METHODS, CLUSTERERS, bool(self._norms), edited)

    def _add_question(self, name: str) -> None:
        method = QUESTIONS[name][0]
        model = self._parameters(
            name, format=(Literal["json", "csv"], Field("json", description="Form of the answer."))
        )

        async def answer(request: Request, asked: Annotated[model, Query()]) -> Response:  # type: ignore[valid-type]
            return await self._answer(request, name, asked, as_csv if vars(asked)["format"] == "csv" else as_json)

        kind = answer_type(method) | answer_type(_BY_CONCRETENESS) if name == "rank" else answer_type(method)
        success = {"model": kind, "headers": _PAGE_HEADERS, "content": {"text/csv": {}}}
        self.router.get(f"/api/{name}", responses={200: success}, **_described(name, method, "questions"))(answer)

    def _add_figure(self, name: str) -> None:
        model = self._parameters(name)

        async def draw(request: Request, asked: Annotated[model, Query()]) -> Response:  # type: ignore[valid-type]
            return await self._answer(request, name, asked, with_panels)

        about = f"`answer` is what /api/{name} gives, and `panels` its figure as Vega-Lite specifications."
        self.router.get(f"/api/figures/{name}", name=f"{name} figure", description=about, tags=["figures"])(draw)

    def _parameters(self, name: str, **extra: Any) -> type[BaseModel]:
        helps = self._helps.get(name, {})
        if name == "rank":
            extra["by"] = Literal["drift", "concreteness"], Field("drift", description=helps.get("by"))
        return parameters(QUESTIONS[name][0], helps, **extra)

    def _add_edit(self, method: str) -> None:
        name = method.replace("_", "-")
        extra: dict[str, Any] = {"seen": (list[str], Field([], max_length=MOST_ITEMS, description=_SEEN))}
        model = parameters(method, self._helps.get(name, {}), **extra if method in _BY_NUMBER else {})

        async def edit(request: Request, asked: model) -> None:  # type: ignore[valid-type]
            arguments: dict[str, Any] = dict(asked)
            job: Job = partial(ask, method, arguments)
            if "usages" in arguments:
                job = methodcaller(method, *arguments["usages"])
            elif seen := arguments.pop("seen", None):
                job = partial(edit_seen, method, arguments, seen)
            await self._lanes["sample"].run(job, request.is_disconnected)

        self.router.post(f"/api/{name}", status_code=204, **_described(name, method, "edits"))(edit)

    async def _answer(self, request: Request, name: str, asked: BaseModel, render: Render) -> Response:
        (method, lane), arguments = QUESTIONS[name], asked.model_dump(exclude={"format"})
        if arguments.pop("by", None) == "concreteness":
            method = _BY_CONCRETENESS
            if unfit := [each for each in asked.model_dump(exclude_defaults=True) if each in _BY_DRIFT_ONLY]:
                raise QueryError(f"{unfit[0]} goes with by=drift.")
            arguments = {each: value for each, value in arguments.items() if each not in _BY_DRIFT_ONLY}
        if method in ("concreteness", _BY_CONCRETENESS) and not self._norms:
            # Left to itself the method would fetch published norms, and a request must not start a download.
            raise QueryError("Concreteness needs norms. Start the service with `wordrift serve INDEX --norms FILE`.")
        if method in ("clusters", "concreteness", _BY_CONCRETENESS):
            arguments["norms"] = self._norms
        if lane == "quick" and arguments.get("exclude_names"):  # which reads every sentence of the word
            lane = "sample"
        if lane == "drift" and (len(arguments["words"]) > _FEW_WORDS or arguments["method"] in CLUSTERERS):
            lane = "slow"
        body, headers = await self._lanes[lane].run(partial(reply, method, arguments, render), request.is_disconnected)
        return Response(body, headers=headers)


def _described(name: str, method: str, tag: str) -> dict[str, Any]:
    return {"name": name, "operation_id": name, "description": inspect.getdoc(getattr(Index, method)), "tags": [tag]}
