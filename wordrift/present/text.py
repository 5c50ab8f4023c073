"""Corpus text made harmless for a terminal."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With a space for each line break, escape and change of direction."""
    return text if text.isprintable() else _CONTROLS.sub(" ", text)
