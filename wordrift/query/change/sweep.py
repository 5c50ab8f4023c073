"""Measuring every word of a vocabulary, on all cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from wordrift.encoder.workers import Worker
from wordrift.query.scope import Scope
from wordrift.store.snapshot import Snapshot, open_snapshot

T = TypeVar("T")
Job = Callable[[Scope, Sequence[str]], T]

_BATCH = 50
_WORDS_A_PROCESS = 600  # fewer are measured in the time that a process takes to start


def sweep(scope: Scope, words: Sequence[str], job: Job[T], *, alone: bool = False) -> Iterator[tuple[T, int]]:
    """The job's result for each batch of words, in order, with the batch's size. This process takes a share."""
    import loky

    batches = [words[start : start + _BATCH] for start in range(0, len(words), _BATCH)]
    processes = 1 if alone else min(loky.cpu_count(), len(words) // _WORDS_A_PROCESS)
    if processes < 2:
        yield from ((job(scope, batch), len(batch)) for batch in batches)
        return
    options = {
        each.name: getattr(scope, each.name) for each in fields(scope) if each.name not in ("snapshot", "worker")
    }
    folder, manifest = scope.snapshot.folder, repr(scope.snapshot.manifest)
    idle: SimpleQueue[Worker | None] = SimpleQueue()
    idle.put(None)

    def run(batch: Sequence[str]) -> tuple[T, int]:
        worker = idle.get()
        try:
            result = None if worker is None else worker.run(_run_elsewhere, folder, manifest, options, job, batch)
            return job(scope, batch) if result is None else result, len(batch)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(processes)
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(processes - 1):
            idle.put(stack.enter_context(closing(Worker())))
        yield from threads.map(run, batches)


def _run_elsewhere(folder: Path, manifest: str, options: dict[str, Any], job: Job[T], batch: Sequence[str]) -> T | None:
    """None if a writer has meanwhile replaced the version that was asked about."""
    snapshot = _opened(folder)
    return job(Scope(snapshot, worker=Worker(), **options), batch) if repr(snapshot.manifest) == manifest else None


@lru_cache(maxsize=1)
def _opened(folder: Path) -> Snapshot:
    return open_snapshot(folder)
