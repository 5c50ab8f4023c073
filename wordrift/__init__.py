"""Semantic search for the history of words: `build` an index once, then `open` it and ask."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordrift.building import annotate, build, compact, dry_run, finetune, remove, verify
    from wordrift.diagnosis import doctor
    from wordrift.errors import WordriftError
    from wordrift.index import Index, open

__all__ = [
    "Index",
    "WordriftError",
    "annotate",
    "build",
    "compact",
    "doctor",
    "dry_run",
    "finetune",
    "open",
    "remove",
    "verify",
]
_HOMES = {"doctor": "diagnosis", "Index": "index", "open": "index", "WordriftError": "errors"}


def __getattr__(name: str) -> Any:
    # Late, because workers and `--help` import this package too.
    if name not in __all__:
        raise AttributeError(f"module 'wordrift' has no attribute {name!r}")
    return getattr(import_module(f"wordrift.{_HOMES.get(name, 'building')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
