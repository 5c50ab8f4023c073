"""The application, and the server that runs it."""

import asyncio
import logging
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

import numpy as np
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from wordrift.compute.arrays import Array
from wordrift.encoder.workers import Worker
from wordrift.errors import ModelError, StaleEditError, StoreError, UnknownWordError, WordriftError
from wordrift.index import Index
from wordrift.query.concreteness.norms.combined import load_norms
from wordrift.store.cache import cached
from wordrift.web.access import Access, Guard
from wordrift.web.annotating import annotating
from wordrift.web.refusals import refuse
from wordrift.web.routes import Routes

_STATIC = Path(__file__).with_name("static")
_STATUS: dict[type, int] = {UnknownWordError: 404, StoreError: 409, StaleEditError: 409, ModelError: 503}


def create_app(
    index: Index, access: Access | None = None, *, norms: tuple[str, ...] = (), time_limit: float = 120
) -> FastAPI:
    if norms:
        load_norms(norms, index.scope().language)  # a bad file fails now, not at the first question
    index.shown.is_kept = False
    routes = Routes(index, norms, time_limit)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(routes):
            yield

    # FastAPI's own documentation pages load their scripts from other sites.
    app = FastAPI(title="wordrift", version=version("wordrift"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, access=access or Access())
    app.exception_handler(WordriftError)(_explain)
    app.exception_handler(RequestValidationError)(_explain_parameters)
    app.include_router(routes.router)
    app.include_router(annotating(index, is_shared=access is not None and access.token is not None))
    app.get("/", include_in_schema=False)(lambda: FileResponse(_STATIC / "index.html"))
    app.get("/vega.js", include_in_schema=False)(_vega)
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


def serve(app: FastAPI, host: str, port: int, announce: Callable[[int], None]) -> None:
    """Run until interrupted. `announce` is given the port once it is ours."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise WordriftError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host."
        ) from None
    # Without this, a body sent after its headers waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # uvicorn shuts down and then raises the signal again; as an interrupt, it lets the workers' locks be freed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener:
        announce(listener.getsockname()[1])
        # No access log, because an address may hold the token.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=2)
        logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
        uvicorn.Server(config).run([listener])


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """Ctrl-C cuts short the requests that are running, which is no cause for a traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _explain(_: Request, error: WordriftError) -> Response:
    return refuse(_STATUS.get(type(error), 422), str(error))


def _explain_parameters(_: Request, error: RequestValidationError) -> Response:
    faults = (f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {each['msg']}." for each in error.errors()[:5])
    return refuse(422, " ".join(faults))


def _vega(request: Request) -> Response:
    """Vega, Vega-Lite and Vega-Embed, as vl-convert carries them: the versions that draw the files."""

    def build() -> dict[str, Array]:
        with closing(Worker()) as worker:  # it takes seconds, and a JavaScript engine's memory
            return {"script": np.frombuffer(worker.run(_bundle).encode(), np.uint8)}

    headers = {"etag": f'"{version("vl-convert-python")}"'}
    if request.headers.get("if-none-match") == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(cached("vega", headers, build)["script"].tobytes(), headers=headers, media_type="text/javascript")


def _bundle() -> str:
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]
