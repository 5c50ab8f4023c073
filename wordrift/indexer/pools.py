"""Where shard jobs run: this machine's processors, or a Dask cluster."""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from wordrift.encoder.jobs import Machine, describe_machine, warm_up
from wordrift.encoder.spec import Spec
from wordrift.encoder.workers import DIED, Worker
from wordrift.errors import ModelError, WordriftError

T = TypeVar("T")

# One process splits, tokenises and writes about so many pieces a second, so several take turns on a GPU.
_PIECES_PER_PROCESS = 300_000
_CORES_PER_PROCESS = 1.5


class Pool:
    """Slots that each keep one job running and one waiting."""

    def __init__(self, first: Any, scheduler: Any = None) -> None:
        self._scheduler = scheduler
        self.slots: list[tuple[Any, int]] = [(first, 0)]  # an executor and its GPU
        self.devices = 1

    def warm_up(self) -> None:
        """Start the first worker while the corpus is read, before the model is known."""
        self.slots[0][0].submit(warm_up)

    def describe(self, spec: Spec) -> Future[Machine]:
        future: Future[Machine] = self.slots[0][0].submit(describe_machine, spec)
        return future

    def grow(self, machine: Machine, shards: int) -> None:
        if self._scheduler is not None:
            self.devices = max(1, len(self._scheduler.nthreads()))
        elif machine.gpus:
            import loky

            self.devices = machine.gpus
            wanted = machine.gpus * (1 + math.ceil(machine.pieces_per_second / _PIECES_PER_PROCESS))
            processes = min(max(min(wanted, int(loky.cpu_count() / _CORES_PER_PROCESS)), machine.gpus), shards)
            self.slots += [(Worker(), number % machine.gpus) for number in range(1, processes)]

    def run(self, job: Callable[..., T], spec: Spec, *args: Any) -> T:
        result: T = self.slots[0][0].submit(job, spec, *args).result()
        return result

    def map(
        self, job: Callable[..., T], spec: Spec, tasks: Iterable[tuple[tuple[Any, ...], int]]
    ) -> Iterator[tuple[T, int]]:
        """Each task's result, with its size, as they finish."""
        running: dict[Future[T], tuple[int, int]] = {}

        def finished() -> Iterator[tuple[T, int]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result(), running.pop(future)[1]

        for args, size in tasks:
            while len(running) >= 2 * self._width():
                yield from finished()
            busy = [slot for slot, _ in running.values()]
            slot = min(range(len(self.slots)), key=busy.count)
            executor, gpu = self.slots[slot]
            running[executor.submit(job, replace(spec, gpu=gpu), *args)] = slot, size
        while running:
            yield from finished()

    def _width(self) -> int:
        # A cluster's workers come and go.
        return len(self.slots) if self._scheduler is None else max(1, len(self._scheduler.nthreads()))


@contextmanager
def open_pool(scheduler: str | None, worker: Worker | None = None) -> Iterator[Pool]:
    """A lent `worker` is left running."""
    if scheduler:
        with _cluster(scheduler) as client:
            yield Pool(client.get_executor(pure=False), client)
        return
    pool = Pool(worker or Worker())
    try:
        yield pool
    except BrokenExecutor as error:
        raise ModelError(f"{DIED} Rerun the command to resume.") from error
    finally:
        for executor, _ in pool.slots[worker is not None :]:
            executor.close()


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise WordriftError('--scheduler needs Dask: install wordrift with its "cluster" extra.') from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WordriftError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield client
        except distributed.KilledWorker as error:
            raise ModelError(f"{DIED} Rerun the command to resume.") from error
