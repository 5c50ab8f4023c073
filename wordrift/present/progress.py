"""Progress of indexing, on standard error."""

from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)

from wordrift.corpus.model import Skipped
from wordrift.indexer.plan import Plan
from wordrift.indexer.request import Observer
from wordrift.present.terminal import plan_line
from wordrift.present.text import printable

_SKIPS_ON_SCREEN = 20


class TerminalObserver(Observer):
    """A live bar on a terminal, and plain lines in a log."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._is_live = self._console.is_terminal or self._console.is_jupyter
        columns = (
            SpinnerColumn(),
            TextColumn("{task.description}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
        )
        self._bar = Progress(
            *columns,
            console=self._console,
            transient=True,
            disable=not self._is_live,
            speed_estimate_period=120,
        )
        self._task = self._bar.add_task("Starting", total=None)
        self._skips = self._done = self._total = 0

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_live:
            self._bar.stop()

    def stage(self, name: str) -> None:
        self._bar.update(self._task, description=name)

    def skipped(self, skipped: Skipped) -> None:
        self._skips += 1
        if self._skips <= _SKIPS_ON_SCREEN or not self._is_live:
            self._console.print(printable(f"Skipped {skipped.source}: {skipped.reason}."))
        elif self._skips == _SKIPS_ON_SCREEN + 1:
            self._console.print("More are skipped. To list them all, add --dry-run 2> skipped.txt.")

    def found(self, finding: str) -> None:
        self._console.print(printable(finding))

    def planned(self, plan: Plan) -> None:
        self._total = plan.words
        self._bar.update(self._task, total=plan.words)
        self._console.print(plan_line(plan))

    def advanced(self, words: int) -> None:
        self._bar.advance(self._task, words)
        before, self._done = self._done, self._done + words
        if not self._is_live and self._done * 10 // self._total > before * 10 // self._total:
            self._console.print(f"Embedded {self._done / self._total:.0%}")
