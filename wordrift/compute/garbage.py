"""For the processes that wordrift owns. A program that imports it keeps its own settings."""

import gc


def collect_rarely() -> None:
    """Imports, spans and records are many small objects that live on, and searching them for cycles is wasted."""
    gc.set_threshold(50_000)
