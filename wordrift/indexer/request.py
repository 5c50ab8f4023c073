"""What a user asks of the indexer, and what it reports back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wordrift.corpus.model import Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.indexer.plan import Plan

_SKIPS_KEPT = 1000


@dataclass(frozen=True)
class Request:
    """None stands for the default or, in an append, for what the index has."""

    language: str | None = None
    model: str | None = None
    recipe: str | None = None
    tuning: str | None = None
    words: Sequence[str] | str | Path | None = None
    precision: str | None = None
    append: bool = False
    replace: bool = False
    keep_both: bool = False
    restart: bool = False
    scheduler: str | None = None
    read: ReadOptions = field(default_factory=ReadOptions)


@dataclass
class Outcome:
    documents: int = 0
    occurrences: int = 0
    already_indexed: int = 0
    replaced: int = 0
    resumed: int = 0
    seconds: float = 0.0
    language: str = ""
    dates: str = ""  # where they came from, with their range and an example
    skipped_count: int = 0
    skipped: list[Skipped] = field(default_factory=list)  # the first thousand
    notes: list[str] = field(default_factory=list)

    def skip(self, skipped: Skipped) -> None:
        self.skipped_count += 1
        if len(self.skipped) < _SKIPS_KEPT:
            self.skipped.append(skipped)


class Observer:
    """Hears how indexing goes. This one says nothing."""

    def stage(self, name: str) -> None:
        pass

    def skipped(self, skipped: Skipped) -> None:
        pass

    def found(self, finding: str) -> None:
        pass

    def planned(self, plan: Plan) -> None:
        pass

    def advanced(self, words: int) -> None:
        pass
