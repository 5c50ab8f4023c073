"""Where shard jobs run: this machine's processors, or a Dask cluster."""

import math
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from wordrift.encoder.jobs import Machine, describe_machine, warm_up
from wordrift.encoder.spec import Spec
from wordrift.encoder.verdict import Verdict
from wordrift.encoder.workers import DIED, Worker
from wordrift.errors import ModelError, WordriftError
from wordrift.indexer.plan import HOST_WORDS, PIECES_PER_WORD, words_per_second

T = TypeVar("T")
Tasks = Iterable[tuple[tuple[Any, ...], int]]  # each job's arguments, and its size

_CORES_PER_PROCESS = 1.5
_PROCESS_BYTES = 3 << 30  # of the host's memory, with torch, CUDA's libraries and two shards

# In a worker: its two threads, and the job that it began last, under the name of that job's `map`.
_job_threads = ThreadPoolExecutor(2)
_latest: dict[str, tuple[Future[Any], int]] = {}


class Slot(NamedTuple):
    executor: Any
    device: str | None  # None: the worker chooses


class Pool:
    """This machine's processes. Each runs two jobs at once, so that one tokenises while the other has the model."""

    def __init__(self, first: Any) -> None:
        self.slots = [Slot(first, None)]

    def warm_up(self) -> None:
        """Start the first worker while the corpus is read, before the model is known."""
        self.slots[0].executor.submit(warm_up)

    def describe(self, spec: Spec) -> Future[Machine]:
        future: Future[Machine] = self.slots[0].executor.submit(describe_machine, spec)
        return future

    def grow(self, machine: Machine, shards: int) -> None:
        """Take the processes that the machine calls for."""
        devices = assign_gpus(machine.verdicts)[: max(1, shards)] or ["cpu"]
        self.slots = [self.slots[0]._replace(device=devices[0]), *(Slot(Worker(), device) for device in devices[1:])]

    def pace(self, machine: Machine) -> float:
        """The words a second that these processes should reach."""
        return words_per_second(machine.pieces_per_second, len(self.slots), on_gpu=machine.gpus > 0)

    def run(self, job: Callable[..., T], spec: Spec, *args: Any) -> T:
        executor, device = self.slots[0]
        result: T = executor.submit(job, replace(spec, device=device), *args).result()
        return result

    def map(self, job: Callable[..., T], spec: Spec, tasks: Tasks) -> Iterator[tuple[T, int]]:
        """Each task's result, with its size, as they finish."""
        running: dict[Future[list[tuple[T, int]]], Slot] = {}
        names = {slot: uuid.uuid4().hex for slot in self.slots}

        def finished() -> Iterator[tuple[T, int]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                del running[future]
                yield from future.result()

        for args, size in tasks:
            while len(running) >= 2 * self._workers():
                yield from finished()
            slot = min(self.slots, key=list(running.values()).count)
            running[self._submit(slot, names[slot], size, job, replace(spec, device=slot.device), *args)] = slot
        for slot in self.slots:
            running[slot.executor.submit(_take_latest, names[slot])] = slot
        while running:
            yield from finished()

    def _submit(self, slot: Slot, name: str, size: int, *call: Any) -> Any:
        return slot.executor.submit(_start_and_take_earlier, name, size, *call)

    def _workers(self) -> int:
        return len(self.slots)


class ClusterPool(Pool):
    """Dask places the jobs, and each of its workers takes the least busy GPU of its node."""

    def __init__(self, client: Any) -> None:
        super().__init__(client.get_executor(pure=False))
        self._client = client

    def grow(self, machine: Machine, shards: int) -> None:
        """A cluster's size is its owner's choice."""

    def pace(self, machine: Machine) -> float:
        nodes = len({address.rpartition(":")[0] for address in self._client.nthreads()}) or 1
        return words_per_second(machine.pieces_per_second * nodes, self._workers(), on_gpu=machine.gpus > 0)

    def _submit(self, slot: Slot, name: str, size: int, *call: Any) -> Any:
        return slot.executor.submit(_run_whole, size, *call)

    def _workers(self) -> int:
        return max(1, len(self._client.nthreads()))  # they come and go


def assign_gpus(verdicts: Sequence[Verdict]) -> list[str]:
    """A device for each process: enough to feed each good GPU, within its memory and mode, and the host's means."""
    import loky
    import psutil

    passed, turns = [gpu for gpu in verdicts if not gpu.problem], []
    for gpu in passed:
        wanted = 1 + math.ceil(gpu.pieces_per_second / PIECES_PER_WORD / HOST_WORDS)
        turns += [(turn, gpu.device) for turn in range(min(wanted, gpu.most_processes))]
    by_cores = max(int(loky.cpu_count() / _CORES_PER_PROCESS), len(passed))
    by_memory = max(psutil.virtual_memory().available // _PROCESS_BYTES, 1)
    return [device for _, device in sorted(turns)][: min(by_cores, by_memory)]


def _start_and_take_earlier(name: str, size: int, job: Callable[..., T], *args: Any) -> list[tuple[T, int]]:
    """A worker takes one call at a time. So a call starts its job in a thread, and returns the job before it."""
    started = _job_threads.submit(job, *args)
    earlier = _take_latest(name)
    _latest[name] = started, size
    return earlier


def _take_latest(name: str) -> list[tuple[Any, int]]:
    if name not in _latest:
        return []
    future, size = _latest.pop(name)
    return [(future.result(), size)]


def _run_whole(size: int, job: Callable[..., T], *args: Any) -> list[tuple[T, int]]:
    return [(job(*args), size)]


@contextmanager
def open_pool(scheduler: str | None, lent: Worker | None = None) -> Iterator[Pool]:
    """A `lent` worker is left running."""
    if scheduler:
        with _cluster(scheduler) as client:
            yield ClusterPool(client)
        return
    pool = Pool(lent or Worker())
    try:
        yield pool
    except BrokenExecutor as error:
        raise ModelError(f"{DIED} Rerun the command to resume.") from error
    finally:
        for slot in pool.slots:
            if slot.executor is not lent:
                slot.executor.close()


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
