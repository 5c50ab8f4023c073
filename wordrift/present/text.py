"""Corpus text made harmless for a terminal, and shares as text."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With a space for each line break, escape and change of direction."""
    return text if text.isprintable() else _CONTROLS.sub(" ", text)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%. A half rounds up, as in the explorer."""
    rounded = int(share * 100 + 0.5)
    return "<1%" if rounded == 0 < share else ">99%" if rounded == 100 and share < 1 else f"{rounded}%"
