"""Worker processes, which keep torch out of the process that holds FAISS."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any, ParamSpec, TypeVar

from wordrift.compute.garbage import collect_rarely
from wordrift.errors import ModelError

P = ParamSpec("P")
T = TypeVar("T")

DIED = "The process that runs the model died, most likely for lack of memory."


class Worker:
    """One process that starts on first use and stays warm. Jobs are functions that import torch late."""

    def __init__(self) -> None:
        self._executor: Any = None
        self._lock = threading.Lock()

    def submit(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        import loky

        with self._lock:
            if self._executor is None:
                self._executor = loky.ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),))
            future: Future[T] = self._executor.submit(job, *args, **kwargs)
        return future

    def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return self.submit(job, *args, **kwargs).result()
        except BrokenExecutor as error:
            self.close()
            raise ModelError(DIED) from error
        except KeyboardInterrupt:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            executor, self._executor = self._executor, None
        if executor is not None:
            executor.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and die when it does."""
    import loky.process_executor
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
    # The model's threads need the interpreter for a moment between kernels, while another tokenises.
    sys.setswitchinterval(1e-4)
    # loky takes a loaded model for a leak, and would restart the process that holds it.
    loky.process_executor._USE_PSUTIL = False

    def watch() -> None:
        while psutil.Process().ppid() == parent and psutil.pid_exists(parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
