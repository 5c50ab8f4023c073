"""Queues that keep slow questions out of the way of quick ones."""

import asyncio
import pickle
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import BrokenExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from starlette.exceptions import HTTPException

from wordrift.compute.blas import one_blas_thread
from wordrift.encoder.workers import Worker
from wordrift.index import Index

Job = Callable[[Index], Any]
Check = Callable[[], Awaitable[bool]]
MOST_WAITING = 64


class Lane:
    """Runs up to `width` jobs at a time, in threads of this process, and the rest in order of arrival."""

    def __init__(self, index: Index, width: int) -> None:
        self._index, self._width = index, width

    async def run(self, job: Job, is_abandoned: Check) -> Any:
        must_wait = not self._places.available_tokens
        if must_wait and self._places.statistics().tasks_waiting >= MOST_WAITING:
            raise HTTPException(429, "Too many questions of this kind are waiting. Try again.", {"retry-after": "5"})
        async with self._places:
            if must_wait and await is_abandoned():
                raise HTTPException(408, "The client left before its turn came.")
            return await anyio.to_thread.run_sync(self._do, job)

    def close(self) -> None:
        self._index.close()

    def _do(self, job: Job) -> Any:
        return job(self._index)

    @cached_property
    def _places(self) -> anyio.CapacityLimiter:
        return anyio.CapacityLimiter(self._width)


class ProcessLane(Lane):
    """Runs each job in a process, where it has an interpreter to itself and can be stopped at the time limit."""

    def __init__(self, index: Index, width: int, seconds: float) -> None:
        super().__init__(index, width)
        self._seconds, self._lock = seconds, threading.Lock()
        self._workers = [Worker() for _ in range(width)]
        self._idle = list(self._workers)  # a stack, so that no more processes start than are needed
        self._pending: dict[object, tuple[asyncio.Task[Any], list[Check]]] = {}

    async def run(self, job: Job, is_abandoned: Check) -> Any:
        """Those who ask the same of one version at once share a run, so reloading a page costs no second worker."""
        key = pickle.dumps(job), self._index.scope().version
        if key not in self._pending:
            self._pending[key] = asyncio.create_task(self._run_shared(key, job)), []
        task, askers = self._pending[key]
        askers.append(is_abandoned)
        return await asyncio.shield(task)

    async def _run_shared(self, key: object, job: Job) -> Any:
        async def have_all_left() -> bool:
            return all([await has_left() for has_left in self._pending[key][1]])

        try:
            return await super().run(job, have_all_left)
        finally:
            del self._pending[key]

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _do(self, job: Job) -> Any:
        with self._lock:
            worker = self._idle.pop()
        try:
            return worker.submit(_do_in_worker, self._index.path, job).result(self._seconds)
        except TimeoutError:
            worker.close()
            raise HTTPException(
                422,
                f"This question takes more than the service's --time-limit of {self._seconds:g} s. Ask it on the "
                "command line. A ranking made there is cached, and then shows here at once.",
            ) from None
        except BrokenExecutor:
            worker.close()
            raise HTTPException(503, "The process with this question died, most likely for lack of memory.") from None
        finally:
            with self._lock:
                self._idle.append(worker)


def _do_in_worker(path: Path, job: Job) -> Any:
    with one_blas_thread():  # the other cores belong to the other workers
        return job(_open(path))


@cache
def _open(path: Path) -> Index:
    return Index(path)
