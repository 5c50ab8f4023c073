"""A progress bar for a question that goes through the vocabulary."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """It appears with the first report, so a cached answer shows none. Nor does a log, or the service's worker."""
    is_watched = (sys.stderr.isatty() or "ipykernel" in sys.modules) and multiprocessing.parent_process() is None
    with ExitStack() as stack:

        @cache
        def bar() -> Any:
            from rich.console import Console
            from rich.progress import Progress

            shown = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            shown.add_task("")
            return shown

        def report(doing: str, done: int, total: int) -> None:
            if is_watched:
                bar().update(bar().task_ids[0], description=doing, completed=done, total=total)

        yield report
