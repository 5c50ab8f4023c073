"""A text with some stretches replaced, and the way between its offsets and those of the original."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from wordrift.corpus.model import Span

Edit = tuple[int, int, str]  # start, end and replacement


class Rewrite:
    """The edits come in order and do not overlap."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        self._old_starts: list[int] = []
        self._old_ends: list[int] = []
        self._new_starts: list[int] = []
        self._new_ends: list[int] = []
        self._shifts = [0]  # what an original offset gains after so many edits
        pieces = []
        copied = 0
        for start, end, replacement in edits:
            pieces += [original[copied:start], replacement]
            copied = end
            self._old_starts.append(start)
            self._old_ends.append(end)
            self._new_starts.append(start + self._shifts[-1])
            self._new_ends.append(self._new_starts[-1] + len(replacement))
            self._shifts.append(self._new_ends[-1] - end)
        self.text = "".join([*pieces, original[copied:]]) if pieces else original

    def new_spans(self, spans: Iterable[Span]) -> list[Span]:
        return [(self._new_offset(start), self._new_offset(end)) for start, end in spans]

    def original_span(self, start: int, end: int) -> Span:
        """Without what was deleted at either edge, and with the whole of any replacement that it touches."""
        before, reached = bisect_right(self._new_ends, start), bisect_left(self._new_starts, end)
        first, last = start - self._shifts[before], end - self._shifts[reached]
        if before < reached:
            first, last = min(first, self._old_starts[before]), max(last, self._old_ends[reached - 1])
        return first, last

    def is_unchanged(self, start: int, end: int) -> bool:
        """Whether no edit falls within this span of the new text."""
        return bisect_right(self._new_ends, start) >= bisect_left(self._new_starts, end)

    def _new_offset(self, offset: int) -> int:
        passed = bisect_right(self._old_ends, offset)
        moved = offset + self._shifts[passed]
        return min(moved, self._new_ends[passed]) if passed < len(self._new_ends) else moved
