"""An open index. Its questions are declared in `wordrift.questions`."""

import os
import threading
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from wordrift.encoder.workers import Worker
from wordrift.present.charts import chart
from wordrift.query.edits.shown import Shown
from wordrift.query.options import DEFAULTS, Options
from wordrift.query.results import Result
from wordrift.query.scope import Scope
from wordrift.questions import Questions
from wordrift.store.edits import read_edits
from wordrift.store.snapshot import open_snapshot, version_of

if TYPE_CHECKING:
    from wordrift.indexer.request import Outcome

Result.draw = chart


class Index(Questions):
    """Safe to share between threads. Each answer comes from one whole version, the latest when it was asked."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self.outcome: Outcome | None = None  # set by `build`
        self.shown = Shown()
        self._worker, self._lock = Worker(), threading.Lock()
        version = version_of(self.path)
        self._latest = Scope(open_snapshot(self.path), read_edits(self.path), self._worker, version, **DEFAULTS)
        weakref.finalize(self, self._worker.close)

    def __repr__(self) -> str:
        return f"<wordrift.Index {self.path}: {self._latest.snapshot.rows:,} usages>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the encoder, if a question started it."""
        self._worker.close()

    def scope(self, **options: Unpack[Options]) -> Scope:
        """The latest version under these options, for the functions in `wordrift.query`."""
        with self._lock:
            if (version := version_of(self.path)) != self._latest.version:
                has_same_rows = version.manifest == self._latest.version.manifest
                snapshot = self._latest.snapshot if has_same_rows else open_snapshot(self.path)
                self._latest = Scope(snapshot, read_edits(self.path), self._worker, version, **DEFAULTS)
            return self._latest.under(options)


def open(path: str | os.PathLike[str]) -> Index:
    """Open an index for questions. It may be read-only, and a writer may be at work on it."""
    return Index(path)
